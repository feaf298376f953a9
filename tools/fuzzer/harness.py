"""Builds C source with and without the plugin and compares the two runs."""

import difflib
import math
import os
import resource
import shlex
import signal
import subprocess
import tempfile
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from pathlib import Path

from .reports import NOT_COMPARED, coverage
from .settings import Settings

SOURCE = "program.c"
_EXPECTED = "reference.txt"
COMPILE_SECONDS = 120.0


class Verdict(Enum):
    PASSED = "passed"
    BAD_REFERENCE = "failure without the plugin"
    SLOW_REFERENCE = "timeout without the plugin"
    COMPILER_CRASH = "compiler crash"
    COMPILER_HANG = "compiler hang"
    CRASH = "run-time crash"
    HANG = "run-time hang"
    WRONG = "wrong result"


@dataclass(frozen=True)
class Outcome:
    """`calls` and `uncompared` count lines of the reference's output."""

    verdict: Verdict
    log: str = ""
    coverage: dict[str, set[str]] = field(default_factory=dict)
    calls: int = 0
    uncompared: int = 0


class _Stopped(Exception):
    def __init__(self, verdict: Verdict, log: str) -> None:
        self.outcome = Outcome(verdict, log)


def _environment(threads: int, pin: str) -> dict[str, str]:
    return {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive",
            "POLYLOOM_VARIANT": pin}


def _processor_seconds() -> float:
    """What the commands that have ended took, with their children."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _limit_processor_time(seconds: float) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(seconds) + 1,) * 2)


def _execute(command: list[str], folder: str, seconds: float,
             environment: dict[str, str], crash: Verdict, hang: Verdict,
             budget: float | None = None) -> tuple[str, str]:
    """Returns stdout and stderr. A timeout ends the command's children too.

    To take more than `budget` seconds of processor time is a hang as well.
    """
    before = _processor_seconds()
    with subprocess.Popen(
            command, cwd=folder, text=True, errors="replace", process_group=0,
            env={**os.environ, "POLYLOOM_ABORT_ON_BUG": "1", **environment},
            preexec_fn=(partial(_limit_processor_time, budget) if budget
                        else None),
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE) as process:
        try:
            output, errors = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            raise _Stopped(hang, f"no end after {seconds:g} s\n") from None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
    if budget and _processor_seconds() - before > budget:
        raise _Stopped(hang, f"more than {budget:g} s of processor time\n")
    if process.returncode:
        raise _Stopped(crash,
                       f"{output}{errors}exit status {process.returncode}\n")
    return output, errors


@dataclass(frozen=True)
class Harness:
    """`inputs` follow the source on each command line.

    The reference may run for `run_seconds`, the tested build ten times that.
    The tested build may take `compile_budget` seconds of processor time to
    make, and is given the name of a file with the reference's output.
    """

    compiler: str
    inputs: tuple[str, ...]
    run_seconds: float
    compile_budget: float | None = None

    def _compile(self, flags: tuple[str, ...], output: str) -> list[str]:
        return [self.compiler, *flags, "-w", "-fno-crash-diagnostics",
                "-fno-caret-diagnostics", SOURCE, *self.inputs,
                "-fuse-ld=lld", "-lm", "-o", output]

    def script(self, settings: Settings) -> str:
        """A shell script that repeats `compare` in its own folder."""
        options = shlex.quote(" ".join(settings.options))
        return "\n".join([
            "#!/bin/sh", "set -ex", 'cd "$(dirname "$0")"',
            shlex.join(self._compile(settings.reference, "reference")),
            f"POLYLOOM_OPTIONS={options} "
            + shlex.join(self._compile(settings.tested, "tested")),
            f"./reference > {_EXPECTED}",
            *(f"OMP_NUM_THREADS={count} POLYLOOM_VARIANT={settings.pin} "
              f"./tested {_EXPECTED} > tested.txt\n"
              f"diff {_EXPECTED} tested.txt" for count in settings.threads),
            ""])

    def compare(self, source: str, settings: Settings) -> Outcome:
        with tempfile.TemporaryDirectory(prefix="polyloom-fuzz-") as folder:
            Path(folder, SOURCE).write_text(source)
            try:
                return self._compare_in(folder, settings)
            except _Stopped as stopped:
                return stopped.outcome

    def _compare_in(self, folder: str, settings: Settings) -> Outcome:
        options = {"POLYLOOM_OPTIONS": " ".join(settings.options)}
        bad = Verdict.BAD_REFERENCE, Verdict.SLOW_REFERENCE
        _execute(self._compile(settings.reference, "reference"), folder,
                 COMPILE_SECONDS, {}, *bad)
        expected, _ = _execute(["./reference"], folder, self.run_seconds, {},
                               *bad)
        Path(folder, _EXPECTED).write_text(expected)
        _, remarks = _execute(
            self._compile(settings.tested, "tested"), folder, COMPILE_SECONDS,
            options, Verdict.COMPILER_CRASH, Verdict.COMPILER_HANG,
            self.compile_budget)
        profile = ""
        for count in settings.threads:
            actual, profile = _execute(
                ["./tested", _EXPECTED], folder, 10 * self.run_seconds,
                _environment(count, settings.pin), Verdict.CRASH, Verdict.HANG)
            if actual != expected:
                difference = "".join(difflib.unified_diff(
                    expected.splitlines(True), actual.splitlines(True),
                    "reference", "tested", n=0))
                return Outcome(Verdict.WRONG, remarks + profile + difference)
        return Outcome(Verdict.PASSED, coverage=coverage(remarks, profile),
                       calls=expected.count("\n"),
                       uncompared=expected.count(NOT_COMPARED))
