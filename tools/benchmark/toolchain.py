"""The command and the environment of each variant."""

import os
from dataclasses import dataclass
from pathlib import Path

from .model import OPENBLAS, POLLY, POLYLOOM, Program

COMPILERS = {
    ".c": ("clang-22",),
    ".cpp": ("clang++-22", "-std=c++20"),
    ".f90": ("flang-22", "-ffp-contract=off"),
    ".rs": ("rustc", "--edition=2021"),
}
POLLY_FLAGS = ("-mllvm", "-polly", "-mllvm", "-polly-vectorizer=stripmine")


def applies(variant: str, program: Program) -> bool:
    if variant == OPENBLAS:
        return program.blas_routine is not None
    return variant != POLLY or program.sources[0].suffix != ".rs"


def run_environment() -> dict[str, str]:
    """Lets OpenBLAS pick its own kernel, and holds it to one thread."""
    kept = {name: value for name, value in os.environ.items()
            if name not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    return kept | {"OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Toolchain:
    plugin: Path
    plugin_options: str = ""
    # None stands for the compiler's default target.
    march: str | None = "native"
    flags: tuple[str, ...] = ()
    rust_flags: tuple[str, ...] = ()

    def command(self, program: Program, variant: str) -> list[str]:
        """Compiles and links the program, given an output file."""
        suffix = program.sources[0].suffix
        flags = (self._rustc_flags(variant) if suffix == ".rs"
                 else self._clang_flags(program, variant))
        return [*COMPILERS[suffix], *map(str, program.sources),
                *program.flags, *flags]

    def environment(self) -> dict[str, str]:
        return dict(os.environ, RUSTC_BOOTSTRAP="1",
                    POLYLOOM_OPTIONS=self.plugin_options)

    def _clang_flags(self, program: Program, variant: str) -> list[str]:
        flags = ["-O3"]
        if self.march:
            flags.append(f"-march={self.march}")
        if variant == POLLY:
            flags += POLLY_FLAGS
        elif variant == POLYLOOM:
            flags.append(f"-fpass-plugin={self.plugin}")
        elif variant == OPENBLAS:
            flags += [f"-DGEMM={program.blas_routine}", "-lopenblas"]
        return [*flags, *self.flags, "-lm"]

    def _rustc_flags(self, variant: str) -> list[str]:
        flags = ["-Copt-level=3"]
        if self.march:
            flags.append(f"-Ctarget-cpu={self.march}")
        if variant == POLYLOOM:
            flags.append(f"-Zllvm-plugins={self.plugin}")
        return [*flags, *self.rust_flags]
