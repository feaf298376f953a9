"""Operations that raise an exception on zeros, or where their guard fails.

So an idle lane or a speculated operation traps, where the source does not.
"""

from ..builder import Builder
from ..datatypes import F32
from ..tree import Assign, Binary, Call, Const, Expr, If, Select
from .editing import some_read, temporary, with_changed_operand, with_term


def _unguarded(b: Builder, x: Expr, y: Expr) -> Expr:
    """Is quiet on positive data."""
    type = x.type
    difference, total = Binary("-", x, y), Binary("+", x, y)
    return b.dice.pick(
        Binary("/", x, y), Binary("/", x, total),
        Binary("/", Binary("*", difference, difference), total),
        Binary("/", Const(1, type), y),
        Binary("/", x, Call("sqrt", type, y)),
        Call("sqrt", type, Binary("-", total, Const(0.5, type))),
        Binary("*", x, Call("log", type, total)))


def _guarded(b: Builder, x: Expr, y: Expr) -> tuple[Expr, Expr]:
    """A condition, and a value that is quiet only if that holds."""
    type = x.type
    zero, one = Const(0, type), Const(1, type)
    excess = Binary("-", y, one)
    largest = Const(3e38 if type is F32 else 1.7e308, type)
    positive = Binary("max", excess, zero)
    return b.dice.pick(
        (Binary("!=", y, zero), Binary("/", x, y)),
        (Binary("!=", x, y), Binary("/", one, Binary("-", x, y))),
        (Binary(">", positive, zero), Binary("/", x, positive)),
        (Binary(">=", y, zero), Call("sqrt", type, y)),
        (Binary(">", y, one), Call("sqrt", type, excess)),
        (Binary(">", y, one), Call("log", type, excess)),
        (Binary("<", Call("fabs", type, y), one),
         Binary("/", Binary("*", y, largest), largest)))


def vary(b: Builder, statement: Assign) -> Assign:
    dice, type = b.dice, statement.target.type
    x, y = some_read(b, statement), some_read(b, statement)
    if dice.chance(0.25):
        return with_changed_operand(b, statement,
                                    lambda old: _unguarded(b, old, y))
    if dice.chance(0.5):
        return with_term(b, statement, _unguarded(b, x, y))
    condition, value = _guarded(b, x, y)
    otherwise = dice.pick(Const(0, type), x)
    if dice.chance(0.5):
        return with_term(b, statement, Select(condition, value, otherwise))
    term = temporary(b, type)
    b.add(Assign(term, otherwise))
    b.add(If(condition, (Assign(term, value),)))
    return with_term(b, statement, term)
