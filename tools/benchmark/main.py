"""Selects, measures and reports."""

import shutil
import sys
from argparse import Namespace

from . import analysis, plot, setting, shares, storage, suites, table
from .build import Builder
from .candidates import command as candidates
from .candidates.storage import is_saved_race, load_survey
from .candidates.weights import read_weights
from .measure import Runner
from .model import (POLYLOOM, PREVIOUS, BenchError, Program, Report,
                    StepFailed, tool_of)
from .options import parse
from .progress import Progress
from .toolchain import COMPILERS, Toolchain


def suite(name: str, options: Namespace) -> list[Program]:
    if name in (suites.GENERATED, suites.REPEATED):
        return suites.generated(name,
                                options.build_dir.resolve() / "bench" / name)
    if name == suites.SHRUNK:
        return suites.shrunk()
    return suites.SUITES[name]()


def select(options: Namespace) -> list[Program]:
    programs = [program for name in dict.fromkeys(options.suites)
                for program in suite(name, options)]
    if options.polybench:
        programs += suites.polybench(options.polybench)
    programs = [p for p in programs if options.filter.search(p.label)]
    if not programs:
        raise BenchError("no program of the chosen suites matches "
                         f"'{options.filter.pattern}'")
    return programs


def require_tools(programs: list[Program], *others: str) -> None:
    compilers = {COMPILERS[p.sources[0].suffix][0] for p in programs}
    missing = [tool for tool in ("time", "size", *others, *sorted(compilers))
               if not shutil.which(tool)]
    if missing:
        raise BenchError(f"these programs must be on PATH: {' '.join(missing)}")


def toolchain_for(options: Namespace) -> Toolchain:
    plugin = options.build_dir.resolve() / "lib/libPolyloom.so"
    tools = set(map(tool_of, options.variants))
    previous = options.previous and options.previous.resolve()
    if PREVIOUS in tools and not (previous and previous.is_file()):
        raise BenchError("the variant 'previous' needs --previous with the "
                         "file of another libPolyloom.so")
    if POLYLOOM in tools and not plugin.is_file():
        raise BenchError(f"{plugin} is missing; tools/quickstart builds it")
    return Toolchain(plugin, options.plugin_options,
                     None if options.march == "none" else options.march,
                     options.flags, options.rust_flags, previous)


def benchmark(options: Namespace, arguments: list[str]) -> Report:
    programs = select(options)
    require_tools(programs)
    build, toolchain = options.build_dir.resolve(), toolchain_for(options)
    progress = Progress(len(programs), options.verbose)
    builder = Builder(toolchain, build / "bench", options.compile_timeout,
                      progress)
    runner = Runner(builder, progress, options.variants, options.runs,
                    options.long_run, options.run_timeout,
                    options.reuse_baselines, options.threads)
    report = Report(setting.describe(arguments, options.plugin_options), [])
    for program in programs:
        progress.start(program.label)
        report.results.append(runner.measure(program))
        progress.finish(table.summary(report.results[-1]))
    return report


def publish(report: Report, options: Namespace) -> None:
    for path, render in ((options.json, storage.to_json),
                         (options.markdown, table.to_markdown),
                         (options.plot, plot.to_svg)):
        if path:
            path.write_text(render(report))
    print(table.to_text(report), end="")


def race(options: Namespace, arguments: list[str]) -> int:
    if options.plot:
        raise BenchError("a race of candidates has no plot")
    # Read first, so that a bad table does not cost a race.
    weights = read_weights(options.weights) if options.fit else None
    if options.from_json:
        survey = load_survey(options.from_json)
    else:
        programs = select(options)
        require_tools(programs, "objcopy")
        survey = candidates.measure(
            programs, toolchain_for(options), options,
            setting.describe(arguments, options.plugin_options))
    candidates.publish(survey, weights, options)
    return 1 if any(each.failures for each in survey.races) else 0


def main(arguments: list[str]) -> int:
    options = parse(arguments)
    try:
        if options.list:
            print("\n".join(program.label for program in select(options)))
            return 0
        if options.shares:
            shares.report(select(options), toolchain_for(options),
                          options.shares, options.run_timeout)
            return 0
        if (options.candidates is not None or options.fit
                or options.from_json and is_saved_race(options.from_json)):
            return race(options, arguments)
        report = (storage.load(options.from_json) if options.from_json
                  else benchmark(options, arguments))
        publish(report, options)
    except (BenchError, StepFailed, OSError) as error:
        print(f"tools/bench: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0 if analysis.passed(report) else 1
