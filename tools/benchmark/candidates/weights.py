"""Reads and rewrites the fitted entries of the plugin's table of weights."""

import re
from collections.abc import Mapping
from math import isfinite
from pathlib import Path

from ..model import BenchError

_START = re.compile(r"[ \t]*WEIGHT\b")
_ENTRY = re.compile(r"^([ \t]*WEIGHT\(\s*(\w+)\s*,\s*)([^\s()]+)(\s*\))",
                    re.MULTILINE)


def _entry(line: str) -> tuple[str, float]:
    match = _ENTRY.match(line)
    if not match or not isfinite(value := float(match[3])) or value < 0:
        raise ValueError(line)
    return match[2], value


def read_weights(path: Path) -> dict[str, float]:
    weights: dict[str, float] = {}
    lines = path.read_text(errors="replace").splitlines()
    for number, line in enumerate(lines, 1):
        if not _START.match(line):
            continue
        try:
            name, value = _entry(line)
        except ValueError:
            raise BenchError(f"{path}:{number}: expected WEIGHT(Name, cycles) "
                             "with a number that is not negative") from None
        if name in weights:
            raise BenchError(f"{path}:{number}: {name} has a weight already")
        weights[name] = value
    if not weights:
        raise BenchError(f"{path} has no line WEIGHT(Name, cycles)")
    return weights


def write_weights(path: Path, weights: Mapping[str, float]) -> None:
    """Changes nothing but the numbers that differ."""
    def rewritten(match: re.Match[str]) -> str:
        old = float(match[3])
        new = weights.get(match[2], old)
        return match[0] if new == old else f"{match[1]}{new:g}{match[4]}"

    path.write_text(_ENTRY.sub(rewritten, path.read_text()))
