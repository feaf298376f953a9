"""Tests the plugin on random programs against a build without it."""

import argparse
import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from . import loops, pipelines, reports, whole
from .generate import generate
from .kinds import PLAIN, Kind, Kinds, parse_kinds
from .parallel import in_parallel
from .results import Results
from .settings import random_settings, self_check_settings
from .unit import standalone_source

_BUILD = Path(__file__).resolve().parents[2] / "build"

Campaign = loops.LoopCampaign | whole.WholeCampaign


def _kinds(words: str) -> list[Kinds]:
    try:
        return parse_kinds(words)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"'{words}' has a word that is no kind; see --help") from None


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="fuzz", description=__doc__)
    add = parser.add_argument
    add("--plugin", type=Path, default=_BUILD / "lib/libPolyloom.so",
        help="the plugin to test (default: build/lib/libPolyloom.so)")
    add("--cc", default="clang-22", help="the compiler (default: clang-22)")
    add("--seed", type=int, default=0, help="the first seed (default: 0)")
    add("--count", type=int, default=100,
        help="how many seeds to test (default: 100)")
    add("--jobs", type=int, default=1, help="parallel jobs (default: 1)")
    add("--out", type=Path, default=_BUILD / "fuzz", metavar="DIR",
        help="where failures are saved (default: build/fuzz)")
    add("--options", default="", metavar="WORDS",
        help="plugin options to add to the random ones")
    add("--kinds", type=_kinds, default=[], metavar="KIND,...",
        help="give each program one of these kinds, or several if joined by"
             f" '+': {', '.join(kind.value for kind in Kind)}, or {PLAIN} for"
             " none (default: a mix)")
    add("--compile-seconds", type=int, default=10, metavar="N",
        help="processor time after which compiling a loop program counts as"
             " a hang (default: 10)")
    add("--gpu", nargs="?", const="cuda", choices=["cuda", "opencl"],
        help="offload nests to the tests' stand-in for CUDA (the default), or"
             " to the OpenCL runtime in the build's folder 'opencl'")
    add("--threads", action="store_true",
        help="use -polyloom-parallel, and run on 1, 2, 3 and 7 threads")
    add("--no-reduce", action="store_true", help="do not reduce failures")
    add("--keep-going", action="store_true", help="go on after a failure")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--print", type=int, metavar="SEED", help="print one whole program")
    mode("--csmith", action="store_true",
         help="test csmith programs, unforced and forced")
    mode("--pipelines", action="store_true",
         help="test pipelines with temporary arrays, unforced and forced")
    mode("--self-check", action="store_true",
         help="test the generator: -O3 against -O0 under ASan and UBSan")

    # argparse would take the value of `--options -polyloom-x` for an option.
    words = sys.argv[1:]
    while "--options" in words[:-1]:
        at = words.index("--options")
        words[at:at + 2] = [f"--options={words[at + 1]}"]
    args = parser.parse_args(words)

    if min(args.seed, args.print or 0) < 0:
        parser.error("a seed cannot be negative")
    if min(args.count, args.jobs) < 1:
        parser.error("--count and --jobs must be at least 1")
    if args.compile_seconds < 1:
        parser.error("--compile-seconds must be at least 1")
    if args.kinds and (args.csmith or args.pipelines):
        parser.error("csmith programs and pipelines have no --kinds")
    if args.print is None:
        for program in [args.cc] + ["csmith"] * args.csmith:
            if not shutil.which(program):
                parser.error(f"cannot find {program}")
        if not (args.self_check or args.plugin.is_file()):
            parser.error(f"no plugin at {args.plugin}; build it first")
    return args


def _campaign(args: argparse.Namespace, scratch: Path) -> Campaign:
    # Builds run in folders of their own, so paths must be absolute.
    compiler = str(Path(args.cc).absolute()) if "/" in args.cc else args.cc
    reduces = not args.no_reduce
    if args.self_check:
        return loops.LoopCampaign(loops.build_harness(compiler, None),
                                  self_check_settings, args.out, reduces,
                                  args.kinds)
    settings = partial(random_settings, plugin=args.plugin.resolve(),
                       extra=args.options.split(), gpu=args.gpu,
                       threads=args.threads)
    if args.csmith or args.pipelines:
        name, source = (("csmith", whole.csmith_source) if args.csmith
                        else ("pipeline", pipelines.source))
        return whole.WholeCampaign(name, source, whole.build_harness(compiler),
                                   settings, args.out)
    harness = loops.build_harness(compiler, scratch, args.compile_seconds)
    return loops.LoopCampaign(harness, settings, args.out, reduces, args.kinds)


def _show_progress(results: Results, count: int, seconds: float) -> None:
    print(f"{results.programs + results.skipped}/{count} in {seconds:.0f} s:"
          f" {results.labels[reports.RAN]} {reports.RAN},"
          f" {len(results.failures)} failed",
          end="\r" if sys.stderr.isatty() else "\n", file=sys.stderr)


def _run(campaign: Campaign, args: argparse.Namespace) -> Results:
    results = Results()
    start = shown = time.monotonic()
    interval = 0 if sys.stderr.isatty() else 10
    batches = campaign.batches(range(args.seed, args.seed + args.count))
    for batch in in_parallel(campaign.run, batches, args.jobs):
        results.add(batch)
        for failure in batch.failures:
            print(f"FAIL {failure}", flush=True)
        if batch.failures and not args.keep_going:
            break
        if time.monotonic() - shown >= interval:
            shown = time.monotonic()
            _show_progress(results, args.count, shown - start)
    _show_progress(results, args.count, time.monotonic() - start)
    print(file=sys.stderr)
    return results


def main() -> int:
    args = _parse_arguments()
    if args.print is not None:
        print(standalone_source(generate(args.print, args.kinds)), end="")
        return 0
    with tempfile.TemporaryDirectory(prefix="polyloom-fuzz-") as scratch:
        results = _run(_campaign(args, Path(scratch)), args)
    if not args.self_check:
        print(reports.summary(results.programs, results.labels))
    if results.kinds and not args.self_check:
        print(reports.kinds_summary(results.kinds, results.kinds_ran))
    if results.uncompared:
        print(f"{results.uncompared} of {results.calls} calls"
              f" {reports.NOT_COMPARED}: the build without the plugin raised"
              " an exception")
    if results.skipped:
        print(f"{results.skipped} skipped: too slow without the plugin")
    print(f"{results.passed} passed, {len(results.failures)} failed")
    return 1 if results.failures else 0
