"""Builds a program under each rival's options, and keeps each plan once."""

import hashlib
from dataclasses import dataclass, field, replace
from math import isclose
from pathlib import Path

from ..measure import parse_output
from ..model import BASELINE, POLYLOOM, Program, StepFailed
from ..process import execute
from ..progress import Progress
from ..toolchain import Toolchain, run_environment
from .hot import timed_functions
from .races import CHOICE, OLD_LOOPS, Entry, price
from .trace import Trace, parse_trace, total

# Options may cut a function into other nests. Two builds price the same code
# if the prices of their old loops agree to this share.
SAME_CODE = 0.02


@dataclass(frozen=True)
class Built:
    """What came of one rival. `code` is a digest of its machine code."""

    name: str
    executable: Path
    code: bytes = b""
    trace: Trace = Trace([], [])
    failure: str | None = None


@dataclass
class Entrant:
    """An entry and its executable. `twins` are other code for the same plan."""

    entry: Entry
    built: Built
    twins: list[Built] = field(default_factory=list)


@dataclass(frozen=True)
class Workshop:
    """Its methods may run on several threads at once."""

    toolchain: Toolchain
    progress: Progress
    compile_timeout: float
    run_timeout: float

    def build(self, program: Program, name: str, folder: Path) -> Built:
        """`name` is CHOICE, OLD_LOOPS or plugin options."""
        executable = folder / "program"
        # The model alone is on trial, so the program must not overrule it.
        traced = "trace adapt=false"
        words = {OLD_LOOPS: None, CHOICE: traced}.get(name, f"{traced} {name}")
        try:
            trace = parse_trace(self._compile(program, words, executable))
            return Built(name, executable, self._code(executable), trace)
        except StepFailed as failure:
            self.progress.say(failure.output)
            return Built(name, executable, failure=f"compiler {failure}")

    def find_timed(self, program: Program, folder: Path) -> set[str]:
        """The functions whose nests take the program's time, if any do."""
        executable = folder / "program"
        try:
            self._compile(program, "force profile", executable)
            finished = execute([str(executable), *program.arguments], folder,
                               run_environment(1), self.run_timeout)
            seconds, _ = parse_output(finished.stdout)
        except StepFailed as failure:
            self.progress.say(f"{program.label}: profiling {failure}")
            return set()
        return timed_functions(finished.stderr, seconds)

    def _compile(self, program: Program, words: str | None,
                 executable: Path) -> str:
        """Without `words`, without the plugin. Gives the messages."""
        variant = BASELINE if words is None else POLYLOOM
        steered = replace(self.toolchain, plugin_options=" ".join(
            (self.toolchain.plugin_options, words or "")))
        executable.parent.mkdir(parents=True)
        return execute([*steered.command(program, variant),
                        *program.isolating_flags, "-o", str(executable)],
                       executable.parent, steered.environment(variant),
                       self.compile_timeout).stderr

    def _code(self, executable: Path) -> bytes:
        text = executable.with_name("text")
        execute(["objcopy", "-O", "binary", "--only-section=.text",
                 str(executable), str(text)], executable.parent,
                run_environment(1), self.compile_timeout)
        return hashlib.sha256(text.read_bytes()).digest()


def _entry(built: Built, default: Trace) -> Entry:
    if built.name == OLD_LOOPS:
        return Entry([built.name], features=total(default.old),
                     failure=built.failure)
    trace = built.trace
    alike = isclose(price(total(trace.old), {}), price(total(default.old), {}),
                    rel_tol=SAME_CODE)
    return Entry([built.name], trace.summary,
                 total(trace.chosen) if alike else {}, failure=built.failure)


def _same_plan(one: Built, other: Built) -> bool:
    return not (one.failure or other.failure) and (
        one.code == other.code or one.trace.plan == other.trace.plan)


def line_up(builds: list[Built], timed: set[str]) -> list[Entrant]:
    """One entrant for each plan. `builds` start with the choice.

    Where no function is known to be `timed`, a difference in any nest makes
    another plan, and none has features.
    """
    if timed:
        builds = [replace(b, trace=b.trace.within(timed)) for b in builds]
    entrants: list[Entrant] = []
    for built in builds:
        same = next((e for e in entrants if _same_plan(e.built, built)), None)
        if same:
            same.entry.names.append(built.name)
            if built.code != same.built.code:
                same.twins.append(built)
            continue
        entry = _entry(built, builds[0].trace)
        entrants.append(
            Entrant(entry if timed else replace(entry, features={}), built))
    return entrants
