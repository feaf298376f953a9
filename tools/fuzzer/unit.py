"""Assembles kernels and their configurations into a translation unit."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .datatypes import I64
from .emit import kernel_source
from .flatten import flattened
from .intervals import wrap
from .kinds import Kind
from .placement import Region, View, place
from .tree import Config, Program

RUNTIME = Path(__file__).parent / "runtime"
DRIVER = RUNTIME / "driver.c"
TIMER = RUNTIME / "timer.c"
_HEADER = RUNTIME / "program.h"


def _braces(items: Iterable[object]) -> str:
    return "{" + (", ".join(map(str, items)) or "0") + "}"


def _region(region: Region) -> str:
    gate = {"": "NO_GATE", "<": "CLOSED_BY_SIGN"}.get(region.gate,
                                                      "CLOSED_BY_ZERO")
    return _braces((region.type.bits // 8, int(region.type.floating),
                    region.count, _braces(region.touched),
                    _braces(region.written), gate, _braces(region.open)))


def _view(view: View) -> str:
    return _braces((view.region, view.offset, view.rows, view.stride,
                    view.first_row))


def _config(program: Program, config: Config) -> str:
    placement = place(program, config)
    values = (config.values[param.name] for param in program.params)
    params = _braces(wrap((value, value), I64)[0] for value in values)
    flags = {"GUARD_AFTER": config.guard_after, "PROTECTED": config.protected,
             "TRAPS": config.traps, "RETYPED": placement.retyped}
    chosen = " | ".join(name for name, on in flags.items() if on) or "0"
    regions = _braces(map(_region, placement.regions))
    views = _braces(map(_view, placement.views))
    return (f"  {{{config.data.name}, {config.holes.name}, {chosen},"
            f" (const i64[]){params},\n"
            f"   {len(placement.regions)}, (const struct region[]){regions},\n"
            f"   {len(placement.views)}, (const struct view[]){views}}},")


def unit_source(programs: Sequence[Program]) -> str:
    """C that needs no header and is linked with the driver."""
    lines = [_HEADER.read_text()]
    for program in programs:
        spelled = flattened(program) if Kind.FLAT in program.kinds else program
        lines += [kernel_source(spelled),
                  f"static const struct config configs_{program.seed}[] = {{",
                  *(_config(program, config) for config in program.configs),
                  "};", ""]
    if any("BEGIN_TEAM" in line for line in lines[1:]):
        lines.append("START_RUNTIME")
    lines += ["const struct program programs[] = {",
              *(f'  {{"{p.name}", {p.caller}, {len(p.configs)},'
                f" configs_{p.seed}}}," for p in programs),
              "  {0}};", ""]
    return "\n".join(lines)


def standalone_source(program: Program) -> str:
    """A whole program, in which only the kernel is optimized."""
    def included(match: re.Match[str]) -> str:
        header = RUNTIME / match[1]
        return "" if header == _HEADER else inlined(header)

    def inlined(file: Path) -> str:
        return re.sub(r'#include "(.*)"\n', included, file.read_text())

    return (f"{unit_source([program])}\n#pragma clang optimize off\n"
            + inlined(DRIVER))
