"""Runs the variants of a program in turn."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from .build import Builder
from .model import (PLUGINS, THREADED, Measurement, Program, Result,
                    StepFailed, tool_of)
from .process import execute
from .progress import Progress
from .toolchain import applies, run_environment


def parse_output(text: str) -> tuple[float, str]:
    """The time and the hash. PolyBench prints its time without a label."""
    time = re.search(r"^(?:time )?(\d*\.\d+)$", text, re.MULTILINE)
    digest = re.search(r"^hash ([0-9a-f]+)$", text, re.MULTILINE)
    if not time or not digest:
        raise StepFailed("printed no time or no hash", text)
    if float(time[1]) == 0:
        raise StepFailed("ran too briefly to be timed")
    return float(time[1]), digest[1]


def saved_path(program: Program, executable: Path) -> Path:
    return executable.with_name("-".join(("runs", *program.arguments))
                                + ".json")


@dataclass(frozen=True)
class Runner:
    builder: Builder
    progress: Progress
    variants: tuple[str, ...]
    runs: int
    long_run: float
    timeout: float
    reuse_baselines: bool
    threads: int

    def measure(self, program: Program) -> Result:
        result = Result(program.suite, program.name, {})
        fresh: dict[str, Path] = {}
        for variant in self.variants:
            if not applies(variant, program):
                continue
            executable, build = self.builder.build(program, variant)
            saved = saved_path(program, executable)
            if self.reuse_baselines and saved.exists():
                result.variants[variant] = Measurement(
                    **json.loads(saved.read_text()) | {"reused": True})
                continue
            result.variants[variant] = Measurement(**asdict(build))
            if not build.failure:
                fresh[variant] = executable

        self._interleave(program, fresh, result)
        for variant, executable in fresh.items():
            measurement = result.variants[variant]
            if tool_of(variant) not in PLUGINS and not measurement.failure:
                saved_path(program, executable).write_text(
                    json.dumps(asdict(measurement)))
        return result

    def _interleave(self, program: Program, executables: dict[str, Path],
                    result: Result) -> None:
        active = list(executables)
        for run in range(self.runs):
            # Alternating the order cancels a steady drift of the machine.
            for variant in active[::-1 if run % 2 else 1]:
                self.progress.step(f"{variant}, run {run + 1}/{self.runs}")
                threads = self.threads if variant.endswith(THREADED) else 1
                if not self._sample(program, executables[variant], threads,
                                    result.variants[variant]):
                    active.remove(variant)

    def _sample(self, program: Program, executable: Path, threads: int,
                measurement: Measurement) -> bool:
        """Adds one run, and tells whether another is worthwhile."""
        try:
            finished = execute([str(executable), *program.arguments],
                               executable.parent, run_environment(threads),
                               self.timeout)
            seconds, digest = parse_output(finished.stdout)
        except StepFailed as failure:
            self.progress.say(failure.output)
            measurement.failure = f"program {failure}"
            return False
        measurement.seconds.append(seconds)
        measurement.hashes.append(digest)
        measurement.peak_kib = max(measurement.peak_kib, finished.peak_kib)
        return finished.wall_seconds <= self.long_run
