"""The campaign over whole programs: those of csmith, or pipelines."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from .harness import Harness, Verdict
from .results import Results, save_failure
from .settings import Settings

_FORCE = "-polyloom-force"


def build_harness(compiler: str) -> Harness:
    return Harness(compiler, ("-I/usr/include/csmith",), run_seconds=1.0)


def csmith_source(seed: int) -> str:
    # csmith leaves a file platform.info where it runs.
    with tempfile.TemporaryDirectory(prefix="polyloom-fuzz-") as folder:
        return subprocess.run(["csmith", "--seed", str(seed)], cwd=folder,
                              check=True, text=True,
                              stdout=subprocess.PIPE).stdout


@dataclass(frozen=True)
class WholeCampaign:
    """Tests each program unforced, then forced. Slow ones are skipped."""

    name: str
    source: Callable[[int], str]
    harness: Harness
    settings: Callable[[int], Settings]
    out: Path

    def batches(self, seeds: range) -> Iterator[list[int]]:
        return ([seed] for seed in seeds)

    def run(self, seeds: list[int]) -> Results:
        (seed,) = seeds
        source, base = self.source(seed), self.settings(seed)
        unforced = tuple(o for o in base.options if o != _FORCE)
        labels: set[str] = set()
        for options in (unforced, (*unforced, _FORCE)):
            settings = replace(base, options=options)
            outcome = self.harness.compare(source, settings)
            if outcome.verdict is Verdict.SLOW_REFERENCE:
                return Results(skipped=1)
            if outcome.verdict is not Verdict.PASSED:
                return Results(failures=[save_failure(
                    self.out / f"{self.name}-{seed}", source, self.harness,
                    settings, outcome)])
            labels.update(*outcome.coverage.values())
        results = Results(passed=1)
        results.labels.update(labels)
        return results
