"""Multiply-adds whose factors are constants once a loop is peeled or unrolled.

LLVM rounds a product of two constants, where the processor would fuse it.
"""

from ..builder import ZERO, Builder
from ..datatypes import I32, U32, Type
from ..tree import (Assign, Binary, Cast, Const, Expr, Lookup, Loop, Select,
                    Var, plus)
from ..values import combine, constant, convert, index_test
from .editing import some_read, temporary, with_changed_operand, with_term


def _table(b: Builder, size: int, index: Expr, type: Type) -> Lookup:
    values = tuple(round(b.dice.uniform(-1, 1), 3) for _ in range(size))
    return Lookup(values, type, index)


def _factor(b: Builder, type: Type) -> Expr:
    """A value that is a constant if the iterators are."""
    dice = b.dice
    index = dice.pick(b.iterators[-1], *b.iterators)
    form = dice.weighted({"iterator": 5, "sum": 2, "table": 3, "select": 2,
                          "first": 2, "reciprocal": 1})
    if form == "iterator":
        return Cast(type, plus(index, dice.pick(0, 0, 1, 3)))
    if form == "sum":
        return Cast(type, Binary(dice.pick("+", "-", "*"), Cast(I32, index),
                                 Cast(I32, dice.choice(b.iterators))))
    if form == "table":
        size = dice.pick(2, 3, 4, 5, 8)
        unsigned = Cast(U32, index)
        return _table(b, size, dice.pick(
            Binary("%", unsigned, Const(size)),
            Binary("min", unsigned, Const(size - 1))), type)
    if form == "reciprocal":
        return Binary("/", Const(1, type), Cast(type, plus(index, 3)))
    condition = (index_test(b) if form == "select" else
                 Binary(dice.pick("==", "<=", ">"), index,
                        Const(dice.randrange(3))))
    return Select(condition, constant(b, type), constant(b, type))


def _product(b: Builder, type: Type) -> Expr:
    other = _factor(b, type) if b.dice.chance(0.25) else constant(b, type)
    return Binary("*", *b.dice.shuffled([_factor(b, type), other]))


def _carried(b: Builder, statement: Assign) -> Assign:
    """A filter whose state is a constant in the first iteration."""
    type = statement.target.type
    state = temporary(b, type)
    b.add_before(Assign(state, constant(b, type)), b.dice.pick(1, 1, 1, 2, 9))
    decayed = Binary("*", state, constant(b, type))
    if b.dice.chance(0.3):
        # Geometric, and so a constant in every iteration.
        b.add(Assign(state, b.dice.pick(
            decayed, Binary("+", decayed, constant(b, type)))))
        return with_term(b, statement, Binary("*", state, constant(b, type)))
    b.add(Assign(state, Binary("+", decayed, some_read(b, statement))))
    return with_changed_operand(
        b, statement,
        lambda old: state if b.dice.chance(0.5) else Binary("+", old, state))


def _inner_loop(b: Builder, statement: Assign) -> Assign:
    """A sum over a constant number of taps, some too many to unroll early."""
    dice, type = b.dice, statement.target.type
    trips = dice.pick(2, 3, 4, 5, 7, 9, 16, 24, 40, 70)
    tap, total = Var(b.new_name("k"), I32), temporary(b, type)
    weight = dice.pick(_table(b, trips, tap, type), Cast(type, tap))
    other = dice.pick(constant(b, type), _table(b, trips, tap, type),
                      _factor(b, type), some_read(b, statement))
    step = Binary("+", total, Binary("*", weight, other))
    if dice.chance(0.3):
        step = Binary("+", Binary("*", total, constant(b, type)),
                      dice.pick(weight, other))
    b.add(Assign(total, dice.pick(constant(b, type), some_read(b, statement))))
    b.add(Loop(tap, ZERO, "<", Const(trips), 1, (Assign(total, step),)))
    return with_term(b, statement, total)


def vary(b: Builder, statement: Assign) -> Assign:
    type = statement.target.type
    form = b.dice.weighted({"term": 5, "operand": 2, "carried": 3, "loop": 2})
    if form == "carried":
        return _carried(b, statement)
    if form == "loop":
        return _inner_loop(b, statement)
    if form == "term":
        return with_term(b, statement, _product(b, type))
    return with_changed_operand(b, statement, lambda old: combine(
        "+", convert(old, type), _product(b, type), type))
