"""The campaign over generated loop programs."""

import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from .generate import generate
from .harness import Harness, Outcome, Verdict
from .reduce import reduce
from .results import Results, save_failure
from .settings import Settings
from .tree import Program
from .unit import DRIVER, RUNTIME, unit_source

# Programs that share a translation unit, and so their settings.
BATCH = 10
_RUN_SECONDS = 5.0
_REDUCE_SECONDS = 120.0


def build_harness(compiler: str, folder: Path | None) -> Harness:
    """Compiles the driver into `folder`, or without one into each build."""
    if folder is None:
        return Harness(compiler, (str(DRIVER),), _RUN_SECONDS)
    driver = folder / "driver.o"
    subprocess.run([compiler, "-O2", "-c", DRIVER, "-o", driver], check=True)
    return Harness(compiler, (str(driver),), _RUN_SECONDS)


@dataclass(frozen=True)
class LoopCampaign:
    """`settings` gives those of a batch from its number."""

    harness: Harness
    settings: Callable[[int], Settings]
    out: Path
    reduces: bool

    def batches(self, seeds: range) -> Iterator[list[int]]:
        """Aligned, so a seed has the same settings in every campaign."""
        for _, batch in groupby(seeds, lambda seed: seed // BATCH):
            yield list(batch)

    def run(self, seeds: list[int]) -> Results:
        return self._test([generate(seed) for seed in seeds],
                          self.settings(seeds[0] // BATCH))

    def _compare(self, programs: list[Program], settings: Settings) -> Outcome:
        return self.harness.compare(unit_source(programs), settings)

    def _test(self, programs: list[Program], settings: Settings) -> Results:
        outcome = self._compare(programs, settings)
        results = Results()
        if outcome.verdict is Verdict.PASSED:
            results.passed = len(programs)
            for program in programs:
                results.labels.update(outcome.coverage.get(program.name, ()))
            return results

        folder = self.out / f"seed-{programs[0].seed}"
        if len(programs) > 1:
            for program in programs:
                results.add(self._test([program], settings))
            if results.failures:
                return results
            # Only the programs together fail; that counts against the first.
            results.passed -= 1
        results.failures += [self._save(folder, programs, settings, outcome)]
        if self.reduces and len(programs) == 1:
            self._reduce(folder, programs[0], settings, outcome)
        return results

    def _reduce(self, folder: Path, program: Program, settings: Settings,
                outcome: Outcome) -> None:
        def fails(variant: Program) -> bool:
            nonlocal outcome
            latest = self._compare([variant], settings)
            if latest.verdict is outcome.verdict:
                outcome = latest
            return outcome is latest

        smallest = reduce(program, fails, _REDUCE_SECONDS)
        self._save(folder / "reduced", [smallest], settings, outcome)

    def _save(self, folder: Path, programs: list[Program], settings: Settings,
              outcome: Outcome) -> str:
        shutil.copytree(RUNTIME, folder, dirs_exist_ok=True)
        driver = Path(self.harness.inputs[0])
        if driver != DRIVER:
            shutil.copy(driver, folder)
        return save_failure(folder, unit_source(programs),
                            replace(self.harness, inputs=(driver.name,)),
                            settings, outcome)
