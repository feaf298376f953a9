"""Places a kernel's arrays in allocations that just hold what it touches."""

from dataclasses import dataclass
from functools import reduce

from .datatypes import Type
from .footprint import footprint_of
from .intervals import Interval, hull, require
from .retyping import may_take_over
from .tree import Array, Config, Const, Layout, Program, Swap, Var, walk

# The limit of runtime/pages.h.
MAX_ARRAYS = 32

# The region of a null pointer.
NULL = -1
# Suits every type, where a region holds more than one.
_ALIGNMENT = 8
_NOTHING = (0, 0)


@dataclass(frozen=True)
class Region:
    """`count` values, or lanes. The ranges are half-open and in bytes."""

    type: Type
    count: int
    touched: Interval
    written: Interval
    gate: str
    open: Interval


@dataclass(frozen=True)
class View:
    """Where an array starts, in bytes; `rows` is -1 without a row table."""

    region: int
    offset: int = 0
    rows: int = -1
    stride: int = 0
    first_row: int = 0


@dataclass(frozen=True)
class Placement:
    regions: list[Region]
    views: list[View]
    retyped: bool


class _Placer:
    def __init__(self, program: Program, config: Config) -> None:
        self._program, self._config = program, config
        self._footprint = footprint_of(program, config)
        self._arrays = {array.name: array for array in program.passed_arrays}
        require(len(self._arrays) <= MAX_ARRAYS, "too many arrays")
        # For each array, the one that owns its region and the bytes after it.
        self._homes = {name: (name, 0) for name in self._arrays}
        self._retyped: set[str] = set()
        for overlap in config.overlaps:
            self._share(self._arrays[overlap.guest], self._arrays[overlap.host],
                        overlap.shift)
        self._check_copies()

    def _share(self, guest: Array, host: Array, shift: int) -> None:
        require(self._program.restrict.isdisjoint((guest.name, host.name)),
                "restrict is broken")
        require(not (guest.gate or host.gate), "a mask overlaps")
        shift *= host.element_bytes
        if guest.type is not host.type:
            require(may_take_over(self._program.body, guest, host),
                    "a value may be read as another type")
            self._retyped.add(host.name)
            shift -= shift % _ALIGNMENT
        self._homes[guest.name] = host.name, shift

    def _check_copies(self) -> None:
        if self._footprint.disjoint and self._config.overlaps:
            require(not any(isinstance(node, Swap)
                            for node in walk(self._program.body)),
                    "memcpy may overlap after a swap")
        for pair in self._footprint.disjoint:
            target, source = (self._homes.get(name, (name,))[0]
                              for name in pair)
            require(target != source, "memcpy may overlap")

    def _rows(self, array: Array) -> tuple[Interval, int]:
        """The half-open range of rows in use, and the elements in each."""
        spans = self._footprint.subscripts.get(array.name)
        first, last = spans[0] if spans else (0, -1)
        require(last < self._config.limits.rows, "too many rows")
        extent = array.extents[0]
        assert isinstance(extent, Var | Const)
        return (first, last + 1), (
            self._config.values[extent.name] if isinstance(extent, Var)
            else int(extent.value))

    def _bytes(self, array: Array, offsets: dict[str, Interval]) -> Interval:
        """The half-open range of `offsets`, from the base of the host."""
        low, high = offsets[array.name]
        if array.layout is Layout.ROWS:
            # Any row may come last, so each needs room for the widest access.
            (_, rows), stride = self._rows(array)
            columns = self._footprint.subscripts[array.name][1]
            low, high = columns[0], (rows - 1) * stride + max(columns[1], 0)
        shift, size = self._homes[array.name][1], array.element_bytes
        return low * size + shift, (high + 1) * size + shift

    def _region(self, host: Array) -> tuple[Region, int]:
        """Also gives the bytes that lie before the base of `host`."""
        arrays = [a for a in self._arrays.values()
                  if self._homes[a.name][0] == host.name]
        touched, written = (
            [self._bytes(a, offsets) for a in arrays if a.name in offsets]
            for offsets in (self._footprint.offsets, self._footprint.written))
        bases = [(self._homes[a.name][1],) * 2 for a in arrays]
        start = min(span[0] for span in touched + bases)
        end = max(span[1] for span in touched + bases)
        if host.name in self._retyped:
            start, end = start - start % _ALIGNMENT, end + -end % _ALIGNMENT
        require(end - start <= self._config.limits.region_bytes,
                "needs too much memory")

        def inside(spans: list[Interval]) -> Interval:
            low, high = reduce(hull, spans) if spans else (start, start)
            return (min(max(low, start), end) - start,
                    min(max(high, start), end) - start)

        opened = (start, end) if host.gate else _NOTHING
        if host.name in self._footprint.open:
            low, high = self._footprint.open[host.name]
            opened = low * host.element_bytes, high * host.element_bytes
        return Region(host.type, (end - start) * 8 // host.type.bits,
                      inside(touched), inside(written), host.gate,
                      inside([opened])), -start

    def _view(self, array: Array, region: int, offset: int) -> View:
        if self._config.protected and array.name not in self._footprint.offsets:
            return View(NULL)
        if array.layout is not Layout.ROWS:
            return View(region, offset)
        (first, rows), stride = self._rows(array)
        stride *= array.element_bytes
        if self._config.reversed_rows and rows:
            offset, stride = offset + (rows - 1) * stride, -stride
        return View(region, offset, rows, stride, first)

    def placement(self) -> Placement:
        regions = {name: self._region(array)
                   for name, array in self._arrays.items()
                   if self._homes[name][0] == name}
        views = []
        for name, array in self._arrays.items():
            host, shift = self._homes[name]
            views.append(self._view(array, list(regions).index(host),
                                    regions[host][1] + shift))
        return Placement([region for region, _ in regions.values()], views,
                         bool(self._retyped))


def place(program: Program, config: Config) -> Placement:
    """Raises Undefined unless calling the kernel on `config` is safe."""
    return _Placer(program, config).placement()
