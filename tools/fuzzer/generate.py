"""Turns a seed into a program that is free of undefined behaviour."""

from collections.abc import Sequence
from dataclasses import replace

from . import configs, families
from .attributes import with_attributes
from .builder import Builder
from .dice import Dice
from .flatten import flattened
from .intervals import Undefined, require
from .kinds import GUARDED, Kind, Kinds, choose_kinds
from .layouts import Layouts
from .noise import add_statement
from .placement import place
from .tree import (Access, Array, Config, Const, Layout, Loop, Program, Swap,
                   Var, walk)
from .unrolling import unrolled
from .variations import VARIED, reuse, vary


def is_defined(program: Program, config: Config) -> bool:
    try:
        place(program, config)
    except Undefined:
        return False
    return True


def without_unused(program: Program) -> Program:
    """Drops the arrays and parameters that the body does not mention."""
    used: set[str] = set()
    for node in walk(program.body):
        if isinstance(node, Access | Var):
            used.add(node.name)
        elif isinstance(node, Swap):
            used.update((node.first, node.second))
    arrays = tuple(a for a in program.arrays if a.name in used)
    used.update(e.name for a in arrays for e in a.extents
                if isinstance(e, Var))
    return replace(
        program, arrays=arrays, in_struct=program.in_struct & used,
        restrict=program.restrict & used,
        params=tuple(p for p in program.params if p.name in used),
        configs=tuple(
            replace(c, values={k: v for k, v in c.values.items() if k in used},
                    gates={k: v for k, v in c.gates.items() if k in used},
                    overlaps=tuple(o for o in c.overlaps
                                   if {o.guest, o.host} <= used))
            for c in program.configs))


def write_body(b: Builder) -> None:
    if Kind.ALLOCATED in b.kinds:
        families.scalars.scratch_row(b)
    else:
        b.dice.weighted(families.WEIGHTS)(b)
    if len(b.body) == 1 and b.dice.chance(0.15):
        b.dice.weighted(families.WEIGHTS)(b)
    require(sum(isinstance(s, Loop) for s in b.body) <= 3, "too many nests")
    require(b.kinds & VARIED <= set(b.varied), "a kind is missing")
    if Kind.REUSE in b.kinds:
        reuse.add_follower(b)
    for scalar in [s for s in b.scalars if b.dice.chance(0.35)] + b.results:
        out = b.private_tensor(1, scalar.type)
        b.assign(Access(out.name, out.type, (Const(0),)), scalar)


def _restrict(b: Builder) -> frozenset[str]:
    if any(isinstance(node, Swap) for node in walk(b.body)):
        return frozenset()
    # Only under restrict is a guarded cell likely to move into a register.
    share = b.dice.weighted({0.0: 15, 0.5: 2,
                             1.0: 12 if b.kinds & GUARDED else 2})
    return frozenset(t.name for t in b.tensors if b.dice.chance(share))


def _in_struct(dice: Dice, params: tuple[Var, ...],
               arrays: tuple[Array, ...]) -> frozenset[str]:
    if not dice.chance(0.15):
        return frozenset()
    declared = {e for a in arrays if a.layout is Layout.NESTED
                for e in a.extents}
    return frozenset(
        [p.name for p in params if p not in declared]
        + [a.name for a in arrays if a.layout in (Layout.FLAT, Layout.ROWS)])


def assemble(seed: int, b: Builder, layouts: Layouts) -> Program:
    """The kernel with its signature, as yet without inputs."""
    params = (*b.params, *layouts.leading)
    return Program(seed, params, layouts.arrays, b.body, (),
                   _in_struct(b.dice, params, layouts.arrays), _restrict(b),
                   kinds=b.kinds)


def _attempt(seed: int, dice: Dice, kinds: Kinds) -> Program:
    b = Builder(dice, kinds, add_statement, vary)
    write_body(b)
    usual = [s for kind in configs.BENIGN if (s := configs.sample(b, kind))]
    require(len(usual) >= 3, "rarely defined")
    sizes = configs.EXTREME + configs.SHORT * (Kind.FOLDING in kinds)
    extreme = [s for kind in sizes if (s := configs.sample(b, kind))]
    layouts = Layouts(b, usual)
    program = assemble(seed, b, layouts)
    require(Kind.FLAT not in kinds or flattened(program) != program,
            "no nest is rectangular")
    if Kind.UNROLLED in kinds:
        program = replace(program, body=unrolled(dice, program.body))

    def defined(candidates: list[Config]) -> list[Config]:
        return [c for c in candidates if is_defined(program, c)]

    benign = defined([configs.benign(b, layouts, s) for s in usual])
    require(len(benign) >= 2, "rarely defined")
    others = defined([configs.benign(b, layouts, s) for s in extreme]
                     + configs.hostile(b, layouts, program, benign[-2:]))
    if kinds & GUARDED:
        others += defined(configs.gated(dice, program, benign))
    if Kind.REUSE in kinds:
        reusing = defined(configs.overlapping(dice, program, benign, True))
        require(bool(reusing), "no storage can be reused")
        others += reusing
    program = without_unused(replace(program, configs=(*benign, *others)))
    if Kind.ATTRIBUTES in kinds:
        return with_attributes(dice, program)
    return program


def generate(seed: int, choices: Sequence[Kinds] = ()) -> Program:
    """`choices` limits the program's kinds to one of those sets."""
    dice = Dice(f"program {seed}")
    kinds = choose_kinds(dice, choices)
    while True:
        try:
            return _attempt(seed, dice, kinds)
        except Undefined:
            continue
