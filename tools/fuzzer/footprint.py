"""Bounds what one call of a kernel touches, and proves the call defined."""

from functools import lru_cache
from math import inf

from .datatypes import I64, common
from .intervals import Interval, Scope, fits, hull, require, wrap
from .tree import (Access, Array, Assign, Block, Check, Config, Copy, Define,
                   Expr, Fill, If, Layout, Limits, Loop, Program, Swap,
                   flat_index)


def _widen(table: dict[str, Interval], name: str, span: Interval) -> None:
    table[name] = hull(table.get(name, span), span)


def _iterations(loop: Loop, scope: Scope) -> Interval | None:
    """The iterator's values in the body, or None if that never runs."""
    type = loop.var.type
    compared = common(type, loop.bound.type)
    start = scope.converted(loop.start, type)
    bound = scope.converted(loop.bound, compared)
    require(fits(start, compared), "start changes value in the exit test")
    if loop.test == "!=" and start[1] > bound[0]:
        require(not type.signed and loop.bound.type is type
                and not loop.cursors, "loop may miss its end")
        return start[0], bound[1] + type.max
    if loop.test == "while":
        return start[0], bound[1]
    if loop.test == "-->":
        require(bound[0] >= type.min, "loop never ends")
        low, high = bound[0], start[1] - 1
        final = min(low, start[0]) - 1 if type.signed else 0
    elif loop.step > 0:
        low, high = start[0], bound[1] - (loop.test != "<=")
        least, most = scope.value(loop.by) if loop.by else (1, loop.step)
        require(least > 0, "step may not be positive")
        final = high + most if low <= high else low
    else:
        low, high = bound[0] + (loop.test == ">"), start[1]
        final = low + loop.step if low <= high else high
    require(fits((final, final), type) and fits((final, final), compared),
            "iterator overflows")
    return (low, high) if low <= high else None


def _offsets(array: Array, access: Access, scope: Scope,
             extra: int = 0) -> Interval:
    if array.layout is Layout.FLAT:
        low, high = scope.value(flat_index(array, access.subscripts))
        return low, high + extra
    extents = [scope.value(e)[0] for e in array.extents]
    spans = [scope.value(s) for s in access.subscripts]
    spans[-1] = spans[-1][0], spans[-1][1] + extra
    if array.layout is Layout.ROWS:
        rows, columns = spans
        require(rows[0] >= 0, "row is outside the table")
        return columns[0], rows[1] * extents[0] + max(columns[1], 0)
    if array.layout is Layout.LOCAL:
        spans = [(0, 0), *spans]
    low, high = spans[0]
    for span, extent in zip(spans[1:], extents):
        require(0 <= span[0] and span[1] < extent,
                "subscript leaves a declared dimension")
        low, high = low * extent, high * extent + span[1]
    return low, high


class Footprint:
    """Raises Undefined unless `body` is safe for these parameter values.

    Without `arrays`, layouts are taken as still open and `offsets` is empty.
    `written` is the part of `offsets` that is stored to. `open` has for each
    of `gates` the half-open range of offsets where the mask may pass its test.
    `statements` bounds how many statements run.
    """

    def __init__(self, body: Block, values: dict[str, int],
                 arrays: tuple[Array, ...] = (),
                 gates: dict[str, Interval] | None = None,
                 limits: Limits = Limits()) -> None:
        self.subscripts: dict[str, list[Interval]] = {}
        self.offsets: dict[str, Interval] = {}
        self.written: dict[str, Interval] = {}
        self.open: dict[str, Interval] = {}
        self.checked: dict[str, Interval] = {}
        self.disjoint: list[tuple[str, str]] = []
        self.statements = 0
        self._arrays = {array.name: array for array in arrays}
        self._swaps: list[Swap] = []
        self._limits = limits
        variables = {name: (value, value) for name, value in values.items()}
        scope = Scope(variables, self._touch, gates or {})
        for array in arrays:
            least = 1 if array.layout is Layout.NESTED else 0
            require(all(scope.value(e)[0] >= least for e in array.extents),
                    "extent is too small")
        self._block(body, scope, 1)
        for swap in self._swaps:
            self._share(swap.first, swap.second)
            self._share(swap.second, swap.first)

    def _share(self, source: str, target: str) -> None:
        if source in self.subscripts:
            self._record(target, self.subscripts[source])
        for table in self.offsets, self.written:
            if source in table:
                _widen(table, target, table[source])

    def _record(self, name: str, spans: list[Interval]) -> None:
        known = self.subscripts.get(name, spans)
        self.subscripts[name] = list(map(hull, known, spans))

    def _touch(self, access: Access, scope: Scope, extra: int = 0,
               writes: bool = False) -> None:
        """Notes an access to one element and the `extra` after it."""
        require(not any(s.type.floating for s in access.subscripts),
                "subscript is no integer")
        spans = [scope.value(s) for s in access.subscripts]
        spans[-1] = spans[-1][0], spans[-1][1] + extra
        self._record(access.name, spans)
        if array := self._arrays.get(access.name):
            require(not (writes and array.gate), "mask is written")
            offsets = _offsets(array, access, scope, extra)
            _widen(self.offsets, access.name, offsets)
            if writes:
                _widen(self.written, access.name, offsets)
            if access.name in scope.gates:
                self._close(array, access, scope)

    def _close(self, mask: Array, access: Access, scope: Scope) -> None:
        """Takes out of `open` what `access` may read outside its gate."""
        low, high = scope.gates[mask.name]
        start, end = self.open.get(mask.name, (I64.min, I64.max))
        if below := scope.within(access.subscripts[0], -inf, low - 1):
            start = max(start, _offsets(mask, access, below)[1] + 1)
        if above := scope.within(access.subscripts[0], high + 1, inf):
            end = min(end, _offsets(mask, access, above)[0])
        self.open[mask.name] = start, end

    def _touch_run(self, first: Access, count: Expr, scope: Scope,
                   writes: bool) -> None:
        least, most = scope.value(count)
        require(least >= 0, "negative length")
        self._touch(first, scope, max(most - 1, 0), writes)

    def _loop(self, loop: Loop, scope: Scope, runs: int) -> None:
        span = _iterations(loop, scope)
        start = wrap(scope.value(loop.start), loop.var.type)
        for cursor in loop.cursors:
            require(cursor.subscripts[-1] == loop.var and fits(start, I64),
                    "cursor does not follow its loop")
            reach = hull(start, span or start)
            self._touch(cursor, scope.bind(loop.var, reach))
        if span:
            trips = (span[1] - span[0]) // abs(loop.step) + 1
            self._block(loop.body, scope.bind(loop.var, span), runs * trips)

    def _block(self, block: Block, scope: Scope, runs: int) -> None:
        self.statements += runs * max(
            sum(not isinstance(s, Define) for s in block), 1)
        require(self.statements <= self._limits.statements, "runs too long")
        for statement in block:
            match statement:
                case Assign(target, value):
                    if isinstance(target, Access):
                        self._touch(target, scope, writes=True)
                    scope.converted(value, target.type)
                case Define(var, value):
                    scope = scope.bind(var, scope.converted(value, var.type))
                case Loop():
                    self._loop(statement, scope, runs)
                case If(condition, then, otherwise):
                    scope.value(condition)
                    for arm, holds in ((then, True), (otherwise, False)):
                        if arm and (inner := scope.assume(condition, holds)):
                            self._block(arm, inner, runs)
                case Check(index, limit):
                    span = scope.converted(index, I64)
                    _widen(self.checked, limit.name, span)
                case Swap():
                    self._swaps.append(statement)
                case Fill(target, count):
                    self._touch_run(target, count, scope, True)
                case Copy(function, target, source, count):
                    self._touch_run(target, count, scope, True)
                    self._touch_run(source, count, scope, False)
                    if function == "memcpy":
                        self.disjoint.append((target.name, source.name))


@lru_cache(maxsize=256)
def _remembered(body: Block, arrays: tuple[Array, ...],
                values: tuple[tuple[str, int], ...],
                gates: tuple[tuple[str, Interval], ...],
                limits: Limits) -> Footprint:
    return Footprint(body, dict(values), arrays, dict(gates), limits)


def footprint_of(program: Program, config: Config) -> Footprint:
    """Shared by the proof of a call, its variants and its placement."""
    return _remembered(program.body, program.arrays,
                       tuple(config.values.items()),
                       tuple(config.gates.items()), config.limits)
