"""What a campaign learns about programs, and how failures are kept."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from .harness import SOURCE, Harness, Outcome
from .settings import Settings


@dataclass
class Results:
    """`labels` counts programs by the labels of `reports`, `kinds` by their
    kinds, and `kinds_ran` only those that earned RAN."""

    passed: int = 0
    skipped: int = 0
    failures: list[str] = field(default_factory=list)
    labels: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    kinds_ran: Counter[str] = field(default_factory=Counter)
    calls: int = 0
    uncompared: int = 0

    @property
    def programs(self) -> int:
        return self.passed + len(self.failures)

    def add(self, other: "Results") -> None:
        self.passed += other.passed
        self.skipped += other.skipped
        self.failures += other.failures
        self.labels += other.labels
        self.kinds += other.kinds
        self.kinds_ran += other.kinds_ran
        self.calls += other.calls
        self.uncompared += other.uncompared


def save_failure(folder: Path, source: str, harness: Harness,
                 settings: Settings, outcome: Outcome) -> str:
    """Writes what is needed to repeat a failure; returns a line about it."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SOURCE).write_text(source)
    (folder / "log.txt").write_text(f"{outcome.verdict.value}\n{outcome.log}")
    script = folder / "reproduce.sh"
    script.write_text(harness.script(settings))
    script.chmod(0o755)
    return f"{outcome.verdict.value}: {script}"
