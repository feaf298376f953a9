"""How the two builds of a program are compiled."""

from dataclasses import dataclass
from pathlib import Path

from .dice import Dice

_LIBGOMP = "-l:libgomp.so.1"


@dataclass(frozen=True)
class Settings:
    """Compiler flags of both builds, and the tested build's plugin options."""

    reference: tuple[str, ...]
    tested: tuple[str, ...]
    options: tuple[str, ...] = ()
    # The tested build runs once with each of these thread counts.
    threads: tuple[int, ...] = (1,)
    # Its POLYLOOM_VARIANT, since the clock would make runs differ.
    pin: str = "model"


def self_check_settings(seed: int) -> Settings:
    """Tests the generator, not the plugin."""
    # C leaves it open which zero is the smaller one, so libm must choose.
    exact = ("-ffp-contract=off", *(f"-fno-builtin-{function}" for function
                                    in ("fmin", "fmax", "fminf", "fmaxf")))
    return Settings(
        ("-O3", *exact, *["-march=native"] * (seed % 2)),
        ("-O0", *exact, "-gline-tables-only",
         "-fsanitize=address,undefined", "-fno-sanitize-recover=all"))


def _random_options(dice: Dice) -> list[str]:
    options = []
    if dice.chance(0.75):
        options.append("-polyloom-force")
        if dice.chance(0.65):
            sizes = ",".join(str(dice.randint(2, 17)) for _ in range(3))
            options.append(f"-polyloom-tile-sizes={sizes}")
    if dice.chance(0.3):
        first = dice.pick(512, 1024, 2048, 4096)
        options.append(
            f"-polyloom-cache-sizes={first},{4 * first},{16 * first}")
    if dice.chance(0.35):
        name = dice.weighted(
            {"original": 1, "distributed": 1, "fused": 2, "skewed": 2})
        options.append(f"-polyloom-candidate={name}")
    return options


def _thread_options(dice: Dice) -> list[str]:
    options = ["-polyloom-parallel"]
    if dice.chance(0.3):
        options.append("-polyloom-omp-backend=llvm")
    if dice.chance(0.3):
        name = dice.pick("dynamic", "guided", "runtime")
        options.append(f"-polyloom-omp-schedule={name}")
    if dice.chance(0.15):
        options.append(f"-polyloom-omp-chunk={dice.randint(1, 9)}")
    return options


def random_settings(seed: int, plugin: Path, extra: list[str],
                    gpu: str | None = None,
                    threads: bool = False) -> Settings:
    """An option in `extra` replaces the random one of the same name."""
    dice = Dice(f"settings {seed}")
    flags = ["-O2" if dice.chance(0.2) else "-O3"]
    if dice.chance(0.5):
        flags.append("-march=native")
    if dice.chance(0.15):
        flags.append("-ffp-contract=off")
    libraries = []
    if gpu:
        extra = ["-polyloom-target=gpu", f"-polyloom-gpu-api={gpu}", *extra]
        driver = "test/stand-in" if gpu == "cuda" else "opencl/lib"
        libraries = [str(plugin.with_name("libpolyloom_gpu.a")),
                     f"-Wl,-rpath,{plugin.parents[1] / driver}"]
    chosen = ["-polyloom-profile", *_random_options(dice)]
    if threads:
        chosen += _thread_options(dice)
        gnu = "-polyloom-omp-backend=llvm" not in chosen + extra
        libraries += [_LIBGOMP] * (gnu and dice.chance(0.7))
    # clang's own OpenMP needs libomp, and a program can have only one runtime.
    if _LIBGOMP not in libraries:
        flags.append("-fopenmp")
    if dice.chance(0.2):
        flags.append(dice.pick("-fstack-protector-strong",
                               "-fstack-protector-all"))
    # Remarks have their lines in any case; tables take time to write.
    debug = ["-gline-tables-only"] * dice.chance(0.3)
    if dice.chance(0.4):  # Leaves the routines of a kernel to the plugin.
        flags += ["-mllvm", "-inline-threshold=-100000"]
    given = {option.partition("=")[0] for option in extra}
    options = [option for option in chosen
               if option.partition("=")[0] not in given]
    return Settings(
        tuple(flags),
        (*flags, f"-fpass-plugin={plugin}", "-Rpass=polyloom",
         *debug, "-fverify-intermediate-code", *libraries),
        (*options, *extra), (1, 2, 3, 7) if threads else (1,),
        dice.pick("model", "1", "2", "3"))
