"""Imperfect nests of arbitrary statements."""

from ..builder import ZERO, Builder
from ..noise import add_statement
from ..tree import Expr, plus


def _loop(b: Builder, depth: int) -> None:
    dice = b.dice
    low: Expr = plus(ZERO, dice.pick(0, 0, 0, 1, 2, -2))
    high = b.size()
    if b.iterators and dice.chance(0.3):
        edge = plus(dice.choice(b.iterators), dice.randint(0, 2))
        low, high = dice.pick((edge, high), (low, edge))
    with b.loop(high, low):
        if depth == 1:
            for _ in range(dice.randint(1, 3)):
                add_statement(b)
            return
        depths = [depth - 1] + [dice.randrange(depth)] * dice.pick(0, 0, 1)
        for inner in dice.shuffled(depths):
            if inner:
                _loop(b, inner)
            else:
                add_statement(b)


def nest(b: Builder) -> None:
    _loop(b, b.dice.weighted({1: 1, 2: 5, 3: 4, 4: 1}))
