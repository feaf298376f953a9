"""Accesses behind a test of a mask, to memory that need not be there."""

from ..builder import ZERO, Builder
from ..datatypes import F32, F64, I8, I32, I64, U8, U32, U64
from ..tree import (Access, Assign, Binary, Const, Expr, Gate, If, Loop, Select,
                    Statement, plus)
from ..values import combine, constant, convert, data_test, index_test
from .editing import point, some_read, temporary, with_term


def _gate(b: Builder, subscripts: list[Expr]) -> Gate:
    """Configurations close it by the first of `subscripts`."""
    dice = b.dice
    type = dice.pick(b.type, b.type, U8, I8, I32)
    test = dice.pick("!=", ">", *["<"] * 2 * type.signed)
    rank = dice.pick(1, len(subscripts), len(subscripts))
    mask = b.private_tensor(rank, type, gate=test)
    return Gate(test, Access(mask.name, type, tuple(subscripts[:rank])))


def _condition(b: Builder, gate: Gate, statement: Assign) -> Expr:
    if b.dice.chance(0.85):
        return gate
    other = (index_test(b) if b.dice.chance(0.5)
             else data_test(b, some_read(b, statement)))
    return Binary("&&", *b.dice.shuffled([gate, other]))


def whole(b: Builder, statement: Assign | Loop) -> If:
    """Guards a statement of the family, and so the family's own arrays."""
    subscripts = point(b)
    if isinstance(statement, Assign) and b.dice.chance(0.6):
        target = statement.target
        if isinstance(target, Access) and all(
                s in b.iterators for s in target.subscripts):
            subscripts = list(target.subscripts)
    return If(_gate(b, subscripts), (statement,))


def _use(b: Builder, statement: Assign, gate: Gate, cell: Access) -> Assign:
    """Reads, writes or updates `cell` where `gate` holds."""
    dice, type = b.dice, statement.target.type
    condition = _condition(b, gate, statement)
    form = dice.weighted({"select": 3, "branch": 3, "store": 2, "update": 2})
    if form == "select":
        return with_term(b, statement,
                         Select(condition, cell, constant(b, type)))
    if form == "branch":
        value = temporary(b, type)
        b.add(Assign(value, convert(statement.value, type)))
        b.add(If(condition, (Assign(value, combine(
            dice.pick("+", "-", "*"), value, cell, type)),)))
        return Assign(statement.target, value)
    data = some_read(b, statement)
    if form == "update":
        data = combine(dice.pick("+", "min"), cell, data, type)
    b.add(If(condition, (Assign(cell, data),)))
    return statement


def array(b: Builder, statement: Assign) -> Statement:
    dice = b.dice
    if dice.chance(0.35):
        return whole(b, statement)
    subscripts = point(b)
    gate = _gate(b, subscripts)
    places: list[list[Expr]] = [
        subscripts, subscripts, subscripts[:1], subscripts[::-1],
        [plus(s, 1) for s in subscripts], [ZERO]]
    place = dice.choice(places)
    tensor = b.private_tensor(len(place), statement.target.type)
    return _use(b, statement, gate, b.at(tensor, *place))


def row_pointer(b: Builder, statement: Assign) -> Statement:
    dice = b.dice
    row, column = (dice.sample(b.iterators, 2) if len(b.iterators) > 1
                   else [b.iterators[0], Const(dice.randrange(3))])
    gate = _gate(b, [row, column])
    type = statement.target.type
    table = b.private_tensor(2, type, rows=True)
    if dice.chance(0.4):
        # The table is there in any case, but for the neighbour's slot.
        statement = with_term(b, statement, b.at(table, row, column))
        return _use(b, statement, gate,
                    b.at(table, plus(row, dice.pick(1, 1, 2)), column))
    return _use(b, statement, gate,
                b.at(table, plus(row, dice.pick(0, 0, 1)), column))


def counter(b: Builder, statement: Assign) -> Assign:
    """A reduction into one cell, or into one for each row or column."""
    dice = b.dice
    subscripts = b.iterators[-2:] if dice.chance(0.6) else point(b)
    gate = _gate(b, subscripts)
    type = dice.weighted(
        {I64: 5, I32: 4, U32: 2, U64: 2, U8: 1, F32: 1, F64: 1})
    cell = b.at(b.private_tensor(1, type),
                dice.pick(ZERO, ZERO, ZERO, dice.choice(subscripts)))
    op = dice.pick("+", "+", "+", "min", "max",
                   *(() if type.floating else ("^", "|", "&")))
    term = (Const(1, type) if op == "+" and dice.chance(0.7)
            else dice.pick(some_read(b, statement), b.iterators[-1], gate.mask))
    b.add(If(_condition(b, gate, statement),
             (Assign(cell, combine(op, cell, term, type)),)))
    # What is tested is often the very data that the nest works on.
    return with_term(b, statement, gate.mask) if dice.chance(0.4) else statement
