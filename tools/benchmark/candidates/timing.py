"""Times the entrants of one race, spending runs where the result is open."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ..measure import parse_output
from ..model import Program, StepFailed, TimedOut
from ..process import execute
from ..toolchain import run_environment
from .entrants import Entrant
from .races import NOISE, OLD_LOOPS, Entry, Race

# A rival is stopped after so many times the choice's whole run, plus GRACE
# seconds. That does not bound its time: its untimed loops may be the slow ones.
PATIENCE, GRACE = 2, 1.0
# A rival that takes so many times as long as the choice is not run again.
HOPELESS = 1.5
# The fastest of many noisy rivals seems faster than it is. One that wins by
# this factor is judged by new pairs of runs alone; fewer if the runs are long.
UPSET = 1.05
REMATCHES, LONG_REMATCHES = 5, 2


@dataclass(frozen=True)
class Run:
    seconds: float
    digest: str
    wall_seconds: float


# Runs an executable under a time limit.
Launch = Callable[[Path, float], Run]


def launch(program: Program, executable: Path, timeout: float) -> Run:
    finished = execute([str(executable), *program.arguments], executable.parent,
                       run_environment(1), timeout)
    return Run(*parse_output(finished.stdout), finished.wall_seconds)


class Timer:
    """Fills in the entries of `race`, which are those of `entrants`."""

    def __init__(self, race: Race, entrants: list[Entrant], launch: Launch,
                 runs: int, long_run: float, timeout: float) -> None:
        self._race, self._entrants, self._launch = race, entrants, launch
        self._runs, self._long_run, self._timeout = runs, long_run, timeout
        self._choice = entrants[0]
        self._first: Run | None = None

    def time_all(self) -> None:
        self._sample(self._choice)
        if not self._first:
            return
        long = self._first.wall_seconds > self._long_run
        for entrant in self._entrants[1:]:
            self._sample(entrant)
        self._enter_twin()
        for run in range(1, 1 if long else self._runs):
            close = [e for e in self._entrants if self._is_close(e.entry)]
            if len(close) > 1:
                # Alternating the order cancels a steady drift of the machine.
                for entrant in close[::-1 if run % 2 else 1]:
                    self._sample(entrant)
        for judges_only in True, False:
            while winner := self._unconfirmed_winner(judges_only):
                self._rematch(winner, LONG_REMATCHES if long else REMATCHES)

    def _is_close(self, entry: Entry, factor: float = HOPELESS) -> bool:
        return (entry.timed and self._race.choice.timed
                and self._race.relative_time(entry) < factor)

    def _enter_twin(self) -> None:
        """A choice that is no faster than the old loops may be running them,
        by its size test. Its features then go to a forced build of its plan."""
        choice = self._choice
        if (OLD_LOOPS in choice.entry.names or not choice.twins or not any(
                OLD_LOOPS in entry.names and self._is_close(entry, NOISE)
                for entry in self._race.entries)):
            return
        twin = Entrant(replace(choice.entry, names=choice.entry.names[1:],
                               seconds=[]), choice.twins[0])
        choice.entry.names, choice.entry.features = choice.entry.names[:1], {}
        self._entrants.append(twin)
        self._race.entries.append(twin.entry)
        self._sample(twin)

    def _unconfirmed_winner(self, judges_only: bool) -> Entrant | None:
        if not self._race.choice.timed:
            return None
        best = self._race.fastest(judges_only)
        if best.rematch or self._race.relative_time(best) * UPSET >= 1:
            return None
        return next(each for each in self._entrants if each.entry is best)

    def _rematch(self, rival: Entrant, pairs: int) -> None:
        for number in range(pairs):
            for entrant in (self._choice, rival)[::-1 if number % 2 else 1]:
                if not self._sample(entrant):
                    return
            rival.entry.rematch.append(rival.entry.seconds[-1]
                                       / self._choice.entry.seconds[-1])

    def _sample(self, entrant: Entrant) -> bool:
        """Adds one run, and tells whether it gave a time."""
        entry = entrant.entry
        if entry.failure:
            return False
        # What has finished once is not hopeless, however busy the machine.
        limit = self._timeout
        if self._first and not entry.seconds:
            limit = min(limit, PATIENCE * self._first.wall_seconds + GRACE)
        try:
            run = self._launch(entrant.built.executable, limit)
        except StepFailed as failure:
            if isinstance(failure, TimedOut) and limit < self._timeout:
                entry.stopped = True
            else:
                entry.failure = f"program {failure}"
            return False
        self._first = self._first or run
        if run.digest != self._first.digest:
            entry.failure = "hash differs from that of the choice"
            return False
        entry.seconds.append(run.seconds)
        return True
