"""Nests that take rows or columns from tables, or step by a variable."""

from ..builder import ZERO, Builder, Role
from ..datatypes import I32, I64, U32, U64
from ..tree import Binary, Const, Expr, Lookup, plus
from ..values import combine, damped, mix


def _table(b: Builder, length: int, index: Expr, straight: bool) -> Lookup:
    """A `straight` one counts up, but for its borders and perhaps a flaw."""
    dice = b.dice
    values = [dice.randrange(dice.pick(3, 12, length)) for _ in range(length)]
    if straight:
        shift, last = dice.randint(-3, 3), length - dice.randint(1, 4)
        values = [last - abs(last - abs(at + shift)) for at in range(length)]
        if dice.chance(0.3):
            values[dice.randrange(length)] = 0
    type = dice.weighted({I32: 6, I64: 2, U32: 1, U64: 1})
    return Lookup(tuple(max(value, 0) for value in values), type, index)


def rows(b: Builder) -> None:
    """Gathers rows, scatters them, or both in one array."""
    dice = b.dice
    count, width = dice.randint(5, 40), b.size()
    target = b.tensor(2)
    source = target if dice.chance(0.25) else b.operand(2)
    form = dice.pick("gather", "gather", "sum", "scatter", "both")
    sizes = [Binary("min", b.size(), Const(count)), width]
    order = dice.pick(1, -1)
    with b.loops(sizes[::order]) as indices:
        entry, column = indices[::order]
        written: Expr = ZERO if form == "sum" else entry
        if form in ("scatter", "both"):
            written = _table(b, count, entry, False)
        read = entry if form == "scatter" else _table(b, count, entry, False)
        cell = b.at(target, written, column)
        value = mix(b, [b.at(source, read, plus(column, dice.pick(0, 0, 0, 1))),
                        b.at(b.operand(1), entry)], target.type)
        b.assign(cell, damped(combine("+", cell, value, target.type), 2,
                              target.type))


def borders(b: Builder) -> None:
    """A filter whose neighbours are listed."""
    dice = b.dice
    height, width = dice.randint(3, 20), dice.randint(9, 70)
    target, source = b.tensor(2), b.operand(2)
    window = [Const(dice.pick(3, 5))] * dice.pick(0, 1, 1)
    with b.loops([Const(height), Binary("min", b.size(), Const(width)),
                  *window]) as (y, x, *inside):
        at = Binary("+", x, inside[0]) if inside else x
        reads: list[Expr] = [
            b.at(source, dice.pick(y, _table(b, height, y, True)),
                 _table(b, width + 4, at, dice.chance(0.9)))
            for _ in range(dice.pick(1, 2))]
        cell = b.at(target, y, dice.pick(x, x, x, _table(b, width, x, True)))
        b.assign(cell, combine("+", cell, mix(b, reads, target.type),
                               target.type))


def groups(b: Builder) -> None:
    """Groups of columns, with one factor for each."""
    size = plus(b.param(Role.GROUP), b.dice.pick(0, 0, 0, 0, 1))
    target, source, factors = b.tensor(2), b.operand(2), b.operand(1)
    with b.loop(b.size()) as row, b.steps(b.size(), size) as first:
        with b.loop(size) as k:
            column = Binary("+", first, k)
            cell = b.at(target, row, b.dice.pick(column, k, ZERO))
            group = Binary("/", b.dice.pick(first, column), size)
            value = mix(b, [b.at(source, row, column), b.at(factors, group)],
                        target.type)
            b.assign(cell, combine("+", cell, value, target.type))
