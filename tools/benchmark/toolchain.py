"""The command and the environment of each variant."""

import os
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from .model import (HALIDE, OPENBLAS, PLUGINS, POLLY, PREVIOUS, THREADED,
                    Program, tool_of)

COMPILERS = {
    ".c": ("clang-22",),
    ".cpp": ("clang++-22", "-std=c++20"),
    ".f90": ("flang-22", "-ffp-contract=off"),
    ".rs": ("rustc", "--edition=2021"),
}
POLLY_FLAGS = ("-mllvm", "-polly", "-mllvm", "-polly-vectorizer=stripmine")
OPENMP_LIBRARY = "-l:libgomp.so.1"
HALIDE_SOURCES = Path(__file__).resolve().parent / "halide"
# As Debian 12's libhalide14-0-dev has them.
AUTOSCHEDULERS = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/halide14"
HALIDE_FLAGS = ("-std=c++17", "-O2", "-isystem", "/usr/include/halide14",
                f'-DAUTOSCHEDULERS="{AUTOSCHEDULERS}"', "-lHalide14")


def halide_source(program: Program) -> Path:
    """The same algorithm for Halide, which few programs have."""
    return HALIDE_SOURCES / f"{program.name}.cc"


def applies(variant: str, program: Program) -> bool:
    if variant == HALIDE:
        return program.suite == "fusion" and halide_source(program).exists()
    if tool_of(variant) == OPENBLAS:
        return program.blas_routine is not None
    return tool_of(variant) != POLLY or program.sources[0].suffix != ".rs"


def run_environment(threads: int) -> dict[str, str]:
    """Sets the thread count, and lets OpenBLAS pick its own kernel."""
    kept = {name: value for name, value in os.environ.items()
            if name not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    return kept | {"OPENBLAS_NUM_THREADS": str(threads),
                   "OMP_NUM_THREADS": str(threads), "HL_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Toolchain:
    plugin: Path
    plugin_options: str = ""
    # None stands for the compiler's default target.
    march: str | None = "native"
    flags: tuple[str, ...] = ()
    rust_flags: tuple[str, ...] = ()
    previous: Path | None = None

    def plugin_of(self, variant: str) -> Path | None:
        return self.previous if tool_of(variant) == PREVIOUS else self.plugin

    def command(self, program: Program, variant: str) -> list[str]:
        """Compiles and links the program, given an output file."""
        if variant == HALIDE:
            return ["clang++-22", str(halide_source(program)), *HALIDE_FLAGS]
        libraries = [] if program.sources[0].suffix == ".rs" else ["-lm"]
        return [*self.compilation(program, variant), *libraries]

    def compilation(self, program: Program, variant: str) -> list[str]:
        """The command without the math library, for builds that never link."""
        suffix = program.sources[0].suffix
        flags = (self._rustc_flags(variant) if suffix == ".rs"
                 else self._clang_flags(program, variant))
        return [*COMPILERS[suffix], *map(str, program.sources),
                *program.flags, *flags]

    def environment(self, variant: str) -> dict[str, str]:
        parallel = "parallel " * variant.endswith(THREADED)
        return dict(os.environ, RUSTC_BOOTSTRAP="1",
                    POLYLOOM_OPTIONS=parallel + self.plugin_options)

    def _clang_flags(self, program: Program, variant: str) -> list[str]:
        flags = ["-O3"]
        if self.march == "native" and program.march:
            flags.append(f"-march={program.march}")
        elif self.march:
            flags.append(f"-march={self.march}")
        tool = tool_of(variant)
        if variant == POLLY + THREADED:
            flags += ["-mllvm", "-polly-parallel"]
        if tool != variant and tool != OPENBLAS:
            flags.append(OPENMP_LIBRARY)
        if tool == POLLY:
            flags += POLLY_FLAGS
        elif tool in PLUGINS:
            flags.append(f"-fpass-plugin={self.plugin_of(variant)}")
        elif tool == OPENBLAS:
            flags += [f"-DGEMM={program.blas_routine}", "-lopenblas"]
        return [*flags, *self.flags]

    def _rustc_flags(self, variant: str) -> list[str]:
        flags = ["-Copt-level=3"]
        if self.march:
            flags.append(f"-Ctarget-cpu={self.march}")
        if variant.endswith(THREADED):
            flags.append(f"-Clink-arg={OPENMP_LIBRARY}")
        if tool_of(variant) in PLUGINS:
            flags.append(f"-Zllvm-plugins={self.plugin_of(variant)}")
        return [*flags, *self.rust_flags]
