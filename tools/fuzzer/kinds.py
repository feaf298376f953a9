"""The hazards that are mixed into the families of loop nests."""

from collections.abc import Sequence
from enum import Enum

from .dice import Dice


class Kind(Enum):
    """The values are the words of --kinds. A kernel may have several."""

    FOLDING = "folding"        # multiply-adds whose factors become constants
    MINIMA = "minima"          # fmin and fmax over zeros of both signs
    TRAPS = "traps"            # unmasked floating-point exceptions
    VECTORS = "vectors"        # GNU vector types
    INDICES = "indices"        # deep index expressions
    COUNTERS = "counters"      # guarded reductions into what may be null
    ROWS = "rows"              # guarded row pointers
    PROTECTED = "protected"    # null, unmapped and read-only arrays
    REUSE = "reuse"            # storage that changes its type between nests
    ATTRIBUTES = "attributes"  # function attributes and linkage
    FLAT = "flat"              # nests as one loop, with quotients for counters
    ROUTINES = "routines"      # the bodies of loops as functions
    CALLS = "calls"            # calls with effects, between inner loops
    ALLOCATED = "allocated"    # scratch rows made afresh in each iteration
    UNROLLED = "unrolled"      # loops unrolled and jammed by hand
    OPENMP = "openmp"          # worksharing loops, with their clauses


Kinds = frozenset[Kind]

FLOATING = frozenset({Kind.FOLDING, Kind.MINIMA, Kind.TRAPS})
GUARDED = frozenset({Kind.COUNTERS, Kind.ROWS, Kind.PROTECTED})
PLAIN = "plain"


def parse_kinds(words: str) -> list[Kinds]:
    """Reads "a,b+c" as the choice of a alone, or b together with c."""
    return [frozenset(Kind(name) for name in word.split("+") if name != PLAIN)
            for word in words.split(",")]


def choose_kinds(dice: Dice, choices: Sequence[Kinds]) -> Kinds:
    """One of `choices`; without any, a mix that leaves 2 in 5 plain."""
    if choices:
        return dice.choice(choices)
    count = dice.weighted({0: 8, 1: 9, 2: 3})
    return frozenset(dice.sample([*Kind, Kind.ATTRIBUTES], count))


def names(kinds: Kinds) -> list[str]:
    return [kind.value for kind in Kind if kind in kinds] or [PLAIN]
