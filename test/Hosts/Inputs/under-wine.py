"""Runs the hazards that MinGW compiles, with and without the plugin, for
MinGW's ABI and for Microsoft's.

Arguments: the plugin, and a folder to work in.
"""

import os
import subprocess
import sys
from pathlib import Path

LEAST = 12
MINGW = "--target=x86_64-w64-mingw32"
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
    if not (folder / "out").stat().st_size:
        sys.exit(f"{program} printed nothing")
    return status.returncode, (folder / "out").read_bytes()


def build(source, target, name, *flags):
    """Microsoft's headers are not at hand, so MinGW's front end reads the
    source; all passes and the back end see the target."""
    front = run("clang", MINGW, "-O3", "-w", "-Xclang", "-disable-llvm-passes",
                "-emit-llvm", "-c", source, "-o", folder / "a.bc")
    if front.returncode:
        return None
    done = run("clang", target, "-O3", "-w", "-c", folder / "a.bc", *flags,
               "-o", folder / "a.o")
    linked = run("clang", MINGW, folder / "a.o", "-o", folder / name,
                 "-Wl,--defsym=__chkstk=___chkstk_ms,--defsym=_fltused=0",
                 "-Wl,--undefined=___chkstk_ms")
    if done.returncode:
        sys.exit(done.stderr)
    return None if linked.returncode else done.stderr


for target in MINGW, "--target=x86_64-pc-windows-msvc":
    optimized = 0
    for source in sorted(Path(__file__).parents[2].glob("Hazards/Inputs/*.c")):
        # Some need POSIX.
        if build(source, target, "plain.exe") is None:
            continue
        remarks = build(source, target, "forced.exe",
                        f"-fpass-plugin={plugin}", "-Rpass=polyloom")
        if remarks is None:
            sys.exit(f"{source.name} does not link with {target}")
        if outcome(folder / "forced.exe") != outcome(folder / "plain.exe"):
            sys.exit(f"{source.name} behaves differently with {target}")
        optimized += "optimized loop nest" in remarks
    print(optimized, "were optimized with", target)
    if optimized < LEAST:
        sys.exit(1)
