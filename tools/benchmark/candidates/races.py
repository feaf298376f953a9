"""A race: the plans of one program, each with its features and its times."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from ..suites import GENERATED

CHOICE = "default"
OLD_LOOPS = "old loops"
# Plugin options. They force, since the cost model would decline many plans.
FAMILIES = tuple(f"force candidate={family}" for family in (
    "original", "distributed", "fused", "skewed", "isl-fused",
    "isl-distributed"))
# These give the fit plans that differ more, but the choice is not judged by
# them.
NARROWED = ("force tiling=false", "force register-tiling=false")

# Times within this factor of each other are taken as equal.
NOISE = 1.1


class Term(NamedTuple):
    """How much of one feature a plan has, and the traced cycles for each."""

    amount: float
    weight: float


Features = dict[str, Term]


def price(features: Features, weights: Mapping[str, float]) -> float:
    """In cycles. A feature that `weights` lacks keeps its traced weight."""
    return sum(term.amount * weights.get(name, term.weight)
               for name, term in features.items())


@dataclass
class Entry:
    """One plan. `names` are all the rivals that came to it.

    `features` are those of the timed code, and empty where they are unknown or
    describe other code than the rest of the race. `rematch` has its time over
    the choice's, from pairs of runs made after it seemed to win. An entry that
    was `stopped` as hopeless has no time.
    """

    names: list[str]
    summary: str = ""
    features: Features = field(default_factory=dict)
    seconds: list[float] = field(default_factory=list)
    rematch: list[float] = field(default_factory=list)
    stopped: bool = False
    failure: str | None = None

    @property
    def timed(self) -> bool:
        return bool(self.seconds) and not self.failure

    @property
    def judges(self) -> bool:
        """Whether the choice is held to this entry's time."""
        return any(name not in NARROWED for name in self.names)


@dataclass
class Race:
    """One program. The first entry is the cost model's choice."""

    suite: str
    name: str
    entries: list[Entry]

    @property
    def label(self) -> str:
        return f"{self.suite}/{self.name}"

    @property
    def choice(self) -> Entry:
        return self.entries[0]

    @property
    def held_out(self) -> bool:
        """Two written programs in three are never fitted on.

        The name alone decides, so a new program moves no other, and namesakes
        in two suites stay on one side.
        """
        digest = hashlib.sha256(self.name.encode()).digest()
        return self.suite != GENERATED and int.from_bytes(digest) % 3 != 0

    @property
    def finishers(self) -> list[Entry]:
        """The entries whose times can be set against the choice's."""
        return [e for e in self.entries if e.timed and self.choice.timed]

    @property
    def priced(self) -> list[Entry]:
        return [entry for entry in self.finishers if entry.features]

    @property
    def failures(self) -> list[str]:
        return [f"{self.label}, {entry.names[0]}: {entry.failure}"
                for entry in self.entries if entry.failure]

    def relative_time(self, entry: Entry) -> float:
        """Below 1 if `entry` beats the choice."""
        if entry.rematch:
            return median(entry.rematch)
        return median(entry.seconds) / median(self.choice.seconds)

    def fastest(self, judges_only: bool = True) -> Entry:
        return min((entry for entry in self.finishers
                    if entry.judges or not judges_only), key=self.relative_time)


@dataclass
class Survey:
    """A whole invocation."""

    setting: dict[str, str]
    races: list[Race]
