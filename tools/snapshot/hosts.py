"""Compiles a benchmark program as tools/bench does, for the plugin's records.

The compilers run their own -O3 pipelines, so the plugin sees what it sees in a
real build. Only work that follows it is left out.
"""

import re
import shlex
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from benchmark.model import BASELINE, POLYLOOM, Program, StepFailed
from benchmark.process import execute
from benchmark.toolchain import Toolchain

from . import records
from .targets import Target

LANGUAGES = {".c": "c", ".cpp": "c++", ".f90": "fortran", ".rs": "rust"}
TIMEOUT = 300
# The costly passes that a pipeline has only after the plugin, and the one that
# would warn of their absence.
SKIP_LATE_PASSES = ("-opt-disable=loop-distribute,loop-vectorize,loop-unroll,"
                    "loop-load-elim,slp-vectorizer,transform-warning")
RECORDS = "plugin.opt.yaml"
RUST_LINES = "-Cdebuginfo=line-tables-only"


def language_of(program: Program) -> str:
    return LANGUAGES[program.sources[0].suffix]


def retargeted(module: str, target: Target) -> str:
    """The IR for another 64-bit processor. opt supplies the data layout."""
    module = re.sub(r"^target datalayout = .*\n", "", module, flags=re.M)
    module = re.sub(r"^target triple = .*",
                    f'target triple = "{target.cross_triple}"', module,
                    flags=re.M)
    return re.sub(r'"target-cpu"="[^"]*"', f'"target-cpu"="{target.cpu}"',
                  module)


def record_flags(program: Program, folder: Path) -> list[str]:
    """Leaves the plugin's records, with source lines, in the folder."""
    if language_of(program) == "rust":
        return [RUST_LINES, "-Cremark=polyloom", f"-Zremark-dir={folder}"]
    return ["-g", "-fsave-optimization-record",
            "-foptimization-record-passes=polyloom",
            f"-foptimization-record-file={folder / RECORDS}"]


def records_in(folder: Path) -> list[records.Record]:
    return [record for path in sorted(folder.glob("*.yaml"))
            for record in records.parse(path.read_text())]


@dataclass(frozen=True)
class Hosts:
    plugin: Path
    # Has the compilers, under names without a version. None stands for PATH.
    folder: Path | None = None

    def run(self, command: list[str], toolchain: Toolchain,
            scratch: Path) -> None:
        """Raises StepFailed at an error, and at a warning too."""
        if self.folder:
            host = self.folder / command[0].removesuffix("-22")
            command = [str(host), *command[1:]]
        try:
            said = execute(command, scratch, toolchain.environment(POLYLOOM),
                           TIMEOUT).stderr
        except StepFailed as failure:
            raise StepFailed(f"{shlex.join(command)}\n{failure}",
                             failure.output) from None
        if "warning:" in said:
            raise StepFailed(f"{shlex.join(command)}\ngave a warning", said)

    def sharing_headers(self, programs: list[Program], target: Target,
                        scratch: Path) -> list[Program]:
        """Precompiles <vector>, which is half of the time of a C++ program."""
        users = [each for each in programs if language_of(each) == "c++"]
        if len(users) < 2:
            return programs
        source, header = scratch / "vector.cpp", scratch / "vector.pch"
        source.write_text("#include <vector>\n")
        toolchain = target.toolchain(self.plugin, "")
        self.run([*toolchain.compilation(Program("", "", (source,)), BASELINE),
                  "-g", "-c", "-Xclang", "-emit-pch",
                  "-fpch-instantiate-templates", "-o", str(header)],
                 toolchain, scratch)
        return [replace(each, flags=(*each.flags, "-include-pch", str(header)))
                if each in users else each for each in programs]

    def records(self, program: Program, target: Target,
                plugin_options: str) -> list[records.Record]:
        toolchain = target.toolchain(self.plugin, plugin_options)
        with tempfile.TemporaryDirectory(prefix="polyloom-snapshot-") as name:
            scratch = Path(name)
            if language_of(program) == "rust" and target.cross_triple:
                self._cross_compile_rust(program, target, toolchain, scratch)
            else:
                self._compile(program, toolchain, scratch)
            return records_in(scratch)

    def _compile(self, program: Program, toolchain: Toolchain,
                 scratch: Path) -> None:
        if language_of(program) == "rust":
            # --emit would change the codegen units, and so what is inlined.
            # Each unit's pipeline runs twice, so no pass is only a late one.
            stop = ["-Clinker=true"]
        else:
            stop = ["-c", "-emit-llvm", "-mllvm", SKIP_LATE_PASSES]
        self.run([*toolchain.compilation(program, POLYLOOM),
                  *record_flags(program, scratch), *stop], toolchain, scratch)

    def _cross_compile_rust(self, program: Program, target: Target,
                            toolchain: Toolchain, scratch: Path) -> None:
        """Needs no standard library for the target: opt takes rustc's place."""
        module = scratch / "program.ll"
        self.run([*toolchain.compilation(program, BASELINE), RUST_LINES,
                  "-Cno-prepopulate-passes", f"--emit=llvm-ir={module}"],
                 toolchain, scratch)
        module.write_text(retargeted(module.read_text(), target))
        self.run(["opt-22", f"-load-pass-plugin={self.plugin}",
                  "-passes=default<O3>", SKIP_LATE_PASSES, "-disable-output",
                  "-pass-remarks-filter=polyloom",
                  f"-pass-remarks-output={RECORDS}", str(module)],
                 toolchain, scratch)
