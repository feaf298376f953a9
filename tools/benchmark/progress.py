"""Progress on stderr."""

import sys
from dataclasses import dataclass

CLEAR_LINE = "\r\x1b[K"


@dataclass
class Progress:
    total: int
    verbose: bool = False
    _started: int = 0
    _heading: str = ""

    def start(self, label: str) -> None:
        self._started += 1
        self._heading = f"[{self._started}/{self.total}] {label}:"

    def step(self, text: str) -> None:
        """A passing status, shown only on a terminal."""
        if sys.stderr.isatty():
            print(f"{CLEAR_LINE}{self._heading} {text}", end="",
                  file=sys.stderr, flush=True)

    def finish(self, text: str) -> None:
        self.say(f"{self._heading} {text}")

    def detail(self, text: str) -> None:
        if self.verbose:
            self.say(text)

    def say(self, text: str) -> None:
        if text:
            clear = CLEAR_LINE if sys.stderr.isatty() else ""
            print(clear + text.rstrip(), file=sys.stderr)
