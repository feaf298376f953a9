"""Chooses for each array a layout that suits the subscripts it meets."""

from .builder import Builder, Role, Tensor
from .datatypes import promoted
from .footprint import Footprint
from .intervals import Interval, hull
from .kinds import Kind
from .tree import Array, Const, Expr, Layout, Var

# Parameter values and what the kernel touches with them.
Sample = tuple[dict[str, int], Footprint]

_MAX_LOCAL = 1024


def subscript_range(footprint: Footprint, name: str, axis: int) -> Interval:
    spans = footprint.subscripts.get(name)
    return spans[axis] if spans else (0, 0)


class Layouts:
    """`leading` maps each new extent parameter to its array and axis."""

    def __init__(self, b: Builder, samples: list[Sample]) -> None:
        self._b = b
        self._samples = samples
        self._style = b.dice.weighted(
            {"flat": 11, "variable": 3, "fixed": 3, "mixed": 2,
             "rows": 10 if Kind.ROWS in b.kinds else 1})
        self.leading: dict[Var, tuple[list[str], int]] = {}
        shapes: dict[str, tuple[Layout, tuple[Expr, ...]]] = {}
        for tensor in b.tensors:
            if tensor.shape not in shapes:
                shapes[tensor.shape] = self._shape(tensor)
        self.arrays = tuple(
            Array(t.name, t.type, *shapes[t.shape], t.members, t.gate)
            for t in b.tensors)

    def _range(self, names: list[str], axis: int,
               samples: list[Sample]) -> Interval:
        result = (0, 0)
        for _, footprint in samples:
            for name in names:
                result = hull(result, subscript_range(footprint, name, axis))
        return result

    def _shape(self, tensor: Tensor) -> tuple[Layout, tuple[Expr, ...]]:
        dice = self._b.dice
        names = [t.name for t in self._b.tensors if t.shape == tensor.shape]
        spans = [self._range(names, axis, self._samples)
                 for axis in range(tensor.rank)]
        natural = all(low >= 0 for low, _ in spans)
        if (tensor.scratch and natural and spans[0][1] < _MAX_LOCAL
                and (Kind.ALLOCATED in self._b.kinds or dice.chance(0.5))):
            return Layout.LOCAL, (Const(spans[0][1] + 1),)
        style = self._style
        if style == "mixed":
            style = dice.pick("flat", "variable", "fixed", "rows")
        if tensor.rows:
            style = "rows"
        elif tensor.gate and style == "rows":
            style = "flat"
        layout = Layout.FLAT
        if natural and tensor.rank > 1 and style in ("variable", "fixed"):
            layout = Layout.NESTED
        if natural and (style, tensor.rank, tensor.members) == ("rows", 2, 0):
            layout = Layout.ROWS
        fixed = style == "fixed" or (style == "flat" and dice.chance(0.05))
        return layout, tuple(
            Const(spans[axis][1] + dice.pick(1, 1, 2, 6)) if fixed
            else self._extent(names, axis) for axis in range(1, tensor.rank))

    def _extent(self, names: list[str], axis: int) -> Var:
        """A size that the loops also use, or a leading dimension."""
        b = self._b
        fitting = [
            param for param, role in b.params.items() if role is Role.SIZE
            and all(self._range(names, axis, [sample])[1]
                    < sample[0][param.name] for sample in self._samples)]
        if fitting and b.dice.chance(0.6):
            return b.dice.choice(fitting)
        var = Var(f"ld{len(self.leading)}", promoted(b.index_type))
        self.leading[var] = names, axis
        return var
