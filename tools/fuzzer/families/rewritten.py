"""Nests whose loops or guards the plugin changes before it schedules them."""

from contextlib import ExitStack

from ..builder import ZERO, Builder
from ..tree import Access, Binary, Const, Expr, Scalar, plus
from ..values import combine, constant, damped, data_test, mix


def _keep_best(b: Builder, best: Access | Scalar, value: Expr) -> None:
    least = b.dice.chance(0.5)
    if b.dice.chance(0.5):
        b.assign(best, combine("min" if least else "max", best, value,
                               best.type))
        return
    with b.when(Binary(b.dice.pick("<", "<=") if least else ">", value, best)):
        b.assign(best, value)


def blocked(b: Builder) -> None:
    """Tiled by hand. With neighbours as operands, the tiles order them."""
    axes = b.dice.pick("ij", "ijk", "ijk")
    result = b.tensor(2)
    type = result.type
    ends: dict[str, tuple[Expr, Expr]] = {a: (b.size(), ZERO) for a in axes}
    with ExitStack() as stack:
        for axis in b.dice.shuffled(list(axes))[:b.dice.randint(1, 3)]:
            ends[axis] = stack.enter_context(b.tiles(ends[axis][0]))
        order = b.dice.shuffled(list(axes))
        sums = order[-1] == "k" and b.dice.chance(0.5)
        at = {axis: stack.enter_context(b.loop(*ends[axis]))
              for axis in order[:len(order) - sums]}
        i, j = at["i"], at["j"]
        cell = b.at(result, i, j)
        if "k" not in axes:
            other = (b.at(b.operand(2), j, i) if b.dice.chance(0.5) else
                     b.at(result, plus(i, b.dice.pick(-1, 1)),
                          plus(j, b.dice.pick(-1, 0, 1))))
            b.assign(cell, damped(mix(b, [cell, other], type), 2, type))
            return
        target: Access | Scalar = b.scalar(type) if sums else cell
        with ExitStack() as inner:
            if sums:
                b.assign(target, b.dice.pick(cell, constant(b, type)))
                at["k"] = inner.enter_context(b.loop(*ends["k"]))
            term = combine("*", b.at(b.tensor(2), i, at["k"]),
                           b.at(b.tensor(2), at["k"], j), type)
            b.assign(target, combine("+", target, term, type))
        if sums:
            b.assign(cell, combine("+", cell, target, type))


def diagonals(b: Builder) -> None:
    """A recurrence on intervals, by rising length."""
    table, n = b.tensor(2), b.size()
    type = table.type
    with b.loop(n, Const(1)) as length, b.loop(Binary("-", n, length)) as i:
        j = Binary("+", i, length)
        cell = b.at(table, i, j)
        best: Access | Scalar = b.scalar(type) if b.dice.chance(0.4) else cell
        if best is not cell or b.dice.chance(0.7):
            # A longer interval comes later by diagonals, earlier by rows.
            b.assign(best, b.dice.pick(
                constant(b, type), constant(b, type),
                b.at(table, plus(i, 1), plus(j, b.dice.pick(-1, 1, 2)))))
        with b.loop(j, i) as k:
            parts = combine("+", b.at(table, i, k),
                            b.at(table, plus(k, 1), j), type)
            _keep_best(b, best, damped(parts, 2, type))
        if best is not cell or b.dice.chance(0.5):
            b.assign(cell, combine("+", best, b.at(b.tensor(1), j), type))


def scatter(b: Builder) -> None:
    """A convolution that adds each input to its neighbours."""
    rank = b.dice.pick(1, 1, 2)
    sizes = [b.size() for _ in range(rank)]
    taps = [b.dice.pick(Const(21), b.size(), b.size()) for _ in range(rank)]
    image, weights, result = b.operand(rank), b.operand(rank), b.tensor(rank)
    with b.loops(sizes) as outer, b.loops(taps) as inner:
        cell = b.at(result, *(Binary(b.dice.pick("+", "+", "-"), i, k)
                              for i, k in zip(outer, inner)))
        term = combine("*", b.at(image, *outer), b.at(weights, *inner),
                       result.type)
        b.assign(cell, combine("+", cell, damped(term, 512, result.type),
                               result.type))


def skipping_closure(b: Builder) -> None:
    """Floyd-Warshall that passes over missing edges."""
    table, n = b.tensor(2), b.size()
    with b.loops([n, n]) as (k, i), ExitStack() as stack:
        first = b.at(table, i, k)
        early = b.dice.chance(0.5)
        if early:
            stack.enter_context(b.when(data_test(b, first)))
        j = stack.enter_context(b.loop(n))
        second = b.at(table, k, j)
        for edge in (second,) if early else (first, second):
            stack.enter_context(b.when(data_test(b, edge)))
        _keep_best(b, b.at(table, i, j),
                   damped(combine("+", first, second, table.type), 2,
                          table.type))
