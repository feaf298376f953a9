"""Spells rectangular nests as one loop that takes its counter apart.

The iterations and their order stay, so this comes after all checks of a
program. The counter may come in chunks, as an OpenMP thread gets it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from .datatypes import I32, I64, U32, U64
from .dice import Dice
from .tree import (Binary, Block, Cast, Const, Define, Expr, If, Loop, Program,
                   Select, Statement, Var, reads_data, walk)

_ZERO = Const(0)


def rectangle(outer: Statement) -> list[Loop]:
    """The perfectly nested plain loops that begin with `outer`."""
    loops: list[Loop] = []
    while (isinstance(outer, Loop) and not outer.cursors
           and (outer.test, outer.step) == ("<", 1)
           and not reads_data(ends := (outer.start, outer.bound))
           and {loop.var for loop in loops}.isdisjoint(walk(ends))):
        loops.append(outer)
        if len(outer.body) != 1:
            break
        outer = outer.body[0]
    return loops


def _product(factors: Sequence[Expr]) -> Expr:
    return reduce(lambda a, b: Binary("*", a, b), factors)


def _digits(dice: Dice, counter: Expr, counts: Sequence[Expr]) -> list[Expr]:
    """As clang finds them, as flang does, or as a person might."""
    style = dice.pick("subtract", "peel", "each")
    digits: list[Expr] = []
    if style == "peel":
        for count in reversed(counts[1:]):
            digits.insert(0, Binary("%", counter, count))
            counter = Binary("/", counter, count)
        return [counter, *digits]
    for level in range(1, len(counts)):
        stride = _product(counts[level:])
        digit: Expr = Binary("/", counter, stride)
        if style == "subtract":
            counter = Binary("-", counter, Binary("*", digit, stride))
        elif level > 1:
            digit = Binary("%", digit, counts[level - 1])
        digits.append(digit)
    return [*digits, counter if style == "subtract"
            else Binary("%", counter, counts[-1])]


def _flat(dice: Dice, loops: list[Loop], name: str) -> Iterator[Statement]:
    type = dice.pick(I32, I32, I64, U32, U64)
    counter = Var(name, type)
    firsts = [Cast(loop.var.type, loop.start) for loop in loops]
    counts = [Var(f"{name}n{level}", type) for level in range(len(loops))]
    for loop, first, count in zip(loops, firsts, counts):
        length = Binary("-", Cast(I64, loop.bound), Cast(I64, first))
        yield Define(count, Select(Binary("<", first, loop.bound),
                                   Cast(type, length), _ZERO))
    body = (*(Define(loop.var, Cast(loop.var.type, Binary(
        "+", Cast(I64, first), Cast(I64, digit))))
        for loop, first, digit
        in zip(loops, firsts, _digits(dice, counter, counts))),
        *_block(dice, loops[-1].body, name))
    total = _product(counts)
    flat = Loop(counter, _ZERO, "<", total, 1, body)
    if dice.chance(0.6):
        low, size = Var(f"{name}low", type), dice.pick(7, 19, 50, 333, 1000)
        end = Binary("min", Binary("+", low, Const(size)), total)
        flat = Loop(low, _ZERO, "<", total, size,
                    (replace(flat, start=low, bound=end),))
    # The product of the others may overflow if one loop is empty.
    yield If(reduce(lambda a, b: Binary("&&", a, b),
                    [Binary(">", count, _ZERO) for count in counts]), (flat,))


def _block(dice: Dice, block: Block, prefix: str) -> Block:
    result: list[Statement] = []
    for number, statement in enumerate(block):
        loops, name = rectangle(statement), f"{prefix}_{number}"
        if len(loops) > 1 and dice.chance(0.9):
            result += _flat(dice, loops[:dice.randint(2, len(loops))], name)
        elif isinstance(statement, Loop) and not statement.cursors:
            result.append(replace(statement,
                                  body=_block(dice, statement.body, name)))
        else:
            result.append(statement)
    return tuple(result)


def flattened(program: Program) -> Program:
    dice = Dice(f"flat {program.seed}")
    return replace(program, body=_block(dice, program.body, "flat"))
