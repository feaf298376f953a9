"""Chooses OpenMP's clauses for a loop.

The threads of the team take turns, in the order of their numbers. So any loop
may be shared without a race, and each run has the same order of iterations.
"""

from .datatypes import common
from .dice import Dice
from .flatten import rectangle
from .kinds import Kind, Kinds
from .tree import Assign, Check, Loop, Scalar, Swap, breaks, reads_data, walk

# The driver sees only the exceptions of its own thread.
# clang aligns a vector that a region captures less than its loads require.
_SERIAL = frozenset({Kind.TRAPS, Kind.REUSE, Kind.VECTORS})


def _is_canonical(loop: Loop) -> bool:
    return (loop.test in ("<", "<=", ">=") and not loop.cursors and not loop.by
            and common(loop.var.type, loop.bound.type) is loop.var.type
            and not reads_data((loop.start, loop.bound))
            and not breaks(loop.body))


def shared_loops(dice: Dice, kinds: Kinds, loop: Loop) -> list[Loop]:
    """The loops that one directive collapses; none if `loop` stays serial."""
    if (Kind.OPENMP not in kinds or kinds & _SERIAL or not _is_canonical(loop)
            or any(isinstance(node, Check | Swap) for node in walk(loop))
            or dice.chance(0.15)):
        return []
    loops = [loop]
    for inner in rectangle(loop)[1:]:
        if not _is_canonical(inner) or dice.chance(0.3):
            break
        loops.append(inner)
    return loops


def _starts_afresh(scalar: Scalar, loop: Loop) -> bool:
    first = next(each for each in loop.body if scalar in walk(each))
    return (isinstance(first, Assign) and first.target == scalar
            and scalar not in walk(first.value))


def clauses(dice: Dice, loops: list[Loop], threads: int) -> str:
    size = dice.pick(1, 1, 2, 5, 16)
    # Without `monotonic`, LLVM takes the iterations to be independent.
    schedule = dice.weighted({
        "static": 5, f"static, {size}": 1, f"monotonic: dynamic, {size}": 3,
        f"monotonic: guided, {size}": 1})
    words = ["nowait", f"schedule({schedule})", f"collapse({len(loops)})"]
    for scalar in dict.fromkeys(node for node in walk(loops[-1].body)
                                if isinstance(node, Scalar)):
        if _starts_afresh(scalar, loops[-1]):
            # clang waits for the whole team before it copies a last value.
            words.append(f"{'last' * (threads == 1)}private({scalar.name})")
        elif (scalar.type.floating and not scalar.type.lanes
              and dice.chance(0.7)):
            words.append(f"reduction(+: {scalar.name})")
    return " ".join(words)
