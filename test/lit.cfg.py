"""Configures the lit tests. README.md lists the parameters."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

# lit defines these before it runs this file.
config, lit_config = globals()["config"], globals()["lit_config"]

source = Path(__file__).resolve().parent
build = source.parent / "build"
params = lit_config.params
plugin = Path(params.get("plugin", build / "lib/libPolyloom.so")).resolve()
output = Path(params.get("output", build / "test")).resolve()
tools = Path(params.get("llvm-tools", "/usr/lib/llvm-22/bin"))
clang = str(tools / "clang")
if not plugin.exists():
    lit_config.fatal(f"{plugin} does not exist; build it first")

config.name = "Polyloom"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".c", ".cpp", ".f90", ".ll", ".rs", ".test"]
config.excludes = ["Inputs", "Tools", "Fuzzer"]
config.test_source_root = str(source)
config.test_exec_root = str(output)
config.environment.pop("POLYLOOM_OPTIONS", None)
config.environment["POLYLOOM_ABORT_ON_BUG"] = "1"


def answer(*command, text=""):
    """What the command prints, or None if it is missing or fails."""
    try:
        done = subprocess.run(command, input=text, text=True,
                              capture_output=True)
    except OSError:
        return None
    return done.stdout.strip() if done.returncode == 0 else None


def sanitizer_runtimes():
    """The libraries that a host must load before a sanitized plugin."""
    wanted = params.get("sanitize", "")
    if not wanted:
        return []
    cxx = params.get("cxx", "c++")
    address = "address" in wanted.split(",")
    if "clang" in (answer(cxx, "--version") or ""):
        stem = "libclang_rt." + ("asan" if address else "ubsan_standalone")
        names = [f"{stem}-{platform.machine()}.so", f"{stem}.so"]
    else:
        names = ["libasan.so" if address else "libubsan.so"]
    for name in names:
        path = answer(cxx, f"-print-file-name={name}")
        if path and os.path.isabs(path):
            # ASan looks for __cxa_throw at start-up, and not every host has
            # a C++ library by then.
            return [path, "libstdc++.so.6"]
    lit_config.fatal(f"{cxx} has no {names[0]}")


def install_host(name, program):
    """Puts a compiler on the tests' PATH, able to load the plugin."""
    lines = ["#!/bin/sh"]
    if preload:
        # The host's code is not instrumented, so it does not unpoison what
        # LLVM's inline functions poisoned inside the plugin.
        lines += ["export LD_PRELOAD=" + shlex.quote(":".join(preload))
                  + '"${LD_PRELOAD:+:$LD_PRELOAD}"',
                  "export ASAN_OPTIONS=detect_leaks=0:allow_user_poisoning=0"
                  ":detect_container_overflow=0"]
    if name.startswith("clang") and major < 22:
        # It reads -mllvm before it loads a pass plugin; see docs/install.md.
        lines.append('for word; do case $word in -fpass-plugin=*) '
                     'set -- "-fplugin=${word#*=}" "$@";; esac; done')
    lines.append(f'exec {shlex.quote(str(program))} "$@"\n')
    (hosts / name).write_text("\n".join(lines))
    (hosts / name).chmod(0o755)


def offer(feature, present, otherwise):
    if present:
        config.available_features.add(feature)
    else:
        lit_config.note(f"skipping tests that require {feature}: {otherwise}")


def links(*flags):
    return answer(clang, *flags, "-xc", "-", "-o", str(output / "probe"),
                  text="#include <stdio.h>\nint main(void) {}") is not None


def has_header(name, *flags):
    test = f"#if !__has_include(<{name}>)\n#error\n#endif\n"
    return answer(clang, *flags, "-xc++", "-E", "-", text=test) is not None


major = int((answer(clang, "-dumpversion") or "0").split(".")[0])
# llvm-N stands for that version and all later ones.
config.available_features.update(f"llvm-{n}" for n in range(19, major + 1))
# conda-forge's compilers bring their own C library and linker, and lack some
# of LLVM's parts.
if (tools.parent / "conda-meta").exists():
    config.available_features.add("conda")
preload = sanitizer_runtimes()
hosts = output / "hosts"
hosts.mkdir(parents=True, exist_ok=True)
config.environment["PATH"] = os.pathsep.join(
    [str(hosts), str(tools), str(tools.parent / "libexec/llvm"),
     config.environment["PATH"]])
for host in ["clang", "clang++", "opt", "flang"]:
    install_host(host, tools / host)
offer("flang", (tools / "flang").exists(), "install flang-22")

has_rustc = f"LLVM version: {major}." in (answer("rustc", "-vV") or "")
if "address" in params.get("sanitize", ""):
    offer("rustc", False, "it hangs or crashes with ASan's runtime preloaded")
else:
    offer("rustc", has_rustc, f"no rustc with LLVM {major} is on PATH")
if has_rustc:
    install_host("rustc", answer("rustc", "--print=sysroot") + "/bin/rustc")

aarch64 = ["--target=aarch64-linux-gnu", "-fuse-ld=lld", "-static"]
riscv64 = ["--target=riscv64-linux-gnu", *aarch64[1:]]
x86 = platform.machine() == "x86_64"
offer("x86_64", x86, "this is another machine")
features = answer(clang, "-march=native", "-dM", "-E", "-xc", "-") or ""
offer("fma", not x86 or "__FMA__" in features, "this processor has none")
offer("avx512", "__AVX512VL__" in features, "this processor has none")
offer("m32", x86 and links("-m32") and answer(output / "probe") is not None,
      "32-bit x86 programs do not link or run here")
offer("qemu-aarch64", shutil.which("qemu-aarch64") and links(*aarch64),
      "install qemu-user, lld-22 and the arm64 cross libraries")
offer("qemu-riscv64", shutil.which("qemu-riscv64") and links(*riscv64),
      "install qemu-user, lld-22 and the riscv64 cross libraries")
offer("qemu-x86_64", shutil.which("qemu-x86_64"), "install qemu-user")
offer("aarch64-c", has_header("gnu/stubs-lp64.h", aarch64[0]),
      "install libc6-dev-arm64-cross")
offer("aarch64-cxx", has_header("bits/c++config.h", aarch64[0]),
      "install libstdc++-12-dev-arm64-cross")
offer("wine", x86 and shutil.which("wine")
      and shutil.which("x86_64-w64-mingw32-gcc"),
      "install wine, wine64 and gcc-mingw-w64-x86-64-win32")
offer("wabt", shutil.which("wasm-interp"), "install wabt")
offer("lld", (tools / "ld.lld").exists(), "install lld-22")
offer("openmp", links("-fopenmp"), "install libomp-22-dev")
if params.get("heavy"):
    config.available_features.add("heavy")
if params.get("sanitize"):
    config.available_features.add("sanitized")
offer("compiler-rt", links("-fsanitize=undefined"),
      "install libclang-rt-22-dev")
offer("polly", links("-mllvm", "-polly"), "this clang has no Polly")
offer("stb", has_header("stb/stb_image_resize.h"), "install libstb-dev")
offer("eigen", has_header("eigen3/Eigen/Core"), "install libeigen3-dev")
offer("cimg", has_header("CImg.h"), "install cimg-dev")
offer("ublas", has_header("boost/numeric/ublas/matrix.hpp"),
      "install libboost-dev")


def quoted(*words):
    return shlex.join(map(str, words))


compare = quoted(sys.executable, source / "compare.py", f"--plugin={plugin}")
opt = quoted("opt", f"-load-pass-plugin={plugin}")
snapshot_hosts = [f"--plugin={plugin}", f"--hosts={hosts}"]
config.substitutions += [
    ("%compare", compare + " --output=%t"),
    ("%cc", quoted("clang", f"-fpass-plugin={plugin}",
                   "-fno-caret-diagnostics")),
    ("%opt", opt),
    ("%ir", "clang -O3 -g -Xclang -disable-llvm-passes -S -emit-llvm -o -"),
    # The pipeline before a ThinLTO link ends where the plugin starts.
    ("%inspect", "opt -passes='thinlto-pre-link<O3>' | "
     f"{opt} -disable-output -passes"),
    ("%fuzz", quoted(sys.executable, source.parent / "tools/fuzz",
                     f"--plugin={plugin}", f"--cc={hosts / 'clang'}")),
    ("%snapshots", quoted(sys.executable, source.parent / "tools/snapshots",
                          *snapshot_hosts, "--jobs=1")),
    ("%import-frozen", quoted("env", f"PYTHONPATH={source.parent / 'tools'}",
                              sys.executable, source / "Snapshots/frozen.py",
                              *snapshot_hosts)),
    ("%python", quoted(sys.executable, "-B")),
    ("%plugin", quoted(plugin)),
    ("%build", quoted(plugin.parent.parent)),
    ("%llvm-major", str(major)),
    ("%inputs", quoted(source / "Inputs")),
    ("%aarch64", quoted(*aarch64)),
    ("%riscv64", quoted(*riscv64)),
    ("%native", "-march=native" if x86 else "-mcpu=native"),
]
