"""What is benchmarked, and what comes of it."""

from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

BASELINE = "O3"
POLLY = "polly"
POLYLOOM = "polyloom"
OPENBLAS = "openblas"
SERIAL = (BASELINE, POLLY, POLYLOOM, OPENBLAS)
HALIDE = "halide"
# They run few of the programs, and their bits are their own.
LIBRARIES = (OPENBLAS, HALIDE)
THREADED = "-mt"
# Another build of the plugin, such as the last release.
PREVIOUS = "previous"
VARIANTS = (*SERIAL, PREVIOUS, HALIDE,
            *(name + THREADED for name in (*SERIAL[1:], PREVIOUS)))
PLUGINS = (POLYLOOM, PREVIOUS)


def tool_of(variant: str) -> str:
    """The variant, whether it runs on threads or not."""
    return variant.removesuffix(THREADED)


class BenchError(Exception):
    """A problem that ends the whole run with a message."""


class StepFailed(Exception):
    """One compilation or one run went wrong."""

    def __init__(self, summary: str, output: str = "") -> None:
        super().__init__(summary)
        self.output = output


class TimedOut(StepFailed):
    """A step was stopped at its time limit."""


@dataclass(frozen=True)
class Program:
    """One row of the report."""

    suite: str
    name: str
    sources: tuple[Path, ...]
    flags: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    # The CBLAS routine that does the same job, if there is one.
    blas_routine: str | None = None
    # Keep the timed code in functions of its own, where the source does not.
    isolating_flags: tuple[str, ...] = ()
    # The processor that takes the place of "native".
    march: str | None = None

    @property
    def label(self) -> str:
        return f"{self.suite}/{self.name}"


@dataclass
class Measurement:
    """One variant of one program."""

    seconds: list[float] = field(default_factory=list)
    hashes: list[str] = field(default_factory=list)
    peak_kib: int = 0
    compile_seconds: float = 0.0
    code_bytes: int = 0
    # The samples come from an earlier invocation.
    reused: bool = False
    failure: str | None = None

    @property
    def time(self) -> float:
        return median(self.seconds)


@dataclass
class Result:
    """All variants of one program."""

    suite: str
    name: str
    variants: dict[str, Measurement]


@dataclass
class Report:
    """A whole invocation."""

    setting: dict[str, str]
    results: list[Result]
