"""Imports the frozen JScop files into the benchmark programs that they are of.

It fails at an error, at a warning, and if a file is not used.
"""

import re
import sys
import tempfile
from argparse import ArgumentParser
from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchmark.measure import parse_output
from benchmark.model import BASELINE, POLYLOOM, Program, StepFailed
from benchmark.process import execute
from benchmark.suites import executables
from benchmark.toolchain import run_environment
from snapshot.hosts import (LANGUAGES, TIMEOUT, Hosts, language_of,
                            record_flags, records_in)
from snapshot.options import add_compilers
from snapshot.records import Record
from snapshot.targets import TARGETS, Target


def importing(folder: Path) -> str:
    return f'import jscop-dir="{folder}"'


def require_use(folder: Path, records: list[Record]) -> int:
    """Each function must have an imported nest for each file of its name."""
    files = Counter(path.name.rpartition("___")[0]
                    for path in folder.glob("*.jscop"))
    nests = Counter(record.one("Function") for record in records
                    if record.kind == "Passed"
                    and "imported" in record.summary.split(", "))
    if not files or files != nests:
        raise StepFailed(f"files by function: {dict(files)}, but imported "
                         f"nests: {dict(nests)}")
    return files.total()


def compare_results(hosts: Hosts, program: Program, target: Target,
                    folder: Path) -> int:
    """The imported nests must run, and give the hash of the plain build."""
    toolchain = target.toolchain(hosts.plugin, importing(folder) + " profile")
    with tempfile.TemporaryDirectory(prefix="polyloom-frozen-") as name:
        scratch, runs = Path(name), []
        for variant in BASELINE, POLYLOOM:
            hosts.run([*toolchain.command(program, variant), "-o", variant,
                       *record_flags(program, scratch)], toolchain, scratch)
            runs.append(execute([f"./{variant}", *program.arguments], scratch,
                                run_environment(1), TIMEOUT))
        files = require_use(folder, records_in(scratch))
    plain, imported = runs
    if not re.search(r"kernel: optimized [1-9]", imported.stderr):
        raise StepFailed("no imported nest of the kernel ran", imported.stderr)
    if parse_output(plain.stdout)[1] != parse_output(imported.stdout)[1]:
        raise StepFailed("the results differ", plain.stdout + imported.stdout)
    return files


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path,
                        help="is named for a processor, and has SUITE/NAME")
    add_compilers(parser)
    parser.add_argument("--run", action="append", nargs="+", default=[],
                        metavar=("SUITE/NAME", "ARGUMENT"),
                        help="also run this program, and compare its results")
    options = parser.parse_args()
    hosts = Hosts(options.plugin, options.hosts)
    target = TARGETS[options.root.name]
    languages = options.language or LANGUAGES.values()
    programs = {program.label: program for program in executables()}
    runs = {label: tuple(arguments) for label, *arguments in options.run}
    files, problems = 0, []
    for folder in sorted(options.root.resolve().glob("*/*/")):
        label = f"{folder.parent.name}/{folder.name}"
        try:
            if not (program := programs.get(label)):
                raise StepFailed("there is no such program")
            if label in runs:
                files += compare_results(
                    hosts, replace(program, arguments=runs.pop(label)), target,
                    folder)
            elif language_of(program) in languages:
                files += require_use(folder, hosts.records(
                    program, target, importing(folder)))
        except StepFailed as failure:
            problems.append(f"{label}: {failure}\n{failure.output}")
    problems += [f"{label}: it has no frozen files" for label in runs]
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    print(f"{files} files imported")
    return 1 if problems or not files else 0


if __name__ == "__main__":
    sys.exit(main())
