"""Runs the hazards that MinGW compiles, with and without the plugin.

Arguments: the plugin, and a folder to work in.
"""

import os
import subprocess
import sys
from pathlib import Path

LEAST = 12
plugin, folder = sys.argv[1], Path(sys.argv[2])
environment = {**os.environ, "POLYLOOM_OPTIONS": "force", "WINEDEBUG": "-all",
               "WINEPREFIX": str(folder / "prefix")}


def run(*command):
    return subprocess.run(command, env=environment, capture_output=True,
                          text=True, errors="replace", timeout=120)


def outcome(program):
    # Wine's services would hold a pipe open.
    with open(folder / "out", "wb") as out:
        status = subprocess.run(["wine", program], env=environment, stdout=out,
                                stderr=subprocess.DEVNULL, timeout=100)
    return status.returncode, (folder / "out").read_bytes()


optimized = 0
for source in sorted(Path(__file__).parents[2].glob("Hazards/Inputs/*.c")):
    build = ["clang", "--target=x86_64-w64-mingw32", "-O3", "-w", source, "-o"]
    # Some need POSIX.
    if run(*build, folder / "plain.exe").returncode:
        continue
    forced = run(*build, folder / "forced.exe", f"-fpass-plugin={plugin}",
                 "-Rpass=polyloom")
    if forced.returncode:
        sys.exit(forced.stderr)
    if outcome(folder / "forced.exe") != outcome(folder / "plain.exe"):
        sys.exit(f"{source.name} behaves differently")
    optimized += "optimized loop nest" in forced.stderr
print(optimized, "were optimized")
sys.exit(optimized < LEAST)
