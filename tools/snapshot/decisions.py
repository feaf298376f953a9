"""Turns the records of one compilation into the lines of a snapshot."""

import subprocess
from dataclasses import dataclass, field
from functools import cache

from benchmark.model import StepFailed

from .records import Record

ASSUMPTION = "the old loops run if "


@dataclass
class Nest:
    verdict: Record
    notes: list[Record] = field(default_factory=list)

    @property
    def place(self) -> tuple[str, int]:
        """A refusal points at its cause, which may lie inside the nest."""
        return (self.verdict.file,
                int(self.verdict.one("NestLine") or self.verdict.line))

    def noted(self, name: str, key: str) -> list[str]:
        return [value for note in self.notes if note.one("Name") == name
                for value in note.all(key)]


@cache
def readable(symbol: str) -> str:
    """Without parameters, and without the hash of a Rust symbol."""
    if not symbol.startswith(("_Z", "_R")):
        return symbol
    return subprocess.check_output(
        ["c++filt", "--no-params", "--no-verbose", symbol], text=True).strip()


def nests_of(records: list[Record]) -> list[Nest]:
    nests: list[Nest] = []
    for record in records:
        if record.kind != "Analysis":
            nests.append(Nest(record))
        elif nests:
            nests[-1].notes.append(record)
    return nests


def thresholds_of(nest: Nest) -> list[str]:
    """The fallbacks that are a choice, and not needed for safety."""
    guards = tuple(text.removeprefix(ASSUMPTION)
                   for text in nest.noted("Assumption", "String"))
    return [text for text in nest.noted("Explanation", "FallsBack")
            if not text.startswith(guards)]


def lines_of(nest: Nest) -> list[str]:
    file, line = nest.place
    head = f"{readable(nest.verdict.one('Function'))} at {file or '?'}:{line}"
    if nest.verdict.kind != "Passed":
        return [f"{head}: left alone, {nest.verdict.one('Name')}"]
    tree = nest.noted("Explanation", "Tree")
    if not tree:
        raise StepFailed(f"the records give no schedule for {head}")
    details = [*(f"unless {text}" for text in thresholds_of(nest)), *tree]
    return [f"{head}: {nest.verdict.summary}",
            *(f"  {text}" for text in details)]


def describe(records: list[Record]) -> list[str]:
    """In the order of the source, whichever the compiler took."""
    nests = sorted((nest.place, lines_of(nest)) for nest in nests_of(records))
    return [line for _, lines in nests for line in lines]
