"""Reads what -polyloom-trace prints: the priced candidates of each nest."""

import json
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from math import isfinite
from typing import Any

from ..model import StepFailed
from .races import OLD_LOOPS, Features, Term


@dataclass(frozen=True)
class Candidate:
    function: str
    nest: int
    name: str
    summary: str
    features: Features
    chosen: bool


@dataclass(frozen=True)
class Trace:
    """For each nest, its old loops and the candidate that it runs."""

    old: list[Candidate]
    chosen: list[Candidate]

    def within(self, functions: Collection[str]) -> "Trace":
        return Trace(*([each for each in part if each.function in functions]
                       for part in (self.old, self.chosen)))

    @property
    def transformed(self) -> list[Candidate]:
        return [each for each in self.chosen if each.name != OLD_LOOPS]

    @property
    def summary(self) -> str:
        return "; ".join(dict.fromkeys(c.summary for c in self.transformed))

    @property
    def plan(self) -> list[object]:
        """Equal for two builds that run the same new loops."""
        return [*sorted((each.function, each.summary,
                         sorted(each.features.items()))
                        for each in self.transformed)]


def total(candidates: Iterable[Candidate]) -> Features:
    """Features whose price is the sum of the candidates' prices."""
    sums: dict[str, tuple[float, float]] = {}
    for candidate in candidates:
        for name, term in candidate.features.items():
            amount, cycles = sums.get(name, (0, 0))
            sums[name] = (amount + term.amount,
                          cycles + term.amount * term.weight)
    return {name: Term(amount, cycles / amount)
            for name, (amount, cycles) in sums.items() if amount}


def read_features(fields: dict[str, Any]) -> Features:
    features = {name: Term(*map(float, pair)) for name, pair in fields.items()}
    for name, term in features.items():
        if not all(map(isfinite, term)):
            raise ValueError(f"the feature {name} is not finite")
    return features


def _candidate(line: str) -> Candidate | None:
    try:
        fields = json.loads(line)
        if "statements" in fields:
            return None
        return Candidate(fields["function"], fields["nest"],
                         fields["candidate"], fields.get("summary", ""),
                         read_features(fields["features"]), fields["chosen"])
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise StepFailed(f"printed a bad trace: {error!r}", line) from None


def parse_trace(messages: str) -> Trace:
    """`messages` are the compiler's, and may hold warnings as well."""
    candidates = [candidate for line in messages.splitlines()
                  if line.startswith('{"') and (candidate := _candidate(line))]
    trace = Trace([each for each in candidates if each.name == OLD_LOOPS],
                  [each for each in candidates if each.chosen])
    # Overloads share a name, so a function and a number may recur.
    old, chosen = (Counter((each.function, each.nest) for each in part)
                   for part in (trace.old, trace.chosen))
    for function, nest in (old - chosen) + (chosen - old):
        raise StepFailed(f"printed a bad trace: nest {nest} of {function} "
                         "needs its old loops and one chosen candidate")
    return trace
