"""Verdicts, speed-ups and their means."""

from statistics import geometric_mean

from .model import (BASELINE, LIBRARIES, POLYLOOM, VARIANTS, Report, Result,
                    tool_of)


def problem(result: Result, variant: str) -> str | None:
    """Why the variant's time does not count, if it does not."""
    measurement, baseline = result.variants[variant], result.variants[BASELINE]
    if measurement.failure:
        return measurement.failure
    if baseline.failure:
        return "nothing to compare with"
    if (tool_of(variant) not in LIBRARIES
            and set(measurement.hashes) != {baseline.hashes[0]}):
        return ("hash varies between runs" if variant == BASELINE
                else "hash differs from that of -O3")
    return None


def speedup(result: Result, variant: str,
            over: str = BASELINE) -> float | None:
    if any(name not in result.variants or problem(result, name)
           for name in (variant, over)):
        return None
    return result.variants[over].time / result.variants[variant].time


def geomean(results: list[Result], variant: str,
            over: str = BASELINE) -> float | None:
    """An optimizer that gives no right program leaves its user with -O3."""
    if {tool_of(variant), tool_of(over)} & set(LIBRARIES):
        ratios = [speedup(result, variant, over) for result in results]
    else:
        ratios = [(speedup(result, variant) or 1)
                  / (speedup(result, over) or 1)
                  for result in results if not problem(result, BASELINE)]
    known = [ratio for ratio in ratios if ratio]
    return geometric_mean(known) if known else None


def by_suite(report: Report) -> dict[str, list[Result]]:
    suites: dict[str, list[Result]] = {}
    for result in report.results:
        suites.setdefault(result.suite, []).append(result)
    return suites


def variants_of(results: list[Result]) -> list[str]:
    return [variant for variant in VARIANTS
            if any(variant in result.variants for result in results)]


def interleaved(report: Report) -> bool:
    return not any(measurement.reused for result in report.results
                   for measurement in result.variants.values())


def passed(report: Report) -> bool:
    """A peer may fail; -O3 and Polyloom may not."""
    return not any(problem(result, variant) for result in report.results
                   for variant in result.variants
                   if tool_of(variant) in (BASELINE, POLYLOOM))
