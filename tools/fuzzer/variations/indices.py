"""Deep index expressions, whose exact model may take unbounded time."""

from dataclasses import replace

from ..builder import ZERO, Builder, Role
from ..datatypes import I32, I64, U32, U64
from ..tree import (Assign, Binary, Const, Expr, If, Select, Statement, Var,
                    plus, substitute)
from ..values import combine
from .editing import reads, some_read, with_term


def _start(b: Builder) -> Var:
    dice = b.dice
    value = b.iterators[-1]
    if len(b.iterators) > 1 and dice.chance(0.75):
        outer = dice.choice(b.iterators[:-1])
        value = Binary("+", dice.pick(
            outer, outer, Binary("*", outer, Const(dice.pick(3, 8, 100)))),
            value)
    if dice.chance(0.2):
        value = Binary("+", value, b.param(Role.OFFSET))
    return b.define(value, dice.weighted({I32: 5, U32: 2, I64: 2, U64: 1}))


def _digits(b: Builder, rest: Var) -> Expr:
    """The sum of the digits, their alternating sum, or their reversal."""
    dice, type = b.dice, rest.type
    radix = Const(dice.pick(2, 3, 4, 7, 10, 10, 16))
    form = dice.pick("sum", "sum", "reverse", *["alternate"] * type.signed)
    shifts = radix.value in (2, 4, 16) and dice.chance(0.5)
    result: Expr = ZERO
    for _ in range(dice.randint(2, 4 if form == "reverse" else 12)):
        digit = (Binary("&", rest, plus(radix, -1)) if shifts
                 else Binary("%", rest, radix))
        if form == "reverse":
            result = Binary("*", result, radix)
        result = b.define(Binary("-" if form == "alternate" else "+", digit,
                                 result), type)
        rest = b.define(
            Binary(">>", rest, Const(int(radix.value).bit_length() - 1))
            if shifts else Binary("/", rest, radix), type)
    return result


def _link(b: Builder, x: Expr, y: Expr) -> Expr:
    """One more operation on `x`; `y` is an earlier value."""
    dice = b.dice
    small, large = Const(dice.randint(2, 7)), Const(dice.randint(9, 130))
    bits = Const(dice.randint(1, 3))
    return dice.pick(
        Binary("+", Binary("/", x, small), y),
        Binary("+", Binary("/", x, small), Binary("%", x, small)),
        Binary("%", Binary("+", Binary("*", x, small), y), large),
        Binary("%", plus(x, dice.randint(1, 9)), large),
        Binary("*", Binary("/", x, small), small),
        Binary("min", x, dice.pick(large, plus(y, 2))),
        Binary("max", x, dice.pick(small, Binary("/", y, small))),
        Select(Binary("<", x, large), plus(x, 3), Binary("-", x, large)),
        Select(Binary("==", Binary("%", x, small), ZERO),
               Binary("/", x, small), plus(y, 1)),
        Binary("+", Binary(">>", x, bits), y),
        Binary("+", Binary("<<", Binary("&", x, Const(15)), bits),
               Binary(">>", y, bits)),
        Binary("^", x, Binary(">>", x, bits)))


def _chain(b: Builder, start: Var) -> Expr:
    values: list[Expr] = [start]
    for _ in range(b.dice.pick(2, 3, 4, 6, 8, 12, 16)):
        other = b.dice.pick(b.dice.choice(values), b.dice.choice(b.iterators))
        values.append(b.define(_link(b, values[-1], other), start.type))
    return values[-1]


def vary(b: Builder, statement: Assign) -> Statement:
    dice, type = b.dice, statement.target.type
    index = dice.pick(_digits, _chain, _chain)(b, _start(b))
    form = dice.weighted({"table": 4, "subscript": 3, "store": 2, "test": 2})
    if form == "test":
        return If(Binary(dice.pick("<", "!=", ">="), index,
                         dice.pick(Const(5), b.iterators[-1])), (statement,))
    if form == "subscript" and reads(statement):
        read = dice.choice(reads(statement))
        subscripts = list(read.subscripts)
        subscripts[dice.randrange(len(subscripts))] = index
        return Assign(statement.target, substitute(
            statement.value, read, replace(read, subscripts=tuple(subscripts))))
    cell = b.at(b.private_tensor(1, type), index)
    if form == "store":
        b.add(Assign(cell, combine("+", cell, some_read(b, statement), type)))
        return statement
    return with_term(b, statement, cell)
