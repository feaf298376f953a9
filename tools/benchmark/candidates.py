"""Times the cost model's choice against the schedules that it passed over."""

import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

from .measure import parse_output
from .model import POLYLOOM, Program, StepFailed
from .process import execute
from .toolchain import Toolchain, run_environment

CHOSEN = ""
# Forced, since the cost model would decline many of them.
RIVALS = ("force", "force tiling=false", "force register-tiling=false",
          *(f"force candidate={family}" for family in (
              "distributed", "fused", "skewed", "isl-fused",
              "isl-distributed")))
# A rival that takes so many times as long as the choice is not run again.
HOPELESS = 1.5


def build(program: Program, toolchain: Toolchain, rivals: list[str],
          folder: Path, timeout: float) -> dict[str, Path]:
    """One executable for each different code, by the options that give it."""
    built: dict[bytes, tuple[str, Path]] = {}
    for number, words in enumerate((CHOSEN, *rivals)):
        steered = replace(
            toolchain, plugin_options=f"{toolchain.plugin_options} {words}")
        execute([*steered.command(program, POLYLOOM), "-o", "program"], folder,
                steered.environment(POLYLOOM), timeout)
        executable = (folder / "program").rename(folder / str(number))
        built.setdefault(executable.read_bytes(), (words, executable))
    return dict(built.values())


def race(program: Program, executables: dict[str, Path], runs: int,
         timeout: float) -> dict[str, float]:
    """The median time of each, from interleaved runs."""
    times: dict[str, list[float]] = {words: [] for words in executables}
    digests = set()
    for _ in range(runs):
        for words, executable in executables.items():
            if times[words] and (min(times[words])
                                 > HOPELESS * min(times[CHOSEN])):
                continue
            seconds, digest = parse_output(execute(
                [str(executable), *program.arguments], executable.parent,
                run_environment(1), timeout).stdout)
            times[words].append(seconds)
            digests.add(digest)
    if len(digests) > 1:
        raise StepFailed(f"{program.label} gave different results")
    return {words: median(each) for words, each in times.items()}


def report(programs: list[Program], toolchain: Toolchain, rivals: list[str],
           runs: int, timeout: float) -> None:
    """Prints a Markdown table."""
    print("| Program | Chosen, s | Rivals | Best rival | Its speed-up |\n"
          "|---|---:|---:|---|---:|")
    for program in programs:
        with tempfile.TemporaryDirectory(prefix="polyloom-rivals-") as name:
            times = race(program, build(program, toolchain, rivals, Path(name),
                                        timeout), runs, timeout)
        chosen = times.pop(CHOSEN)
        best = min(times, key=times.__getitem__, default="-")
        print(f"| {program.name} | {chosen:.3g} | {len(times)} | {best} |"
              f" {chosen / times.get(best, chosen):.2f} |", flush=True)
