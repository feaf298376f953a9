"""GNU vectors as arguments, invariants, elements and results of a nest."""

from ..builder import Builder
from ..datatypes import VECTORS, Type
from ..tree import Access, Argument, Assign, Binary, Cast, Const, Expr, Lane
from ..values import convert
from .editing import point, some_read, temporary, with_term


def _element(b: Builder, type: Type, subscripts: list[Expr]) -> Access:
    return b.at(b.private_tensor(len(subscripts), type), *subscripts)


def _invariant(b: Builder, type: Type) -> Expr:
    """A vector that is live into the nest, or loaded from one place in it."""
    argument = Argument(b.new_name("v"), type)
    if b.dice.chance(0.4):
        return argument
    stored = Access(b.private_tensor(1, type).name, type, (Const(0),))
    if b.dice.chance(0.15):
        return stored
    value = temporary(b, type)
    b.add_before_nest(Assign(value, b.dice.pick(
        stored, stored, Binary("+", stored, argument))))
    return value


def _term(b: Builder, type: Type, data: Expr) -> Expr:
    assert type.lane
    term: Expr = Binary(b.dice.pick("*", "*", "+"), _invariant(b, type),
                        Cast(type, convert(data, type.lane)))
    while b.dice.chance(0.4):
        other = (_element(b, type, point(b, 1)) if b.dice.chance(0.7)
                 else _invariant(b, type))
        term = Binary(b.dice.pick("*", "*", "-"), term, other)
    return term


def vary(b: Builder, statement: Assign) -> Assign:
    dice, target = b.dice, statement.target
    type = dice.choice([t for t in VECTORS
                        if t.floating == target.type.floating])
    assert type.lane
    term = _term(b, type, some_read(b, statement))
    form = dice.weighted({"update": 4, "store": 2, "result": 3, "lane": 2})
    if form == "lane":
        return with_term(b, statement,
                         Lane(type.lane, term, dice.randrange(type.lanes)))
    if form == "result":
        total = temporary(b, type)
        b.results.append(total)
        if dice.chance(0.5):
            b.add_before_nest(Assign(total, _invariant(b, type)))
        added = Assign(total, Binary("+", total, term) if dice.chance(0.8)
                       else term)
    else:
        subscripts = point(b)
        if isinstance(target, Access) and dice.chance(0.5):
            subscripts = list(target.subscripts[-2:])
        cell = _element(b, type, subscripts)
        added = Assign(cell, Binary("+", cell, term) if form == "update"
                       else term)
    b.add(added)
    return statement
