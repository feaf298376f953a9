"""The processors whose decisions are pinned."""

from dataclasses import dataclass
from pathlib import Path

from benchmark.toolchain import Toolchain


@dataclass(frozen=True)
class Target:
    cpu: str
    # None stands for x86-64, on which the compilers themselves run.
    cross_triple: str | None = None

    def toolchain(self, plugin: Path, plugin_options: str) -> Toolchain:
        if not self.cross_triple:
            return Toolchain(plugin, plugin_options, self.cpu)
        return Toolchain(plugin, plugin_options, None,
                         (f"--target={self.cross_triple}", f"-mcpu={self.cpu}"))


TARGETS = {target.cpu: target for target in (
    Target("znver3"), Target("znver5"), Target("sapphirerapids"),
    Target("x86-64"), Target("neoverse-v2", "aarch64-unknown-linux-gnu"))}
