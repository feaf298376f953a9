"""Innermost loops that LLVM cannot vectorize as a whole."""

from ..builder import Builder
from ..datatypes import promoted
from ..tree import Access, Binary, Const, Expr, Scalar, Select, plus
from ..values import combine, constant, convert, data_test, mix


def _term(b: Builder, point: list[Expr]) -> Expr:
    reads: list[Expr] = [
        b.at(b.operand(len(point)), *point[:-1],
             plus(point[-1], b.dice.pick(0, 0, 1, 2)))
        for _ in range(b.dice.pick(1, 2, 4, 6))]
    value = mix(b, reads, b.type)
    if b.dice.chance(0.4):
        b.assign(b.at(b.tensor(len(point)), *point), value)
    return value


def _keep(b: Builder, best: Access | Scalar, where: Scalar, value: Expr,
          position: Expr) -> None:
    dice = b.dice
    test = Binary(dice.pick("<", "<=", ">", ">="), value, best)
    style = dice.pick("choose", "keep", "branch", "both")
    if style == "choose":
        b.assign(best, convert(Select(test, value, best), best.type))
    elif style == "keep":
        b.assign(best, convert(Select(test, best, value), best.type))
    else:
        with b.when(test):
            b.assign(best, value)
            if style == "both":
                b.assign(where, position)


def ordered(b: Builder) -> None:
    """Sums and records over a whole nest, or over a single loop."""
    dice = b.dice
    where = b.scalar(promoted(b.index_type))
    cells: list[Access | Scalar] = [
        b.at(b.tensor(1), Const(0)) if dice.chance(0.2) else b.scalar()
        for _ in range(dice.pick(1, 1, 2))]
    b.results += [where, *(cell for cell in cells if isinstance(cell, Scalar))]
    with b.loops([b.size() for _ in range(dice.pick(1, 2, 2, 3))]) as point:
        value = _term(b, point)
        for cell in cells:
            if dice.chance(0.5):
                _keep(b, cell, where, value, point[-1])
                continue
            added = combine("+", cell, value, cell.type)
            if dice.chance(0.7):
                b.assign(cell, added)
                continue
            with b.when(data_test(b, b.at(b.operand(len(point)), *point))):
                b.assign(cell, added)


def neighbours(b: Builder) -> None:
    """A condition on data picks the cells that are read."""
    dice = b.dice
    target, wind = b.tensor(2), b.operand(2)
    with b.loops([b.size(), b.size()], Const(2)) as point:
        test = data_test(b, b.at(wind, *point))
        reads: list[Expr] = [constant(b, b.type)]
        for _ in range(dice.randint(1, 3)):
            at, axis = list(point), dice.randrange(2)
            at[axis] = Select(test, *(plus(at[axis], step) for step
                                      in dice.sample([-2, -1, 0, 1, 2], 2)))
            reads.append(b.at(target if dice.chance(0.1) else b.operand(2),
                              *at))
        b.assign(b.at(target, *point), mix(b, reads, target.type))
