"""Chooses the inputs of a kernel: mostly benign, some hostile."""

from dataclasses import replace

from .builder import Builder, Role
from .datatypes import Type
from .dice import Dice
from .footprint import Footprint, footprint_of
from .intervals import Interval, Undefined, wrap
from .kinds import Kind
from .layouts import Layouts, Sample, subscript_range
from .retyping import may_take_over
from .tree import Config, Data, Holes, Overlap, Program

# The largest size, by the depth of the kernel's deepest nest.
_LARGE = {1: 700, 2: 300, 3: 70, 4: 22}
_WRAPPING_OFFSETS = (-1, -3, -130, 120, 125, 250, 254, 32760, 65530)

BENIGN = ("large", "large", "ragged", "ragged")
EXTREME = ("tiny", "tiny", "empty", "limits", "limits")
# Around the trip counts up to which loops are peeled or unrolled.
SHORT = ("short",) * 5


def _size(dice: Dice, kind: str, large: int, type: Type) -> int:
    if kind == "large":
        return dice.randint(large // 2, large)
    if kind == "tiny":
        return dice.pick(1, 1, 2, 3, 4, 5)
    if kind == "short":
        return dice.randint(2, 10)
    if kind == "empty" and dice.chance(0.5):
        return dice.pick(0, 0, 0, -1, -7) if type.signed else 0
    return dice.randint(min(5, large), min(40, large))


def _values(b: Builder, kind: str, large: int) -> dict[str, int]:
    dice = b.dice
    values = {}
    for param, role in b.params.items():
        value = 0
        if role is Role.SIZE:
            value = _size(dice, kind, large, param.type)
        elif role is Role.STEPS:
            value = _size(dice, kind, min(large, 24), param.type)
        elif role is Role.GROUP:
            value = dice.pick(1, 2, 5, 16, 16, 32, 32, 64)
        elif role is Role.OFFSET:
            value = (dice.choice(_WRAPPING_OFFSETS) if kind == "limits"
                     else dice.randrange(4))
        values[param.name] = wrap((value, value), param.type)[0]
    sizes = [abs(values[p.name]) for p, role in b.params.items()
             if role in (Role.SIZE, Role.STEPS)] or [64]
    for param, role in b.params.items():
        if role is Role.BASE:
            type = param.type
            values[param.name] = (
                dice.pick(type.min + dice.randrange(3), type.max - 3,
                          type.max - max(sizes), type.max - max(sizes) - 1)
                if kind == "limits" else dice.randint(max(type.min, -40), 20))
    return values


def sample(b: Builder, kind: str) -> Sample | None:
    """Values of one kind on which the kernel is defined, if any turn up."""
    large = _LARGE[min(b.depth, 4)]
    for _ in range(3):
        values = _values(b, kind, large)
        try:
            return values, Footprint(b.body, values)
        except Undefined:
            large = large * 2 // 3
    return None


def benign(b: Builder, layouts: Layouts, chosen: Sample) -> Config:
    """Completes a sample so that rows hold their subscripts, checks pass."""
    dice = b.dice
    values, footprint = dict(chosen[0]), chosen[1]
    for var, (names, axis) in layouts.leading.items():
        highest = max(subscript_range(footprint, name, axis)[1]
                      for name in names)
        values[var.name] = max(highest, 0) + dice.pick(1, 1, 1, 2, 4, 9)
    for name, (_, highest) in footprint.checked.items():
        values[name] = max(highest + dice.pick(1, 1, 5), 0)
    traps = Kind.TRAPS in b.kinds and dice.chance(0.85)
    data = {Data.POSITIVE: 2, Data.SIGNED: 2, Data.COARSE: 2,
            Data.NEAR_ONE: 12 * traps, Data.ZEROS: 6 * (Kind.MINIMA in b.kinds),
            Data.SPECIAL: 1 * (Kind.REUSE not in b.kinds)}
    return Config(values, data=dice.weighted(data),
                  guard_after=dice.chance(0.75),
                  reversed_rows=dice.chance(0.3), traps=traps)


def _shrunk(dice: Dice, config: Config, names: list[str]) -> Config:
    name = dice.choice(names)
    old = config.values[name]
    new = max(dice.pick(old - 1, old - 2, old - 4, old // 2, 1, 0), 0)
    return replace(config, values={**config.values, name: new})


def _overlapping(dice: Dice, program: Program, config: Config,
                 retyped: bool) -> Config:
    offsets = footprint_of(program, config).offsets
    arrays = [a for a in program.passed_arrays if a.name in offsets
              and a.name not in program.restrict and not a.gate]
    pairs = [(guest.name, host.name) for guest in arrays for host in arrays
             if guest is not host and guest.members == host.members
             and (may_take_over(program.body, guest, host) if retyped
                  else guest.type is host.type)]
    if not pairs:
        raise Undefined("no two arrays can overlap")
    guest, host = dice.choice(pairs)
    # With this shift the two share exactly one element.
    edge = offsets[host][1] - offsets[guest][0]
    shift = dice.pick(0, 0, 1, 2, dice.randint(0, abs(edge)),
                      dice.randint(0, 40), edge, edge, edge + 1)
    return replace(config, overlaps=(Overlap(guest, host, shift),))


def hostile(b: Builder, layouts: Layouts, program: Program,
            bases: list[Config]) -> list[Config]:
    """Variants of `bases` that break one assumption each; some undefined."""
    dice = b.dice
    leading = [var.name for var in layouts.leading]
    limits = [p.name for p, role in b.params.items() if role is Role.LIMIT]
    configs = [_shrunk(dice, dice.choice(bases), names)
               for names in (leading, leading, limits, limits) if names]
    configs += overlapping(dice, program, dice.choices(bases, k=3))
    if leading:
        configs += _panels(dice, program, dice.choice(bases), leading)
    return configs


def _panels(dice: Dice, program: Program, base: Config,
            leading: list[str]) -> list[Config]:
    """Two arrays side by side in rows of twice the length, or nearly so."""
    half = max(base.values[name] for name in leading)
    wide = replace(base, values={**base.values,
                                 **dict.fromkeys(leading, 2 * half)})
    return [replace(config, overlaps=(
        replace(config.overlaps[0], shift=half + dice.pick(0, 0, 0, -1, 1)),))
        for config in overlapping(dice, program, [wide, wide])]


def overlapping(dice: Dice, program: Program, bases: list[Config],
                retyped: bool = False) -> list[Config]:
    """Those of `bases` in which two arrays can share storage, doing so."""
    configs = []
    for base in bases:
        try:
            configs.append(_overlapping(dice, program, base, retyped))
        except Undefined:
            continue
    return configs


def _gate(dice: Dice, span: Interval, never: bool) -> Interval:
    low, high = span
    if never:
        return low, low - 1
    middle = dice.randint(low, high)
    return dice.pick((low, high - 1), (low, high - 1), (low + 1, high),
                     (low + 2, high - 2), (low, middle), (middle, high),
                     (middle, middle))


def gated(dice: Dice, program: Program, bases: list[Config]) -> list[Config]:
    """Each of `bases` with the masks closed in part, and wholly. What the
    kernel then does not touch is taken away."""
    configs = []
    for base in bases:
        footprint = footprint_of(program, base)
        for share in 0.0, 0.85:
            gates = {a.name: _gate(dice, subscript_range(footprint, a.name, 0),
                                   dice.chance(share))
                     for a in program.arrays if a.gate}
            configs.append(replace(
                base, gates=gates, protected=dice.chance(0.85),
                holes=dice.pick(Holes.NO_SLOTS, Holes.NO_SLOTS,
                                Holes.NULL_ROWS, Holes.WILD_ROWS)))
    return configs
