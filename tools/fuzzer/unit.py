"""Assembles kernels and their configurations into a translation unit."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from .datatypes import I64
from .emit import kernel_source
from .intervals import wrap
from .placement import place
from .tree import Config, Program

RUNTIME = Path(__file__).parent / "runtime"
DRIVER = RUNTIME / "driver.c"
_HEADER = RUNTIME / "program.h"


def _braces(items: Iterable[object]) -> str:
    return "{" + (", ".join(map(str, items)) or "0") + "}"


def _config(program: Program, config: Config) -> str:
    placement = place(program, config)
    values = (config.values[param.name] for param in program.params)
    params = _braces(wrap((value, value), I64)[0] for value in values)
    regions = _braces(
        _braces((r.type.bits // 8, int(r.type.floating), r.count))
        for r in placement.regions)
    views = _braces(_braces((v.region, v.offset, v.rows, v.stride))
                    for v in placement.views)
    return (f"  {{{config.data.name}, {int(config.guard_after)},"
            f" (const i64[]){params},\n"
            f"   {len(placement.regions)}, (const struct region[]){regions},\n"
            f"   {len(placement.views)}, (const struct view[]){views}}},")


def unit_source(programs: Sequence[Program]) -> str:
    """C that needs no header and is linked with the driver."""
    lines = [_HEADER.read_text()]
    for program in programs:
        lines += [kernel_source(program),
                  f"static const struct config configs_{program.seed}[] = {{",
                  *(_config(program, config) for config in program.configs),
                  "};", ""]
    lines += ["const struct program programs[] = {",
              *(f'  {{"{p.name}", call_{p.seed}, {len(p.configs)},'
                f" configs_{p.seed}}}," for p in programs),
              "  {0}};", ""]
    return "\n".join(lines)


def standalone_source(program: Program) -> str:
    """A whole program, in which only the kernel is optimized."""
    driver = DRIVER.read_text().replace(f'#include "{_HEADER.name}"\n', "")
    return f"{unit_source([program])}\n#pragma clang optimize off\n{driver}"
