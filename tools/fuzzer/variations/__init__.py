"""Mixes the hazards of `kinds` into the statements that the families write."""

from collections.abc import Callable

from ..builder import Builder
from ..kinds import FLOATING, GUARDED, Kind
from ..tree import Assign, Loop, Statement
from . import folding, guards, indices, minima, traps, vectors

# Each may add statements before the one that it returns.
_VARIATIONS: dict[Kind, Callable[[Builder, Assign], Statement]] = {
    Kind.FOLDING: folding.vary,
    Kind.MINIMA: minima.vary,
    Kind.TRAPS: traps.vary,
    Kind.VECTORS: vectors.vary,
    Kind.INDICES: indices.vary,
    Kind.COUNTERS: guards.counter,
    Kind.ROWS: guards.row_pointer,
    Kind.PROTECTED: guards.array,
}
VARIED = frozenset(_VARIATIONS)


def vary(b: Builder, statement: Assign | Loop) -> Statement:
    if isinstance(statement, Loop):
        if b.kinds & GUARDED and b.dice.chance(0.08):
            return guards.whole(b, statement)
        return statement
    result: Statement = statement
    for kind, variation in _VARIATIONS.items():
        if kind not in b.kinds or not isinstance(result, Assign):
            continue
        if kind in FLOATING and not result.target.type.floating:
            continue
        # Mostly in the depth of a nest, and too seldom to bury its family.
        share = 0.7 if len(b.iterators) > 1 else 0.2
        if b.dice.chance(share / (1 + b.varied[kind])):
            b.varied[kind] += 1
            result = variation(b, result)
    return result
