"""Reports as plain text and as Markdown."""

from .analysis import (by_suite, geomean, interleaved, problem, speedup,
                       variants_of)
from .model import (BASELINE, HALIDE, OPENBLAS, POLLY, POLYLOOM, PREVIOUS,
                    THREADED, Report, Result)

TITLES = {BASELINE: "-O3", POLLY: "Polly", POLYLOOM: "Polyloom",
          OPENBLAS: "OpenBLAS", PREVIOUS: "Previous", HALIDE: "Halide"}
TITLES |= {name + THREADED: title + " MT" for name, title in TITLES.items()}
LOSS = 0.9
NOT_INTERLEAVED = "NOT INTERLEAVED: baseline times are from an earlier run."


def ratio(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}x"


def cell(result: Result, variant: str, over: str = BASELINE) -> str:
    if (over == BASELINE and variant in result.variants
            and problem(result, variant)):
        return "FAILED"
    if variant == BASELINE:
        return f"{result.variants[BASELINE].time:.4f} s"
    return ratio(speedup(result, variant, over))


def summary(result: Result) -> str:
    return ", ".join(f"{TITLES[variant]} {cell(result, variant)}"
                     for variant in result.variants)


def costs(result: Result, variants: list[str]) -> list[str]:
    figures = [
        ("-", "-", "-") if m is None or m.failure else
        (f"{m.compile_seconds:.2f}", f"{m.code_bytes / 1024:.1f}",
         f"{m.peak_kib / 1024:.0f}")
        for m in map(result.variants.get, variants)]
    return [" / ".join(column) for column in zip(*figures)]


def rows(suite: str, results: list[Result]) -> list[list[str]]:
    variants = variants_of(results)
    pairs = [(variant, BASELINE) for variant in variants]
    rivals = [(POLYLOOM, POLLY), (POLYLOOM, OPENBLAS), (POLYLOOM, PREVIOUS),
              (POLYLOOM, HALIDE),
              *((POLYLOOM + THREADED, peer) for peer in
                (POLYLOOM, POLLY + THREADED, OPENBLAS + THREADED,
                 PREVIOUS + THREADED))]
    pairs += [pair for pair in rivals if set(pair) <= set(variants)]
    titles = [TITLES[variant] if over == BASELINE else
              "MT " * variant.endswith(THREADED) + f"over {TITLES[over]}"
              for variant, over in pairs]
    means = [ratio(geomean(results, *pair)) for pair in pairs[1:]]
    return [[suite, *titles, "compile, s", "code, KiB", "peak, MiB"],
            *([result.name, *(cell(result, *pair) for pair in pairs),
               *costs(result, variants)] for result in results),
            ["geomean", "", *means, "", "", ""]]


def losses(report: Report) -> list[str]:
    known = sorted((gain, result.name) for result in report.results
                   if (gain := speedup(result, POLYLOOM, BASELINE)))
    below = [f"{name} {gain:.2f}" for gain, name in known if gain < LOSS]
    return [f"Below {LOSS}: {len(below)} of {len(known)}; {', '.join(below)}."
            ] if below else []


def notes(report: Report) -> list[str]:
    lines = [f"{name}: {value}" for name, value in report.setting.items()]
    lines += [
        *losses(report),
        "Speed-ups are ratios of median times; \"over\" compares Polyloom "
        "with a peer; MT runs on threads.",
        "In a geomean, an optimizer that gave no right program counts as -O3.",
        "Compile time (CPU, with linking), code size and peak memory list "
        "the variants in column order."]
    if not interleaved(report):
        lines.append(NOT_INTERLEAVED)
    return lines + [
        f"FAILED {result.suite}/{result.name}, {TITLES[variant]}: {why}"
        for result in report.results for variant in result.variants
        if (why := problem(result, variant))]


def to_text(report: Report) -> str:
    lines = []
    for suite, results in by_suite(report).items():
        table = rows(suite, results)
        widths = [max(map(len, column)) for column in zip(*table)]
        for name, *cells in table:
            padded = [name.ljust(widths[0]),
                      *map(str.rjust, cells, widths[1:])]
            lines.append("  ".join(padded).rstrip())
        lines.append("")
    return "\n".join(lines + notes(report)) + "\n"


def to_markdown(report: Report) -> str:
    lines = []
    for suite, results in by_suite(report).items():
        header, *body, means = rows(suite, results)
        rule = ["---", *["---:"] * (len(header) - 1)]
        bold = [text and f"**{text}**" for text in means]
        lines += [f"| {' | '.join(row)} |"
                  for row in (header, rule, *body, bold)]
        lines.append("")
    return "\n".join(lines + [f"- {note}" for note in notes(report)]) + "\n"
