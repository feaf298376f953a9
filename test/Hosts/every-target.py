"""Compiles the hazards, forced, for one triple of each of LLVM's back ends.

A file that compiles without the plugin must compile with it, and then need no
further symbol. Arguments: the plugin, a folder to work in, and which share of
the targets to take, as INDEX/COUNT.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
HEADERS = ["errno.h", "fenv.h", "math.h", "setjmp.h", "stdio.h", "stdlib.h",
           "string.h", "sys/mman.h", "unistd.h"]
# MinGW has no weak references, and Apple's look like any others.
LIBRARY = {"w64": {"malloc", "free", "_errno"},
           "apple": {"_malloc", "_free", "___error", "_atexit"}}
# Each with its flags, and whether the plugin works there.
TARGETS = [
    ("aarch64-none-elf", True), ("aarch64_be-linux-gnu", True),
    ("arm64-apple-macos", True), ("arm64_32-apple-watchos", True),
    ("aarch64-pc-windows-msvc", True),
    ("aarch64-linux-gnu -march=armv9-a", True),
    ("armv7a-none-eabihf", True), ("thumbv7em-none-eabi", True),
    ("hexagon-unknown-elf", True),
    ("loongarch32-unknown-elf", True), ("loongarch64-linux-gnu", True),
    ("mips-linux-gnu", True), ("mips64el-linux-gnuabi64", True),
    ("powerpc-linux-gnu", True), ("powerpc64le-linux-gnu", True),
    ("powerpc64-ibm-aix", True),
    ("riscv32-none-elf", True), ("riscv64-linux-gnu -march=rv64gcv", True),
    ("sparc-none-elf", True), ("sparcv9-linux-gnu", True),
    ("s390x-linux-gnu -march=z15", True), ("ve-unknown-linux", True),
    ("wasm32 -msimd128", True), ("wasm64", True),
    ("i686-pc-windows-msvc", True), ("x86_64-pc-windows-msvc", True),
    ("x86_64-w64-mingw32", True), ("x86_64-linux-gnux32", True),
    ("x86_64-apple-macos", True), ("x86_64-unknown-freebsd", True),
    ("aarch64-linux-android", True), ("xcore", True),
    ("thumbv6m-none-eabi", False), ("riscv32-none-elf -march=rv32i", False),
    ("avr -mmcu=atmega2560", False), ("msp430", False), ("bpf", False),
    ("lanai", False), ("m68k-linux-gnu", False), ("xtensa", False),
    ("amdgcn-amd-amdhsa -nogpulib", False), ("r600 -nogpulib", False),
    ("nvptx64-nvidia-cuda", False), ("spirv64", False),
]


def compiled(command, output):
    """What the compiler said, and the symbols needed if it succeeded."""
    done = subprocess.run([*command, "-o", output], text=True,
                          capture_output=True, timeout=120,
                          env={**os.environ, "POLYLOOM_OPTIONS": "force"})
    if done.returncode != 0:
        return done.stderr, None
    table = subprocess.run(["llvm-nm", "--undefined-only", "-P", output],
                           text=True, capture_output=True).stdout
    # Microsoft's linker takes the second name where it lacks the first.
    optional = re.findall(r"/alternatename:(\w+)=",
                          Path(output).read_text(encoding="latin-1"))
    return done.stderr, {name for name, kind, *_ in
                         map(str.split, table.splitlines())
                         if kind == "U" and name not in optional}


def problems_on(target, works, plugin, folder):
    optimized = False
    for source in sorted((HERE.parent / "Hazards/Inputs").glob("*.c")):
        # These have no assembler here, and so no symbols to compare.
        stage = "-S" if target.startswith(("xcore", "nvptx")) else "-c"
        plain = ["clang", *f"--target={target}".split(), "-O2", "-w", stage,
                 "-nostdlibinc", f"-I{folder}", "-fno-crash-diagnostics",
                 "-fverify-intermediate-code", source]
        forced = [*plain, f"-fpass-plugin={plugin}", "-Rpass=polyloom"]
        said, needs = compiled(forced, folder / "forced.o")
        changed = "optimized loop nest" in said
        optimized |= changed
        if needs is not None and not changed:
            continue
        _, had = compiled(plain, folder / "plain.o")
        if had is not None and needs is None:
            yield f"{source.name} does not compile:\n{said}"
        elif had is not None and needs - had:
            # Unrolling may happen to fold the source's own use of a symbol.
            _, written = compiled([*plain, "-fno-unroll-loops"],
                                  folder / "plain.o")
            written |= LIBRARY.get(f"{target}-".split("-")[1], set())
            if added := needs - had - written:
                yield f"{source.name} needs {', '.join(sorted(added))}"
    if optimized != works:
        yield f"{'something' if optimized else 'nothing'} was optimized"


def main():
    plugin, folder = sys.argv[1], Path(sys.argv[2])
    index, count = map(int, sys.argv[3].split("/"))
    (folder / "sys").mkdir(parents=True, exist_ok=True)
    for header in HEADERS:
        (folder / header).write_text(f'#include "{HERE}/Inputs/libc.h"\n')
    problems = [f"{target}: {problem}"
                for target, works in TARGETS[index - 1::count]
                for problem in problems_on(target, works, plugin, folder)]
    sys.exit("\n".join(problems) or None)


main()
