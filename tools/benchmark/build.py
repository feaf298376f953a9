"""Builds executables, keeping all but Polyloom's between invocations."""

import hashlib
import json
import shlex
import subprocess
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from .model import PLUGINS, Program, StepFailed, tool_of
from .process import execute
from .progress import Progress
from .setting import processor
from .suites import PROGRAMS
from .toolchain import HALIDE_SOURCES, Toolchain


@dataclass(frozen=True)
class Build:
    compile_seconds: float = 0.0
    code_bytes: int = 0
    failure: str | None = None


@cache
def compiler_version(compiler: str) -> str:
    return subprocess.check_output([compiler, "--version"], text=True)


def cache_key(program: Program, command: list[str]) -> str:
    """Covers the flags, the compiler, the CPU, and sources with headers."""
    headers = [header for source in program.sources
               for header in sorted(source.parent.glob("*.h"))]
    shared = sorted([*PROGRAMS.glob("[!.]*.*"), *HALIDE_SOURCES.iterdir()])
    digest = hashlib.sha256(
        repr((command, compiler_version(command[0]), processor())).encode())
    for path in (*program.sources, *headers, *shared):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def code_size(executable: Path) -> int:
    table = subprocess.check_output(["size", "-A", executable], text=True)
    return sum(int(line.split()[1]) for line in table.splitlines()
               if line.startswith(".text"))


class Builder:
    def __init__(self, toolchain: Toolchain, root: Path, timeout: float,
                 progress: Progress) -> None:
        self._toolchain = toolchain
        self._root = root
        self._timeout = timeout
        self._progress = progress
        self._built: dict[Path, Build] = {}

    def build(self, program: Program, variant: str) -> tuple[Path, Build]:
        """The executable, alone in its folder, and how building it went."""
        command = self._toolchain.command(program, variant)
        key = cache_key(program, command)
        executable = (self._root / f"{program.sources[0].stem}-{variant}-{key}"
                      / "program")
        record = executable.with_name("build.json")
        if executable in self._built:
            return executable, self._built[executable]
        if record.exists():
            build = Build(**json.loads(record.read_text()))
        else:
            self._progress.step(f"building {variant}")
            build = self._compile(command, executable,
                                  self._toolchain.environment(variant))
            if tool_of(variant) not in PLUGINS and not build.failure:
                record.write_text(json.dumps(asdict(build)))
        self._built[executable] = build
        return executable, build

    def _compile(self, command: list[str], executable: Path,
                 environment: dict[str, str]) -> Build:
        executable.parent.mkdir(parents=True, exist_ok=True)
        command = [*command, "-o", str(executable)]
        self._progress.detail(shlex.join(command))
        try:
            finished = execute(command, executable.parent, environment,
                               self._timeout)
        except StepFailed as failure:
            self._progress.say(f"{shlex.join(command)}\n{failure.output}")
            return Build(failure=f"compiler {failure}")
        self._progress.detail(finished.stderr)
        return Build(finished.cpu_seconds, code_size(executable))
