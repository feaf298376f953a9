"""How good the choices are, and how well prices order the measured times."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from .races import NOISE, Race, price

# A choice is near the fastest plan if it is within one of these factors.
MARGINS = (1.15, 1.05)


@dataclass(frozen=True)
class Share:
    hits: int
    total: int

    def __str__(self) -> str:
        percent = f" ({self.hits / self.total:.0%})" if self.total else ""
        return f"{self.hits} of {self.total}{percent}"


def _share(outcomes: list[bool]) -> Share:
    return Share(sum(outcomes), len(outcomes))


def loss(race: Race) -> float:
    """The choice's time over that of the fastest plan that judges it."""
    return 1 / race.relative_time(race.fastest())


def choices_within(races: list[Race], margin: float) -> Share:
    """A choice that failed is a miss."""
    return _share([race.choice.timed and loss(race) <= margin
                   for race in races])


def pairs_in_order(races: list[Race], weights: Mapping[str, float]) -> Share:
    """Of the pairs of one program's plans whose times differ by more than
    noise, those where the faster one has the lower price."""
    outcomes = []
    for race in races:
        plans = sorted((race.relative_time(e), price(e.features, weights))
                       for e in race.priced)
        outcomes += [fast[1] < slow[1] for fast, slow in combinations(plans, 2)
                     if slow[0] > NOISE * fast[0]]
    return _share(outcomes)


def cheapest_within(races: list[Race], weights: Mapping[str, float],
                    margin: float) -> Share:
    """Of the programs with several priced plans, those whose cheapest is near
    the fastest of them. It foretells what other weights would choose."""
    outcomes = []
    for race in races:
        if len(plans := race.priced) > 1:
            cheapest = min(plans, key=lambda e: price(e.features, weights))
            outcomes.append(race.relative_time(cheapest)
                            <= margin * min(map(race.relative_time, plans)))
    return _share(outcomes)
