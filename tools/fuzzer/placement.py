"""Places a kernel's arrays in allocations that just hold what it touches."""

from dataclasses import dataclass

from .datatypes import Type
from .footprint import Footprint
from .intervals import Interval, hull, require
from .tree import Array, Config, Const, Layout, Program, Swap, Var, walk

# The limits of runtime/driver.c.
MAX_ARRAYS = 32
MAX_BYTES = 4 << 20
MAX_ROWS = 2048


@dataclass(frozen=True)
class Region:
    type: Type
    count: int


@dataclass(frozen=True)
class View:
    """Where an array starts, in values; `rows` is -1 without a row table."""

    region: int
    offset: int
    rows: int = -1
    stride: int = 0


@dataclass(frozen=True)
class Placement:
    regions: list[Region]
    views: list[View]


def _view(array: Array, region: int, offset: int, config: Config,
          footprint: Footprint) -> View:
    if array.layout is not Layout.ROWS:
        return View(region, offset * (array.members or 1))
    spans = footprint.subscripts.get(array.name)
    rows = spans[0][1] + 1 if spans else 0
    require(rows <= MAX_ROWS, "too many rows")
    extent = array.extents[0]
    assert isinstance(extent, Var | Const)
    stride = (config.values[extent.name] if isinstance(extent, Var)
              else int(extent.value))
    if config.reversed_rows and rows:
        return View(region, offset + (rows - 1) * stride, rows, -stride)
    return View(region, offset, rows, stride)


def _reach(array: Array, config: Config, footprint: Footprint) -> Interval:
    """The half-open range of elements that must exist, the base included."""
    low, high = footprint.offsets.get(array.name, (0, -1))
    if array.layout is Layout.ROWS and array.name in footprint.offsets:
        # Any row may come last, so each needs room for the widest access.
        view = _view(array, 0, 0, config, footprint)
        widest = max(footprint.subscripts[array.name][1][1], 0)
        high = (view.rows - 1) * abs(view.stride) + widest
    return min(low, 0), max(high + 1, 0)


def place(program: Program, config: Config) -> Placement:
    """Raises Undefined unless calling the kernel on `config` is safe."""
    footprint = Footprint(program.body, config.values, program.arrays)
    arrays = program.passed_arrays
    require(len(arrays) <= MAX_ARRAYS, "too many arrays")
    homes = {array.name: (array.name, 0) for array in arrays}
    homes.update({o.guest: (o.host, o.shift) for o in config.overlaps})
    require(not (program.restrict and config.overlaps), "restrict is broken")
    if footprint.disjoint and config.overlaps:
        require(not any(isinstance(n, Swap) for n in walk(program.body)),
                "memcpy may overlap after a swap")
    for target, source in footprint.disjoint:
        require(homes.get(target, (target,))[0]
                != homes.get(source, (source,))[0], "memcpy may overlap")

    spans: dict[str, Interval] = {}
    for array in arrays:
        host, shift = homes[array.name]
        low, high = _reach(array, config, footprint)
        spans[host] = hull(spans.get(host, (0, 0)),
                           (low + shift, high + shift))
    hosts = [array for array in arrays if array.name in spans]
    regions = [
        Region(a.type, (spans[a.name][1] - spans[a.name][0])
               * (a.members or 1)) for a in hosts]
    require(all(r.count * r.type.bits <= 8 * MAX_BYTES for r in regions),
            "needs too much memory")
    numbers = {array.name: number for number, array in enumerate(hosts)}
    views = []
    for array in arrays:
        host, shift = homes[array.name]
        views.append(_view(array, numbers[host], shift - spans[host][0],
                           config, footprint))
    return Placement(regions, views)
