"""Unrolls and jams loops, as their authors do by hand.

That may change what the kernel computes, but not which elements it touches.
"""

from collections.abc import Iterator
from dataclasses import replace

from .dice import Dice
from .intervals import require
from .tree import (Assign, Binary, Block, Const, Define, Expr, Loop, Scalar,
                   Statement, plus, substitute, walk)

# For each copy, what stands for the iterator, the scalars and the definitions.
_Names = list[dict[Expr, Expr]]


def _copy(statement: Statement, names: dict[Expr, Expr]) -> Statement:
    for old, new in names.items():
        statement = substitute(statement, old, new)
    return statement


def _jam(dice: Dice, block: Block, copies: _Names) -> Iterator[Statement]:
    for statement in block:
        if isinstance(statement, Define):
            var = statement.var
            for number, names in enumerate(copies):
                names[var] = replace(var, name=f"{var.name}c{number}")
        if (isinstance(statement, Loop) and copies[-1].keys().isdisjoint(
                walk((statement.start, statement.bound)))):
            yield replace(statement, cursors=(),
                          body=tuple(_jam(dice, statement.body, copies)))
            continue
        order = dice.shuffled(copies) if dice.chance(0.1) else copies
        yield from (_copy(statement, names) for names in order)


def _unroll(dice: Dice, loop: Loop) -> Block:
    count = dice.pick(2, 2, 2, 3, 4, 4, 8)
    own = [node.target for node in walk(loop.body)
           if isinstance(node, Assign) and isinstance(node.target, Scalar)
           and dice.chance(0.9)]
    copies: _Names = [
        {loop.var: plus(loop.var, number),
         **{s: replace(s, name=f"{s.name}{loop.var.name}c{number}")
            for s in own if number}} for number in range(count)]
    main = replace(loop, bound=plus(loop.bound, 1 - count), step=count,
                   cursors=(), body=tuple(_jam(dice, loop.body, copies)))
    if dice.chance(0.5):
        return (main,)
    whole = Binary("/", Binary("-", loop.bound, loop.start), Const(count))
    return main, replace(loop, start=Binary(
        "+", loop.start, Binary("*", whole, Const(count))))


def _visit(dice: Dice, block: Block) -> Iterator[Statement]:
    for statement in block:
        if not isinstance(statement, Loop):
            yield statement
            continue
        loop = replace(statement, body=tuple(_visit(dice, statement.body)))
        if (loop.step == 1 and loop.test == "<" and dice.chance(0.35)
                and sum(isinstance(n, Assign) for n in walk(loop)) <= 8):
            yield from _unroll(dice, loop)
        else:
            yield loop


def unrolled(dice: Dice, body: Block) -> Block:
    result = tuple(_visit(dice, body))
    require(result != body, "no loop is unrolled")
    return result
