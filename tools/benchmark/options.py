"""The command line."""

import os
import re
import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from .model import BASELINE, SERIAL, VARIANTS
from .suites import GENERATED, REPEATED, SHRUNK, SUITES

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
WEIGHTS = ROOT / "include/polyloom/Target/Weights.def"


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise ArgumentTypeError(f"bad regular expression: {error}") from None


def words(text: str) -> tuple[str, ...]:
    return tuple(shlex.split(text))


def variants(text: str) -> tuple[str, ...]:
    chosen = text.split(",")
    for name in chosen:
        if name not in VARIANTS:
            raise ArgumentTypeError(f"unknown variant '{name}' "
                                    f"(choose from {', '.join(VARIANTS)})")
    return tuple(name for name in VARIANTS if name in (BASELINE, *chosen))


def suite(text: str) -> str:
    known = (*SUITES, "all", GENERATED, REPEATED, SHRUNK)
    if text not in known:
        raise ArgumentTypeError(f"unknown suite '{text}' "
                                f"(choose from {', '.join(known)})")
    return text


def output(text: str) -> Path:
    path = Path(text)
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise ArgumentTypeError(f"cannot write the file '{text}'")
    return path


def add_selection(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("what to run").add_argument
    add("suites", nargs="*", type=suite, metavar="SUITE",
        help=f"{', '.join(SUITES)} or all of those; {GENERATED} has random "
        f"kernels, {REPEATED} more of them that are called often, and "
        f"{SHRUNK} three suites at lesser sizes "
        "(default: kernels, or none with --polybench)")
    add("--polybench", type=Path, metavar="DIR",
        help="run this PolyBench/C 4.2.1 tree on its LARGE data set")
    add("-f", "--filter", type=pattern, default="", metavar="REGEX",
        help="only programs whose SUITE/NAME contains a match")
    add("--variants", type=variants, default=SERIAL, metavar="A,B",
        help=f"of {', '.join(VARIANTS)}; those with -mt run on threads "
        "(default: O3, polly, polyloom, openblas; O3 always runs)")
    add("--list", action="store_true", help="name the programs and stop")


def add_building(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "building", "Join a value that starts with a dash to its option: "
        "--flags=-ffp-contract=off.").add_argument
    add("--march", default="native", metavar="CPU",
        help="target CPU, or 'none' for the compiler's own (default: native)")
    add("--flags", type=words, default=(),
        help="extra flags for clang and flang, in every variant")
    add("--rust-flags", type=words, default=(), metavar="FLAGS",
        help="extra flags for rustc, in every variant")
    add("--plugin-options", metavar="WORDS",
        default=os.environ.get("POLYLOOM_OPTIONS", ""),
        help="Polyloom's options (default: $POLYLOOM_OPTIONS)")
    add("--build-dir", type=Path, default=BUILD, metavar="DIR",
        help="holds lib/libPolyloom.so and the cache, bench/ (default: build)")
    add("--previous", type=Path, metavar="PLUGIN",
        help="another libPolyloom.so, for the variants of that name")
    add("--compile-timeout", type=positive, default=120, metavar="SECONDS",
        help="default: %(default)s")


def add_running(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("running").add_argument
    add("-n", "--runs", type=positive, default=3, metavar="N",
        help="take the median of N interleaved runs (default: %(default)s)")
    add("--threads", type=positive, default=2, metavar="N",
        help="for the -mt variants (default: %(default)s)")
    add("--shares", type=positive, metavar="N",
        help="do not time, but count how evenly N threads would share the "
        "work of the C and C++ programs")
    add("--long-run", type=positive, default=2, metavar="SECONDS",
        help="do not repeat a run longer than this (default: %(default)s)")
    add("--run-timeout", type=positive, default=600, metavar="SECONDS",
        help="default: %(default)s")
    add("--reuse-baselines", action="store_true",
        help="take the times and hashes of all variants but Polyloom from "
        "their last run: quick, but not interleaved")


def add_cost_model(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "the cost model", "The weights are fitted on the generated programs "
        "and on a third of the others, chosen by a hash of the name. The rest "
        "are held out, and the figures are theirs.").add_argument
    add("--candidates", nargs="*", metavar="WORDS",
        help="race the cost model's choice against the old loops and each of "
        "these sets of plugin options; by default, every family of schedules")
    add("--fit", action="store_true",
        help="also fit the weights to that race, and print them")
    add("--weights", type=Path, default=WEIGHTS, metavar="FILE",
        help=f"the table to fit (default: {WEIGHTS.relative_to(ROOT)})")
    add("--write-weights", action="store_true",
        help="with --fit, put the new numbers into the table")


def add_output(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--json", type=output, metavar="FILE", help="save every sample")
    add("--markdown", type=output, metavar="FILE", help="write the tables")
    add("--plot", type=output, metavar="FILE", help="write an SVG bar plot")
    add("--from-json", type=Path, metavar="FILE",
        help="report on a saved run instead of measuring")
    add("-v", "--verbose", action="store_true",
        help="show compiler commands and their messages")


def parse(arguments: list[str]) -> Namespace:
    parser = ArgumentParser(
        prog="tools/bench",
        description="Compare Polyloom with plain -O3, Polly and OpenBLAS.",
        epilog="Exit status: 1 if -O3 or Polyloom fails or their hashes "
        "differ, 2 if the benchmark cannot run as asked.")
    for add_group in (add_selection, add_building, add_running,
                      add_cost_model, add_output):
        add_group(parser)
    options = parser.parse_intermixed_args(arguments)
    if options.from_json and (options.suites or options.polybench
                              or options.filter.pattern or options.list):
        parser.error("--from-json takes its programs from the file")
    if options.write_weights and not options.fit:
        parser.error("--write-weights needs --fit")
    if "all" in options.suites:
        options.suites = [name for name in (*SUITES, *options.suites)
                          if name != "all"]
    elif not options.suites and not options.polybench:
        options.suites = ["kernels"]
    return options
