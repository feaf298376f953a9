"""Stencils: stepped in time, and recurrences over a grid."""

from ..builder import ZERO, Builder, Role, Tensor
from ..tree import Binary, Const, Expr, Select, Swap, plus
from ..values import damped, mix, scaled, total


def _neighbour(edge: str, index: Expr, offset: int, size: Expr) -> Expr:
    moved = plus(index, offset)
    if offset == 0 or edge == "interior":
        return moved
    if edge == "periodic":
        return Binary("%", moved if offset > 0
                      else plus(Binary("+", index, size), offset), size)
    last = plus(size, -1)
    if offset > 0 and edge == "clamp":
        return Binary("min", moved, last)
    if offset > 0:
        return Select(Binary("<", moved, size), moved, ZERO)
    return Select(Binary(">=", index, Const(-offset)), moved,
                  ZERO if edge == "clamp" else last)


class _Stencil:
    def __init__(self, b: Builder, rank: int) -> None:
        self.b = b
        self.sizes = [b.size() for _ in range(rank)]
        self.radius = b.dice.pick(1, 1, 1, 2)
        self.edge = b.dice.weighted(
            {"interior": 16, "clamp": 2, "periodic": 1, "select": 1})

    def _taps(self) -> list[tuple[int, ...]]:
        dice, rank = self.b.dice, len(self.sizes)
        if dice.chance(0.5):
            return [(0,) * rank] + [
                tuple(side * self.radius * (d == axis) for d in range(rank))
                for axis in range(rank) for side in (-1, 1)]
        return [tuple(dice.randint(-self.radius, self.radius)
                      for _ in range(rank))
                for _ in range(dice.randint(2, 4))]

    def sweep(self, target: Tensor, source: Tensor, *, copy: bool = False,
              time: Expr | None = None) -> None:
        """With `time`, the first subscript of both arrays is the step."""
        b, type = self.b, target.type
        margin = self.radius if self.edge == "interior" else 0
        now, later = ([], []) if time is None else ([time], [plus(time, 1)])
        with b.loops([plus(size, -margin) for size in self.sizes],
                     Const(margin)) as point:
            if copy:
                b.assign(b.at(target, *point), b.at(source, *point))
                return
            reads: list[Expr] = [
                b.at(source, *now, *(
                    _neighbour(self.edge, *axis)
                    for axis in zip(point, tap, self.sizes)))
                for tap in self._taps()]
            if b.dice.chance(0.3):
                reads[0] = scaled(b, reads[0], type)
            if b.dice.chance(0.15):
                reads.append(b.at(b.operand(len(point)), *point))
            b.assign(b.at(target, *later, *point),
                     damped(total(reads, type), len(reads), type))


def time_stepped(b: Builder) -> None:
    rank = b.dice.weighted({1: 8, 2: 11, 3: 1})
    stencil = _Stencil(b, rank)
    kind = b.dice.weighted({"in place": 7, "two sweeps": 5, "copy back": 3,
                            "swap": 3, "history": 2})
    grid = b.tensor(rank + (kind == "history"))
    with b.loop(b.param(Role.STEPS)) as time:
        if kind == "in place":
            stencil.sweep(grid, grid)
        elif kind == "history":
            stencil.sweep(grid, grid, time=time)
        else:
            other = b.twin(grid)
            stencil.sweep(other, grid)
            if kind == "swap":
                b.add(Swap(grid.name, other.name))
            else:
                stencil.sweep(grid, other, copy=kind == "copy back")


def wavefront(b: Builder) -> None:
    """Dynamic programming: each cell depends on some that precede it."""
    table = b.tensor(2)
    with b.loops([b.size(), b.size()], Const(1)) as (i, j):
        taps = b.dice.sample([(-1, -1), (-1, 0), (-1, 1), (0, -1)], 3)
        reads: list[Expr] = [b.at(table, plus(i, di), plus(j, dj))
                             for di, dj in taps]
        reads.append(b.at(b.operand(1), b.dice.pick(i, j)))
        b.assign(b.at(table, i, j),
                 damped(mix(b, reads, table.type), 4, table.type))
