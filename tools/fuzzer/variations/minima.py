"""fmin and fmax, whose choice between the two zeros shows in the result."""

from ..builder import Builder
from ..tree import Assign, Binary, Const, Expr, walk
from ..values import convert
from .editing import point, some_read, temporary, with_changed_operand


def _extremum(b: Builder, left: Expr, right: Expr) -> Expr:
    return Binary(b.dice.pick("fmin", "fmax"), *b.dice.shuffled([left, right]))


def _reduction(b: Builder, statement: Assign) -> None:
    """Adds the extremum of some data, in a scalar or along an array."""
    type = statement.target.type
    data = some_read(b, statement)
    subscripts = point(b, 1)
    cell = b.at(b.tensor(1, type), *subscripts)
    if b.dice.chance(0.5):
        b.add(Assign(cell, _extremum(b, cell, data)))
        return
    best = temporary(b, type)
    b.add_before(Assign(best, Const(b.dice.pick(0.0, -0.0, 9.0, -9.0), type)),
                 b.dice.pick(1, 1, 2))
    b.add(Assign(best, _extremum(b, best, data)))
    if b.dice.chance(0.7):
        b.add(Assign(cell, best))
    else:
        b.results.append(best)


def vary(b: Builder, statement: Assign) -> Assign:
    dice, target, value = b.dice, statement.target, statement.value
    type = target.type
    # An update keeps its shape, so that it stays a reduction or a contraction.
    if isinstance(value, Binary) and value.type is type and dice.chance(
            0.9 if target in walk(value) else 0.4):
        return Assign(target, _extremum(b, convert(value.left, type),
                                        convert(value.right, type)))
    if dice.chance(0.35):
        _reduction(b, statement)
        return statement
    other = (some_read(b, statement) if dice.chance(0.65)
             else Const(dice.pick(0.0, -0.0), type))
    return with_changed_operand(b, statement,
                                lambda old: _extremum(b, old, other))
