"""The command line."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from benchmark.options import BUILD, pattern, positive

from .hosts import LANGUAGES
from .targets import TARGETS

SNAPSHOTS = BUILD.parent / "test/Snapshots"


def absolute(text: str) -> Path:
    return Path(text).resolve()


def add_compilers(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--plugin", type=absolute, default=BUILD / "lib/libPolyloom.so",
        metavar="FILE", help="default: build/lib/libPolyloom.so")
    add("--hosts", type=absolute, metavar="DIR",
        help="has clang, clang++, flang, opt and rustc (default: those of "
        "LLVM 22 on PATH)")
    add("-l", "--language", action="append", choices=LANGUAGES.values(),
        help="only programs in this language; may be repeated")


def parse(arguments: list[str]) -> Namespace:
    parser = ArgumentParser(
        prog="tools/snapshots",
        description="Compare what the plugin decides for each benchmark "
        "program with the snapshots in test/Snapshots.",
        epilog="Exit status: 1 if a decision differs, 2 if the check cannot "
        "run as asked.")
    add = parser.add_argument
    add("--update", action="store_true", help="rewrite the snapshots instead")
    add_compilers(parser)
    add("-f", "--filter", type=pattern, default="", metavar="REGEX",
        help="only programs whose SUITE/NAME contains a match")
    add("-t", "--target", action="append", choices=TARGETS,
        help="only this processor; may be repeated")
    add("--folder", type=Path, default=SNAPSHOTS, metavar="DIR",
        help="has the snapshots (default: test/Snapshots)")
    add("-j", "--jobs", type=positive, default=os.cpu_count(), metavar="N",
        help="compile N programs at once (default: one for each core)")
    return parser.parse_args(arguments)
