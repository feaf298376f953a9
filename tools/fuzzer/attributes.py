"""Function attributes and linkage for a kernel, of those the host can run."""

import platform
from dataclasses import replace
from functools import cache
from pathlib import Path

from .dice import Dice
from .tree import Argument, Program, walk

_V3 = "avx2 fma bmi2 movbe"
_V4 = "avx512f avx512vl avx512bw avx512dq avx512cd"

# Each with the flags of /proc/cpuinfo that it needs.
_TARGETS = {
    "sse4.2": "sse4_2", "avx": "avx", "avx2": "avx2", "fma": "fma",
    "avx2,fma": "avx2 fma", "bmi2,popcnt": "bmi2 popcnt", "no-avx": "",
    "no-avx2": "", "no-fma": "", "no-sse4.1": "", "arch=x86-64": "",
    "arch=x86-64-v2": "sse4_2", "arch=x86-64-v3": _V3, "arch=haswell": _V3,
    "tune=znver3": "", "tune=skylake": "", "avx512f": "avx512f",
    "avx512f,avx512vl": "avx512f avx512vl", "arch=x86-64-v4": _V4,
    "arch=skylake-avx512": _V4}
_CLONES = ('target_clones("avx2", "default")',
           'target_clones("arch=x86-64-v3", "sse4.2", "default")')

# A kernel takes at most one attribute of each group.
_X86_GROUPS = (
    ("ms_abi", "ms_abi", "preserve_most", "preserve_most", "preserve_all",
     "preserve_none", "regcall", "vectorcall", "swiftcall"),
    tuple(f'zero_call_used_regs("{which}")'
          for which in ("used-gpr", "used", "all-gpr", "all-arg", "all")),
    ("force_align_arg_pointer",),
)
_GROUPS = (
    tuple(f"min_vector_width({bits})" for bits in (128, 256, 512)),
    ("hot", "hot", "hot", "cold", "minsize"),
    ('section(".text.kernels")', 'section("kernels")'),
    ("aligned(32)", "aligned(256)", "aligned(4096)"),
    ('no_sanitize("address")', 'no_sanitize("undefined", "thread")',
     "disable_sanitizer_instrumentation", "no_instrument_function"),
    ("no_builtin", 'no_builtin("memset", "memcpy")', 'no_builtin("malloc")'),
    ("no_stack_protector",),
    ("patchable_function_entry(5)", "patchable_function_entry(7, 2)"),
    ("used", "retain", "nodebug", "nothrow", "noduplicate", "convergent",
     "flatten", "disable_tail_calls", "nomerge", "no_split_stack"),
)
_LINKAGES: dict[tuple[str, tuple[str, ...]], int] = {
    ("", ()): 8, ("static", ()): 3, ("static inline", ()): 1,
    ("static inline", ("always_inline",)): 2, ("", ("weak",)): 2,
    ("", ('visibility("hidden")',)): 1, ("", ('visibility("protected")',)): 1}


@cache
def host_features() -> frozenset[str] | None:
    """The processor's flags, or None if it is no x86-64."""
    if platform.machine() != "x86_64":
        return None
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return frozenset(next(
        line for line in lines if line.startswith("flags")).split())


def with_attributes(dice: Dice, program: Program) -> Program:
    features = host_features()
    specifiers, linkage = dice.weighted(_LINKAGES)
    groups = dice.sample(_GROUPS, dice.randint(1, 3))
    chosen = [*linkage, *(dice.choice(group) for group in groups)]
    if features is not None:
        special = [dice.choice(group) for group, share
                   in zip(_X86_GROUPS, (0.35, 0.2, 0.08)) if dice.chance(share)]
        # Clones cannot agree on how to pass a vector, and take few attributes.
        if (dice.chance(0.06) and not any(isinstance(node, Argument)
                                          for node in walk(program.body))):
            return replace(program, attributes=(dice.choice(_CLONES),))
        if dice.chance(0.5):
            target = dice.choice([name for name, needs in _TARGETS.items()
                                  if features.issuperset(needs.split())])
            special.append(f'target("{target}")')
        chosen += special
    return replace(program, attributes=tuple(chosen), specifiers=specifiers)
