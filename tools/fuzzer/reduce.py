"""Shrinks a failing program while it stays free of undefined behaviour."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from .generate import is_defined, without_unused
from .tree import (Access, Argument, Assign, Binary, Call, Cast, Config, Const,
                   Define, Expr, Holes, If, Lane, Lookup, Loop, Node, Program,
                   Scalar, Select, parts, substitute, walk)


def _statement_variants(block: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    """`block` with a statement dropped or a loop or branch unwrapped."""
    for n, statement in enumerate(block):
        if isinstance(statement, Define):
            # Its uses go with it, in favour of something that it is made of.
            var = statement.var
            for value in (Const(0), *_simpler(statement.value)):
                yield block[:n] + substitute(block[n + 1:], var,
                                             Cast(var.type, value))
            continue
        splices: list[tuple[Any, ...]] = [()]
        if isinstance(statement, Loop):
            first = Cast(statement.var.type, statement.start)
            splices.append(substitute(statement.body, statement.var, first))
            if statement.cursors:
                splices.append((replace(statement, cursors=()),))
            if statement.step > 1:
                splices.append((replace(statement, step=1),))
            splices += [(replace(statement, body=body),)
                        for body in _statement_variants(statement.body)]
        elif isinstance(statement, If):
            splices += [statement.then, statement.otherwise]
            splices += [(replace(statement, then=then),)
                        for then in _statement_variants(statement.then)]
        for splice in splices:
            yield block[:n] + splice + block[n + 1:]


def _simpler(expr: Expr) -> list[Expr]:
    """Candidates of which none turns a vector into a scalar, or the reverse."""
    match expr:
        case Cast(type) if type.lanes:
            return []
        case Access() | Scalar() | Argument() if expr.type.lanes:
            return [Cast(expr.type, Const(1))]
        case Binary(_, left, right) | Select(_, left, right):
            return [left, right]
        case Cast(_, operand) | Call(_, _, operand):
            return [operand]
        case Lookup(values, type):
            return [Const(values[0], type)]
        case Access() | Scalar() | Lane():
            return [Const(1, expr.type)]
    return []


def _expression_variants(item: Any, stored: bool = False) -> Iterator[Any]:
    """`item` with one expression simplified; a `stored` one stays a place."""
    if isinstance(item, tuple):
        for n, part in enumerate(item):
            for variant in _expression_variants(part):
                yield item[:n] + (variant,) + item[n + 1:]
    elif isinstance(item, Node):
        if isinstance(item, Expr) and not stored:
            yield from _simpler(item)
        fields = dict(parts(item))
        for name, part in fields.items():
            if name != "cursors":
                for variant in _expression_variants(
                        part, name in ("target", "source", "mask")):
                    yield type(item)(**{**fields, name: variant})


def _smaller_configs(config: Config) -> Iterator[Config]:
    if config.overlaps:
        yield replace(config, overlaps=())
    if config.gates:
        yield replace(config, gates={})
    if config.protected:
        yield replace(config, protected=False)
    if config.holes is not Holes.NO_HOLES:
        yield replace(config, holes=Holes.NO_HOLES)
    if config.traps:
        yield replace(config, traps=False)
    for name, value in config.values.items():
        for smaller in dict.fromkeys((2, value // 2, value - 1)):
            if 0 <= smaller < value:
                yield replace(config, values={**config.values, name: smaller})


def _fewer_configs(program: Program) -> Iterator[Program]:
    if len(program.configs) > 1:
        middle = len(program.configs) // 2
        for half in program.configs[middle:], program.configs[:middle]:
            yield replace(program, configs=half)


def _fewer_statements(program: Program) -> Iterator[Program]:
    for body in _statement_variants(program.body):
        if any(isinstance(node, Assign | Loop) for node in walk(body)):
            yield replace(program, body=body)


def _plainer_signature(program: Program) -> Iterator[Program]:
    for attribute in program.attributes:
        yield replace(program, attributes=tuple(
            a for a in program.attributes if a != attribute))
    if program.specifiers and "always_inline" not in program.attributes:
        yield replace(program, specifiers="")
    if program.in_struct:
        yield replace(program, in_struct=frozenset())
    if program.restrict:
        yield replace(program, restrict=frozenset())


def _simpler_expressions(program: Program) -> Iterator[Program]:
    for body in _expression_variants(program.body):
        yield replace(program, body=body)


def _smaller_sizes(program: Program) -> Iterator[Program]:
    if len(program.configs) == 1:
        for config in _smaller_configs(program.configs[0]):
            yield replace(program, configs=(config,))


_PASSES = (_fewer_configs, _fewer_statements, _plainer_signature,
           _simpler_expressions, _smaller_sizes)


def reduce(program: Program, fails: Callable[[Program], bool],
           seconds: float) -> Program:
    """The smallest variant found in time for which `fails` still holds."""
    deadline = time.monotonic() + seconds
    before = None
    while program is not before:
        before = program
        for variants in _PASSES:
            # A success keeps the position: what lies before it was refused.
            position = 0
            while variant := next(islice(variants(program), position, None),
                                  None):
                if time.monotonic() > deadline:
                    return program
                variant = without_unused(variant)
                if (all(is_defined(variant, c) for c in variant.configs)
                        and fails(variant)):
                    program = variant
                    if variants is _fewer_configs:
                        position = 0  # Both halves of a half are new.
                else:
                    position += 1
    return program
