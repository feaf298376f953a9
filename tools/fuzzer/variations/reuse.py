"""A last nest whose result has another type than what came before it.

Configurations then put that result where an array is that is dead by then.
"""

from collections.abc import Iterator
from dataclasses import replace

from ..builder import Builder
from ..datatypes import F32, F64, I16, I32, I64, U8, U32, U64
from ..intervals import require
from ..tree import Access, Assign, Block, Expr, If, Loop, Var, reads_data, walk
from ..values import combine, constant, convert


def _stores(block: Block, around: tuple[Loop, ...] = ()
            ) -> Iterator[tuple[Access, tuple[Loop, ...]]]:
    """The elements that loops write, each with the loops around it."""
    for statement in block:
        match statement:
            case Assign(Access() as target) if around:
                yield target, around
            case Loop():
                yield from _stores(statement.body, (*around, statement))
            case If():
                yield from _stores(statement.then, around)


def _variables(root: object) -> set[Var]:
    return {node for node in walk(root) if isinstance(node, Var)}


def add_follower(b: Builder) -> None:
    """Goes over the result of an earlier nest again, so that they may fuse."""
    dice = b.dice
    stores = [(target, loops) for target, loops in _stores(b.body)
              if not (target.type.lanes or reads_data(target.subscripts))
              and _variables(target) <= {*b.params, *(x.var for x in loops)}]
    require(bool(stores), "no result to follow")
    source, loops = dice.pick(stores[-1], dice.choice(stores))
    earlier = next(t for t in b.tensors if t.name == source.name)
    type = dice.weighted({
        t: weight for t, weight in {F32: 6, F64: 6, I16: 2, I32: 2, U32: 1,
                                    I64: 2, U64: 1, U8: 1}.items()
        if t is not b.type})
    alike = not (earlier.scratch or earlier.members) and dice.chance(0.8)
    result = b.private_tensor(earlier.rank, type,
                              shape=earlier.shape if alike else "")
    cell = Access(result.name, type, source.subscripts)
    value: Expr = dice.pick(
        convert(source, type), constant(b, type),
        combine("*", source, constant(b, type), type),
        combine("+", source, loops[-1].var, type))
    body: Block = (Assign(cell, value),)
    if dice.chance(0.25):
        body += (Assign(cell, combine("+", cell, source, type)),)
    for loop in reversed(loops):
        if loop.var in _variables(body):
            body = (replace(loop, body=body, cursors=()),)
    for statement in body:
        b.add(statement)
