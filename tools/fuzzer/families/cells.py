"""Independent cells, lines and elements, whose bodies are not plain."""

from ..builder import ZERO, Builder
from ..datatypes import I32, I64, U32
from ..tree import (Access, Binary, Break, Const, Expr, Lookup, Scalar, Swap,
                    plus)
from ..values import combine, convert, damped, data_test, mix


def _own(b: Builder, start: Expr) -> Scalar:
    scalar = Scalar(b.new_name("c"), start.type)
    b.assign(scalar, start)
    return scalar


def _step(b: Builder, state: list[Scalar], extra: list[Expr]) -> None:
    target = b.dice.choice(state)
    value = mix(b, [*b.dice.shuffled(state), *extra], target.type)
    b.assign(target, damped(value, 3, target.type))


def until_done(b: Builder) -> None:
    """Each cell iterates until its data say so, with or without a limit."""
    dice = b.dice
    with b.loops([b.size() for _ in range(dice.pick(1, 1, 2))]) as point:
        def cell(written: bool = False) -> Access:
            rank = len(point)
            return b.at(b.tensor(rank) if written else b.operand(rank), *point)

        state = [_own(b, convert(cell(), b.type))
                 for _ in range(dice.pick(1, 2))]
        found = _own(b, Const(-1))
        fuel = Binary("+", convert(cell(), U32), convert(point[-1], U32))
        rounds = (b.rounds(Binary("*", fuel, Const(7654321)))
                  if dice.chance(0.35) else b.loop(b.size()))
        with rounds as round:
            for _ in range(dice.pick(1, 1, 2)):
                extra: list[Expr] = dice.pick(
                    [], [cell()], [b.at(b.operand(1), round)])
                if dice.chance(0.15):
                    with b.loop(b.size()) as k:
                        _step(b, state, [b.at(b.operand(1), k)])
                _step(b, state, extra)
                if dice.chance(0.15):
                    b.assign(cell(True), state[0])
                if dice.chance(0.2):
                    continue
                with b.when(data_test(b, dice.choice(state))):
                    if dice.chance(0.5):
                        b.assign(found, convert(round, I32))
                    if dice.chance(0.15):
                        b.assign(cell(True), state[-1])
                    b.add(Break())
            if dice.chance(0.4):
                _step(b, state, [])
        b.assign(cell(True), mix(b, [*state, found], b.type))


def structures(b: Builder) -> None:
    """Fields of one structure, or of those that a table names."""
    dice = b.dice
    count, length = dice.pick(5, 7, 8, 9, 12), dice.randint(9, 70)
    source = b.tensor(2, plain=True)
    target = source if dice.chance(0.6) else b.tensor(2, plain=True)
    listed = dice.chance(0.35)
    with b.loop(Binary("min", b.size(), Const(length))) as index:
        def place() -> Expr:
            return index if not listed else Lookup(
                tuple(dice.randrange(length) for _ in range(length)), I32,
                index)

        def update() -> None:
            at = place()
            values = [_own(b, b.at(source, at, Const(field)))
                      for field in range(count) if dice.chance(0.9)]
            shared = _own(b, mix(b, [b.at(source, at, ZERO), *values, *values],
                                 target.type))
            at = place()
            for field in range(count if dice.chance(0.7) else count // 2):
                cell = b.at(target, at, Const(field))
                if dice.chance(0.9):
                    b.assign(cell, damped(mix(b, [cell, shared], cell.type), 4,
                                          cell.type))
            if dice.chance(0.3):
                with b.loop(Const(count), Const(count // 2)) as each:
                    cell = b.at(target, at, each)
                    b.assign(cell, combine("+", cell, shared, cell.type))

        if dice.chance(0.5):
            return update()
        flag = dice.pick(b.at(b.operand(1), index),
                         b.at(source, index, Const(dice.randrange(count))))
        with b.when(data_test(b, flag)):
            update()


def windows(b: Builder) -> None:
    """Sums over windows that a running position or the data place."""
    dice = b.dice
    phase = Scalar(b.new_name("c"), U32)
    b.results.append(phase)
    with b.loop(b.size()) as index:
        origin = (convert(b.at(b.operand(1), index), U32) if dice.chance(0.2)
                  else phase)
        start = b.define(Binary("&", origin, Const(dice.pick(7, 31))),
                         dice.pick(I32, I64))
        total = _own(b, Const(0, b.type))
        with b.loop(b.size()) as k:
            weight = dice.pick(b.at(b.operand(2), start, k),
                               b.at(b.operand(1), k))
            term = combine("*", weight,
                           b.at(b.operand(1), Binary("+", start, k)), b.type)
            b.assign(total, combine("+", total, term, b.type))
        b.assign(b.at(b.tensor(1), index), total)
        b.assign(phase, plus(Binary("*", phase, Const(5)), 3))
        if dice.chance(0.3):
            with b.rounds(phase):
                b.assign(phase, plus(phase, 7))


def table(b: Builder) -> None:
    """Dynamic programming in a whole table, in two rows, or in one."""
    dice = b.dice
    form = dice.pick("whole", "parity", "swap", "rolling", "rolling")
    cells = b.tensor(2 if form in ("whole", "parity") else 1, plain=True)
    other = b.twin(cells) if form == "swap" else cells
    with b.loop(b.size(), Const(1)) as i:
        def at(up: int, column: Expr) -> Access:
            row = plus(i, -up)
            rows: dict[str, list[Expr]] = {
                "whole": [row], "parity": [Binary("&", row, Const(1))]}
            return b.at(other if up else cells, *rows.get(form, []), column)

        corner = _own(b, at(1, ZERO))
        if dice.chance(0.7):
            b.assign(at(0, ZERO), convert(i, cells.type))
        with b.loop(b.size(), Const(1)) as j:
            reads: list[Expr] = [
                at(0, plus(j, -dice.pick(1, 1, 1, 2))), at(1, j),
                corner if form == "rolling" else at(1, plus(j, -1)),
                *dice.sample([b.at(b.operand(1), i), b.at(b.operand(1), j),
                              b.at(b.operand(2), i, j), at(1, plus(j, 1))],
                             dice.pick(1, 2))]
            value = _own(b, damped(mix(b, dice.shuffled(reads), cells.type), 4,
                                   cells.type))
            b.assign(corner, at(1, j))
            b.assign(at(0, j), value)
        if dice.chance(0.3):
            b.assign(b.at(b.tensor(1), i), at(0, Const(dice.pick(0, 1, 9))))
        if form == "swap":
            b.add(Swap(cells.name, other.name))


def columns(b: Builder) -> None:
    """Each column is swept down into a scratch array, and up from it."""
    dice = b.dice
    scratch, grid = b.tensor(1, scratch=True), b.tensor(2)
    height = b.size()
    with b.loop(b.size()) as i:
        def at(level: Expr) -> Access:
            return b.at(grid, *(level, i)[::order])

        order = dice.pick(1, 1, -1)
        if dice.chance(0.9):
            b.assign(b.at(scratch, ZERO), at(ZERO))
        with b.loop(height, Const(1)) as k:
            value = mix(b, [b.at(scratch, plus(k, -1)), at(k)], scratch.type)
            b.assign(b.at(scratch, k), damped(value, 2, scratch.type))
        with b.loop(height if dice.chance(0.7) else b.size(), Const(1)) as k:
            value = mix(b, [at(plus(k, -1)), b.at(scratch, k)], grid.type)
            b.assign(at(k), damped(value, 2, grid.type))
