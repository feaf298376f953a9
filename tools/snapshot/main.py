"""Takes the snapshots, and compares or stores them."""

import difflib
import sys
import tempfile
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmark.model import BenchError, Program, StepFailed
from benchmark.suites import executables

from . import decisions, storage
from .hosts import Hosts, language_of
from .options import parse
from .storage import Snapshots
from .targets import TARGETS, Target


def select(options: Namespace) -> list[Program]:
    programs = [program for program in executables()
                if options.filter.search(program.label)
                and (not options.language
                     or language_of(program) in options.language)]
    if not programs:
        raise BenchError("no program matches the filters")
    return programs


def take(programs: list[Program], target: Target,
         options: Namespace) -> Snapshots:
    hosts = Hosts(options.plugin, options.hosts)

    def snapshot(program: Program) -> tuple[str, list[str]]:
        return program.label, decisions.describe(
            hosts.records(program, target, "explain"))

    with (tempfile.TemporaryDirectory(prefix="polyloom-headers-") as name,
          ThreadPoolExecutor(options.jobs) as pool):
        return dict(pool.map(
            snapshot, hosts.sharing_headers(programs, target, Path(name))))


def merged(stored: Snapshots, taken: Snapshots) -> Snapshots:
    """Keeps the programs that were filtered out, but none that is gone."""
    labels = {program.label for program in executables()}
    return {label: lines for label, lines in (stored | taken).items()
            if label in labels}


def differences(name: str, old: Snapshots, new: Snapshots) -> list[str]:
    """A unified diff for each program that differs."""
    def lines(snapshots: Snapshots, label: str) -> list[str]:
        alone = {label: snapshots[label]} if label in snapshots else {}
        return storage.to_text(alone).splitlines(keepends=True)

    return ["".join(difflib.unified_diff(
        lines(old, label), lines(new, label), f"{name}: {label}, stored",
        f"{name}: {label}, now"))
        for label in sorted(old | new) if old.get(label) != new.get(label)]


def run(options: Namespace) -> int:
    programs = select(options)
    if not options.plugin.is_file():
        raise BenchError(f"{options.plugin} is missing; tools/quickstart "
                         "builds it")
    cpus = dict.fromkeys(options.target or TARGETS)
    changed = 0
    for cpu in cpus:
        path = options.folder / f"{cpu}.txt"
        old = storage.load(path)
        new = merged(old, take(programs, TARGETS[cpu], options))
        diffs = differences(path.name, old, new)
        changed += len(diffs)
        if options.update:
            path.write_text(storage.to_text(new))
        else:
            print("".join(diffs), end="", flush=True)
    print(f"{len(programs) * len(cpus)} snapshots taken, {changed} "
          + ("rewritten" if options.update else "differ"))
    if options.update or not changed:
        return 0
    print("If that is intended, run tools/snapshots --update and commit the "
          "files in test/Snapshots.")
    return 1


def main(arguments: list[str]) -> int:
    try:
        return run(parse(arguments))
    except StepFailed as failure:
        print(f"tools/snapshots: error: {failure}\n{failure.output}",
              file=sys.stderr)
    except (BenchError, OSError) as error:
        print(f"tools/snapshots: error: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 2
