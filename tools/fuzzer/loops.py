"""The campaign over generated loop programs."""

import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from .generate import generate
from .harness import Harness, Outcome, Verdict
from .kinds import Kinds, names
from .reduce import reduce
from .reports import RAN
from .results import Results, save_failure
from .settings import Settings
from .tree import Program
from .unit import DRIVER, RUNTIME, unit_source

# Programs that share a translation unit, and so their settings.
BATCH = 10
# What each further program adds to the compiler's budget: about what one takes.
_BUDGET_SHARE = 0.07
_RUN_SECONDS = 5.0
_REDUCE_SECONDS = 120.0


def build_harness(compiler: str, folder: Path | None,
                  compile_budget: float | None = None) -> Harness:
    """Compiles the driver into `folder`, or without one into each build."""
    if folder is None:
        return Harness(compiler, (str(DRIVER),), _RUN_SECONDS)
    driver = folder / "driver.o"
    subprocess.run([compiler, "-O2", "-c", DRIVER, "-o", driver], check=True)
    return Harness(compiler, (str(driver),), _RUN_SECONDS, compile_budget)


def _passed(programs: list[Program], outcome: Outcome) -> Results:
    results = Results(passed=len(programs), calls=outcome.calls,
                      uncompared=outcome.uncompared)
    for program in programs:
        # A kernel may have been inlined, or cloned under longer names.
        labels = {label for function, earned in outcome.coverage.items()
                  if function.partition(".")[0] in (program.name,
                                                    program.caller)
                  for label in earned}
        results.labels.update(labels)
        results.kinds.update(names(program.kinds))
        if RAN in labels:
            results.kinds_ran.update(names(program.kinds))
    return results


@dataclass(frozen=True)
class LoopCampaign:
    """`settings` gives those of a batch from its number, and `kinds` limits
    the programs as in `generate`."""

    harness: Harness
    settings: Callable[[int], Settings]
    out: Path
    reduces: bool
    kinds: Sequence[Kinds] = ()

    def batches(self, seeds: range) -> Iterator[list[int]]:
        """Aligned, so a seed has the same settings in every campaign."""
        for _, batch in groupby(seeds, lambda seed: seed // BATCH):
            yield list(batch)

    def run(self, seeds: list[int]) -> Results:
        return self._test([generate(seed, self.kinds) for seed in seeds],
                          self.settings(seeds[0] // BATCH))

    def _compare(self, programs: list[Program], settings: Settings) -> Outcome:
        harness = self.harness
        if budget := harness.compile_budget:
            harness = replace(harness, compile_budget=budget * (
                1 + _BUDGET_SHARE * (len(programs) - 1)))
        return harness.compare(unit_source(programs), settings)

    def _test(self, programs: list[Program], settings: Settings) -> Results:
        outcome = self._compare(programs, settings)
        if outcome.verdict is Verdict.PASSED:
            return _passed(programs, outcome)

        results = Results()
        folder = self.out / f"seed-{programs[0].seed}"
        if len(programs) > 1:
            for program in programs:
                results.add(self._test([program], settings))
            # Programs that are slow only in sum are no hang.
            if results.failures or outcome.verdict is Verdict.COMPILER_HANG:
                return results
            # Only the programs together fail; that counts against the first.
            results.passed -= 1
        line = self._save(folder, programs, settings, outcome)
        if len(programs) == 1:
            kinds = names(programs[0].kinds)
            results.kinds.update(kinds)
            line += f" ({'+'.join(kinds)})"
        results.failures.append(line)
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
