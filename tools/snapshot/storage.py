"""The file of one target: each program's label, then its indented lines.

Only labels start in the first column, so git names the program in each hunk.
"""

from pathlib import Path

from benchmark.model import BenchError

Snapshots = dict[str, list[str]]


def to_text(snapshots: Snapshots) -> str:
    return "\n".join(
        f"{label}\n" + "".join(f"  {line}\n" for line in snapshots[label])
        for label in sorted(snapshots))


def load(path: Path) -> Snapshots:
    """A file that does not exist has no programs."""
    snapshots: Snapshots = {}
    label = None
    for line in path.read_text().splitlines() if path.exists() else []:
        if line.startswith("  ") and label:
            snapshots[label].append(line[2:])
        elif line.startswith(" ") or line in snapshots:
            raise BenchError(f"{path} is damaged at '{line}'")
        elif line:
            label = line
            snapshots[label] = []
    return snapshots
