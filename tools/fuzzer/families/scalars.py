"""Nests whose dependences run through scalars and scratch memory."""

from ..builder import Builder
from ..datatypes import promoted
from ..tree import Binary, Const, plus
from ..values import combine, constant, convert, mix, scaled


def reduction(b: Builder) -> None:
    """Sums, extrema and their positions, for each row or over all rows."""
    dice = b.dice
    source = b.operand(2)
    best, where = b.scalar(), b.scalar(promoted(b.index_type))
    op = dice.pick("+", "+", "min", "max", "<", ">=")
    per_row = dice.chance(0.7)
    with b.loop(b.size()) as i:
        if per_row:
            b.assign(best, constant(b, best.type))
            b.assign(where, Const(0))
        with b.loop(b.size()) as j:
            reads = [b.at(source, *dice.shuffled([i, j])),
                     b.at(b.operand(1), j)]
            value = mix(b, reads[:dice.randint(1, 2)], best.type)
            if op in ("<", ">="):
                with b.when(Binary(op, value, best)):
                    b.assign(best, value)
                    b.assign(where, j)
            else:
                b.assign(best, combine(op, best, value, best.type))
        if per_row:
            for scalar in (best, where):
                b.assign(b.at(b.tensor(1, scalar.type), i), scalar)


def carried(b: Builder) -> None:
    """A temporary, and a value that the next iteration reads."""
    dice = b.dice
    source, result = b.operand(2), b.tensor(2)
    previous, current = b.scalar(), b.scalar()
    with b.loop(b.size()) as i:
        if dice.chance(0.7):
            b.assign(previous, constant(b, b.type))
        with b.loop(b.size()) as j:
            point = dice.shuffled([i, j])
            b.assign(current, convert(b.at(source, *point), b.type))
            b.assign(b.at(result, *point),
                     mix(b, [current, previous], result.type))
            b.assign(previous, current if dice.chance(0.5) else combine(
                "+", scaled(b, previous, b.type), current, b.type))


def scratch_row(b: Builder) -> None:
    """Each outer iteration fills one row, then consumes it."""
    dice = b.dice
    row = b.tensor(1, scratch=True)
    left, right, result = b.operand(2), b.operand(2), b.tensor(2)
    width = b.size()
    with b.loop(b.size()) as i:
        if dice.chance(0.9):
            with b.loop(width) as j:
                b.assign(b.at(row, j), mix(b, [b.at(left, i, j)], row.type))
        if dice.chance(0.5):
            with b.loops([b.size(), width]) as (k, j):
                term = combine("*", b.at(left, i, k), b.at(right, k, j),
                               row.type)
                element = b.at(row, j)
                b.assign(element, combine("+", element, term, row.type))
        with b.loop(width) as j:
            reads = [b.at(row, plus(j, d)) for d in range(dice.pick(1, 1, 2))]
            b.assign(b.at(result, i, j), mix(b, reads, result.type))
