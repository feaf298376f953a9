"""The programs of each suite."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import permutations
from pathlib import Path

from fuzzer.timed import OFTEN, SELDOM, timed_source
from fuzzer.unit import TIMER

from .model import BenchError, Program

PROGRAMS = Path(__file__).resolve().parent / "programs"
GENERATED = "generated"
GENERATED_SEEDS = range(1, 25)
REPEATED = "repeated"
REPEATED_SEEDS = range(1001, 1301)
SHRUNK = "shrunk"
DIVISORS = (2, 5, 12, 25, 50)


def written(suite: str, source: Path) -> Program:
    """A comment `FLAGS: ...` on the first line gives its flags."""
    _, _, line = source.read_text().splitlines()[0].partition(" FLAGS:")
    flags = tuple(f for f in line.split() if not f.startswith("-march="))
    march = re.search(r"-march=(\S+)", line)
    return Program(suite, source.stem, (source,), flags,
                   march=march[1] if march else None)


def folder(suite: str) -> list[Program]:
    return [written(suite, source)
            for source in sorted((PROGRAMS / suite).iterdir())
            if source.suffix in (".c", ".cpp", ".f90", ".rs")]


def orders() -> list[Program]:
    return [Program("orders", outer + middle + inner,
                    (PROGRAMS / "orders/matmul.c",),
                    (f"-DOUTER={outer}", f"-DMIDDLE={middle}",
                     f"-DINNER={inner}"))
            for outer, middle, inner in permutations("ijk")]


def products(suite: str, sizes: tuple[int, ...]) -> list[Program]:
    kinds = (("double", "dgemm"), ("float", "sgemm"))
    return [Program(suite, f"{real}_{n}",
                    (PROGRAMS / "products/product.c",), (f"-DREAL={real}",),
                    (str(n),), f"cblas_{routine}")
            for real, routine in kinds for n in sizes]


def sweep() -> list[Program]:
    around_powers = {2**k + d for k in range(5, 12) for d in (-1, 0, 1)}
    sizes = sorted(around_powers.union(range(2, 33)))
    return [Program("sweep", f"{program.name}_{n}", program.sources,
                    arguments=(str(n),))
            for program in folder("sweep") for n in sizes]


def polybench(tree: Path) -> list[Program]:
    """The kernels of a PolyBench/C tree, which is only ever read."""
    tree = tree.resolve()
    utilities = tree / "utilities"
    listing = utilities / "benchmark_list"
    if not listing.is_file():
        raise BenchError(f"{tree} is not a PolyBench/C tree: "
                         "it has no utilities/benchmark_list")
    flags = ("-DLARGE_DATASET", "-DPOLYBENCH_TIME", "-DPOLYBENCH_DUMP_ARRAYS",
             "-include", str(PROGRAMS / "polybench_hash.h"), f"-I{utilities}")
    sources = [tree / line for line in listing.read_text().split()]
    return [Program("polybench", source.stem,
                    (source, utilities / "polybench.c"), flags,
                    isolating_flags=("-finline-hint-functions",))
            for source in sources]


def shrunk() -> list[Program]:
    """The C and C++ programs of three suites, called often at lesser sizes."""
    return [replace(program, suite=SHRUNK, name=f"{program.name}_{divisor}",
                    flags=("-DSHRUNK",), arguments=(str(divisor),))
            for suite in ("kernels", "styles", "families")
            for program in folder(suite)
            if program.sources[0].suffix in (".c", ".cpp")
            for divisor in DIVISORS]


def generated(suite: str, place: Path) -> list[Program]:
    """Random kernels of tools/fuzz, whose sources this writes to `place`."""
    place.mkdir(parents=True, exist_ok=True)
    programs = []
    often = suite == REPEATED
    for seed in REPEATED_SEEDS if often else GENERATED_SEEDS:
        source = place / f"seed_{seed}.c"
        source.write_text(timed_source(seed, OFTEN if often else SELDOM))
        programs.append(Program(suite, source.stem, (source, TIMER)))
    return programs


# The written programs, which are what `all` stands for.
SUITES: dict[str, Callable[[], list[Program]]] = {
    "kernels": partial(folder, "kernels"),
    "styles": partial(folder, "styles"),
    "families": partial(folder, "families"),
    "matmul": partial(folder, "matmul"),
    "orders": orders,
    "small": partial(products, "small", (8, 11, 16, 20, 27, 32, 45, 48, 64)),
    "products": partial(products, "products", (1000, 1024, 1200, 2001)),
    "losses": partial(folder, "losses"),
    "sizes": partial(folder, "sizes"),
    "reach": partial(folder, "reach"),
    "lanes": partial(folder, "lanes"),
    "fusion": partial(folder, "fusion"),
    "bulky": partial(folder, "bulky"),
    "sweep": sweep,
    "large": partial(folder, "large"),
}


def executables() -> list[Program]:
    """The programs of all suites, each once however many sizes it runs at."""
    distinct = {}
    for suite in SUITES.values():
        for program in suite():
            sizes = "".join(f"_{each}" for each in program.arguments)
            distinct[program.sources, program.flags] = replace(
                program, name=program.name.removesuffix(sizes), arguments=())
    return sorted(distinct.values(), key=lambda program: program.label)
