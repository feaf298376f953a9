"""Expressions over data that are defined whatever the data is."""

from collections.abc import Sequence
from functools import reduce

from .builder import ZERO, Builder
from .datatypes import I32, U16, U32, U64, Type
from .kinds import Kind
from .tree import Binary, Call, Cast, Const, Expr, Select, plus


def convert(value: Expr, type: Type) -> Expr:
    if value.type is type:
        return value
    if value.type.floating and not type.floating:
        value = Binary(">", value, Const(0.5, value.type))
    return Cast(type, value)


def combine(op: str, left: Expr, right: Expr, type: Type) -> Expr:
    """`left op right` in `type`, wrapping where C would overflow."""
    left, right = convert(left, type), convert(right, type)
    if op in ("+", "-", "*") and not type.floating:
        if type.bits >= 32 or (type is U16 and op == "*"):
            left = convert(left, U64 if type.bits == 64 else U32)
    return convert(Binary(op, left, right), type)


def constant(b: Builder, type: Type) -> Const:
    """Has few bits, so a folded product of two is the same fused or not,
    unless the kernel is to test just that."""
    if type.floating and Kind.FOLDING in b.kinds:
        return Const(b.dice.pick(0.1, 0.3, 0.7, 0.9, 1 / 3, 0.577, -0.45), type)
    if type.floating:
        return Const(b.dice.pick(0.25, 0.375, 0.5, 0.75, -0.625), type)
    return Const(b.dice.pick(1, 3, 5, 7, 11), type)


def coefficient(b: Builder, type: Type) -> Expr:
    """A constant, or a load that is invariant unless arrays overlap."""
    if b.dice.chance(0.2):
        return b.at(b.tensor(1, type), Const(b.dice.randrange(3)))
    return constant(b, type)


def scaled(b: Builder, value: Expr, type: Type) -> Expr:
    return combine("*", coefficient(b, type), value, type)


def damped(value: Expr, terms: int, type: Type) -> Expr:
    """Keeps a sum of `terms` values that is fed back from overflowing."""
    if not type.floating:
        return value
    factor = Const(2.0 ** -(terms - 1).bit_length(), type)
    return combine("*", value, factor, type)


def total(values: Sequence[Expr], type: Type) -> Expr:
    return reduce(lambda x, y: combine("+", x, y, type), values)


def quotient(left: Expr, right: Expr, type: Type) -> Expr:
    """`left` over a value that depends on `right` and is at least 1."""
    right = convert(right, type)
    divisor = (Binary("+", Call("fabs", type, right), Const(1, type))
               if type.floating else plus(Binary("&", right, Const(3)), 1))
    return convert(Binary("/", convert(left, type), divisor), type)


def unary(b: Builder, value: Expr, type: Type) -> Expr:
    value = convert(value, type)
    kind = b.dice.weighted({"scale": 4, "shift": 3, "clamp": 2, "special": 3})
    if kind == "scale":
        return scaled(b, value, type)
    if kind == "shift":
        return combine("+", value, constant(b, type), type)
    if kind == "clamp":
        return combine(b.dice.pick("min", "max"), value, constant(b, type),
                       type)
    if not type.floating:
        return combine(b.dice.pick("/", "%"), value, Const(13), type)
    function = b.dice.pick("sqrt", "sqrt", "exp", "exp", "fabs")
    return Call(function, type, value)


def mix(b: Builder, operands: Sequence[Expr], type: Type) -> Expr:
    """An expression in which each of `operands` takes part."""
    ops = {"+": 8, "-": 3, "*": 3, "min": 1, "max": 1, "/": 1, "?": 1}
    if not type.floating:
        ops["^"] = 3
    result = convert(operands[0], type)
    for operand in operands[1:]:
        op = b.dice.weighted(ops)
        if op == "/":
            result = quotient(result, operand, type)
        elif op == "?":
            result = convert(Select(data_test(b, result), result,
                                    convert(operand, type)), type)
        else:
            result = combine(op, result, operand, type)
    return unary(b, result, type) if b.dice.chance(0.5) else result


def data_test(b: Builder, value: Expr) -> Expr:
    if not value.type.floating and b.dice.chance(0.5):
        return Binary("!=", Binary("&", value, Const(3)), ZERO)
    return Binary(b.dice.pick("<", ">", ">="), value, constant(b, value.type))


def index_test(b: Builder) -> Expr:
    """A condition on iterators and parameters alone."""
    dice = b.dice
    index = dice.choice(b.iterators)
    if dice.chance(0.25):
        return Binary(dice.pick("==", "!="),
                      Binary("%", index, Const(dice.pick(2, 3, 4))), ZERO)
    if dice.chance(0.3):
        index = Binary(dice.pick("+", "-"), index, dice.choice(b.iterators))
    others = [i for i in b.iterators if i != index]
    other = (plus(dice.choice(others), dice.pick(0, 0, 1, 2))
             if others and dice.chance(0.6)
             else dice.pick(b.size(), Const(dice.randrange(9), I32)))
    return Binary(dice.pick("<", "<=", ">", ">=", "==", "!="), index, other)
