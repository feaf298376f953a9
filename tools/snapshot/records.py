"""Reads the optimization records that LLVM writes, in its subset of YAML."""

import re
from dataclasses import dataclass
from pathlib import PurePath

SCALAR = r"""'(?:[^']|'')*'|"(?:[^"\\]|\\.)*"|[^\s'"{][^\n]*?"""
FIELD = re.compile(rf"^(?:  - )?(\w+): +({SCALAR})$", re.MULTILINE)
LOCATION = re.compile(
    rf"^DebugLoc: +\{{ File: ({SCALAR}),\s+Line: (\d+)", re.MULTILINE)


@dataclass(frozen=True)
class Record:
    """One remark of the plugin."""

    # Passed, Missed or Analysis.
    kind: str
    # Without its folder. It is empty, and the line 0, if they are unknown.
    file: str
    line: int
    fields: tuple[tuple[str, str], ...]

    def all(self, key: str) -> list[str]:
        return [value for name, value in self.fields if name == key]

    def one(self, key: str) -> str:
        return "".join(self.all(key))

    @property
    def summary(self) -> str:
        """What was done to an optimized nest, as in "tiled, vectorized"."""
        return self.one("String").rpartition(": ")[2]


def unquoted(scalar: str) -> str:
    if scalar.startswith("'"):
        return scalar[1:-1].replace("''", "'")
    return scalar[1:-1] if scalar.startswith('"') else scalar


def parse(text: str) -> list[Record]:
    records = []
    for kind, body in re.findall(r"^--- !(\w+)\n(.*?)^\.\.\.$", text,
                                 re.MULTILINE | re.DOTALL):
        where = LOCATION.search(body)
        records.append(Record(
            kind, PurePath(unquoted(where[1])).name if where else "",
            int(where[2]) if where else 0,
            tuple((key, unquoted(value))
                  for key, value in FIELD.findall(body))))
    return [record for record in records if record.one("Pass") == "polyloom"]
