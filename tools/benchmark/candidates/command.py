"""What --candidates and --fit do."""

import os
import tempfile
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from ..model import BenchError, Program
from ..progress import Progress
from ..toolchain import Toolchain
from . import report
from .entrants import Entrant, Workshop, line_up
from .fit import fit, fitting_races
from .races import CHOICE, FAMILIES, NARROWED, OLD_LOOPS, Race, Survey
from .storage import to_json
from .timing import Timer, launch
from .weights import write_weights

# So many programs are built on all cores, and then timed with none building.
BATCH = 8


def _build(batch: list[Program], names: list[str], workshop: Workshop,
           folder: Path) -> list[list[Entrant]]:
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        # First, since these also run their programs and so take longest.
        timed = [pool.submit(workshop.find_timed, program, folder / str(n))
                 for n, program in enumerate(batch)]
        builds = [[pool.submit(workshop.build, program, name,
                               folder / f"{n}-{k}")
                   for k, name in enumerate(names)]
                  for n, program in enumerate(batch)]
        return [line_up([each.result() for each in rivals], functions.result())
                for rivals, functions in zip(builds, timed)]
    finally:
        pool.shutdown(cancel_futures=True)


def measure(programs: list[Program], toolchain: Toolchain, options: Namespace,
            setting: dict[str, str]) -> Survey:
    """Saves after each program, so that an interrupted run is of use."""
    names = [CHOICE, OLD_LOOPS, *(options.candidates or FAMILIES + NARROWED)]
    progress = Progress(len(programs), options.verbose)
    workshop = Workshop(toolchain, progress, options.compile_timeout,
                        options.run_timeout)
    survey = Survey(setting, [])
    for start in range(0, len(programs), BATCH):
        batch = programs[start:start + BATCH]
        with tempfile.TemporaryDirectory(prefix="polyloom-rivals-") as folder:
            for program, entrants in zip(
                    batch, _build(batch, names, workshop, Path(folder))):
                progress.start(program.label)
                race = Race(program.suite, program.name,
                            [entrant.entry for entrant in entrants])
                Timer(race, entrants, partial(launch, program), options.runs,
                      options.long_run, options.run_timeout).time_all()
                progress.finish(report.summary(race))
                survey.races.append(race)
                if options.json:
                    options.json.write_text(to_json(survey))
    return survey


def publish(survey: Survey, weights: dict[str, float] | None,
            options: Namespace) -> None:
    """Reports on the races and, given the present `weights`, fits them."""
    if options.json:
        options.json.write_text(to_json(survey))
    text = report.of_survey(survey)
    print(text, end="")
    if weights:
        if not fitting_races(survey.races, weights):
            raise BenchError("nothing to fit on: no program of the fitting "
                             "part has two plans with times and features")
        fitted = fit(survey.races, weights)
        outcome = "\n" + report.of_fit(survey.races, weights, fitted)
        print(outcome, end="")
        text += outcome
        if options.write_weights:
            write_weights(options.weights, fitted)
    if options.markdown:
        options.markdown.write_text(text)
