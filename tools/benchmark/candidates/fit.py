"""Fits weights so that ratios of prices match ratios of measured times.

Prices are for guessed sizes, so only ratios within one program mean anything.
The unknowns are the logarithms of each weight over its present value, which
keeps the weights positive. Gauss-Newton steps minimize Huber's loss on the
logarithms of the ratios, plus a ridge that holds a weight where few programs
speak of it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import exp, log

from .races import Features, Race, price

# An error beyond this, in the logarithm of a ratio, pulls no harder.
HUBER = 0.2
# Against a pull of at most HUBER from each program. One program alone thus
# changes no weight by more than a factor of exp(HUBER / RIDGE), or 2.2.
RIDGE = 0.25
MAX_STEPS = 100
# Of a step, in the logarithm of any weight.
LONGEST, SHORTEST = 1.0, 1e-5
DIGITS = 3

Vector = list[float]


@dataclass(frozen=True)
class Comparison:
    """Two plans of a program. Its comparisons' `importance` adds up to 1."""

    rival: Features
    reference: Features
    log_time_ratio: float
    importance: float

    def error(self, weights: Mapping[str, float]) -> float:
        return log(price(self.rival, weights)
                   / price(self.reference, weights)) - self.log_time_ratio

    def slopes(self, weights: Mapping[str, float]) -> Vector:
        """Of the error, by the logarithm of each weight."""
        def shares(features: Features) -> Vector:
            whole = price(features, weights)
            return [features[name].amount * weight / whole
                    if name in features else 0
                    for name, weight in weights.items()]

        return [a - b for a, b in zip(shares(self.rival),
                                      shares(self.reference))]


def comparisons(race: Race, weights: Mapping[str, float]) -> list[Comparison]:
    """Each plan against the first that has a price: as a rule, the choice."""
    plans = [e for e in race.priced if price(e.features, weights) > 0]
    return [Comparison(rival.features, plans[0].features,
                       log(race.relative_time(rival)
                           / race.relative_time(plans[0])),
                       1 / (len(plans) - 1))
            for rival in plans[1:]]


def _huber(error: float) -> float:
    size = abs(error)
    return size * size / 2 if size <= HUBER else HUBER * (size - HUBER / 2)


def _solve(matrix: list[Vector], right: Vector) -> Vector:
    """Gauss-Jordan; a positive definite matrix needs no pivoting."""
    rows = [[*row, value] for row, value in zip(matrix, right)]
    for k in range(len(rows)):
        pivot = [value / rows[k][k] for value in rows[k]]
        rows = [pivot if i == k
                else [value - row[k] * p for value, p in zip(row, pivot)]
                for i, row in enumerate(rows)]
    return [row[-1] for row in rows]


@dataclass(frozen=True)
class _Problem:
    present: Mapping[str, float]
    data: list[Comparison]

    def weights(self, shifts: Vector) -> dict[str, float]:
        return {name: weight * exp(shift)
                for (name, weight), shift in zip(self.present.items(), shifts)}

    def loss(self, shifts: Vector) -> float:
        weights = self.weights(shifts)
        return (sum(c.importance * _huber(c.error(weights)) for c in self.data)
                + RIDGE * sum(shift * shift for shift in shifts) / 2)

    def step(self, shifts: Vector) -> Vector:
        weights, size = self.weights(shifts), len(shifts)
        curvature = [[RIDGE * (i == j) for j in range(size)]
                     for i in range(size)]
        descent = [-RIDGE * shift for shift in shifts]
        for comparison in self.data:
            error = comparison.error(weights)
            trust = comparison.importance * HUBER / max(abs(error), HUBER)
            slopes = [(i, slope) for i, slope
                      in enumerate(comparison.slopes(weights)) if slope]
            for i, slope in slopes:
                descent[i] -= trust * slope * error
                for j, other in slopes:
                    curvature[i][j] += trust * slope * other
        return _solve(curvature, descent)

    def improved(self, shifts: Vector) -> Vector | None:
        """Shifts with a lower loss, unless these are at the minimum."""
        step, loss = self.step(shifts), self.loss(shifts)
        length = max(abs(part) for part in step)
        scale = LONGEST / max(length, LONGEST)
        while scale * length > SHORTEST:
            moved = [shift + scale * part for shift, part in zip(shifts, step)]
            if self.loss(moved) < loss:
                return moved
            scale /= 2
        return None


def fitting_races(races: list[Race],
                  weights: Mapping[str, float]) -> list[Race]:
    return [race for race in races
            if not race.held_out and comparisons(race, weights)]


def fit(races: list[Race], present: Mapping[str, float]) -> dict[str, float]:
    """New values for `present`, from the races that are not held out."""
    problem = _Problem(present, [
        comparison for race in fitting_races(races, present)
        for comparison in comparisons(race, present)])
    shifts = [0.0] * len(present)
    for _ in range(MAX_STEPS):
        if not (better := problem.improved(shifts)):
            break
        shifts = better
    return {name: weight if weight == present[name]
            else float(f"{weight:.{DIGITS}g}")
            for name, weight in problem.weights(shifts).items()}
