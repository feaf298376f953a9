"""Proves that an array may take over the storage of one of another type.

Allocated storage has the type of the last store to it (C11 6.5p6), so no load
may meet what was stored through the other array.
"""

from .tree import (Access, Array, Assign, Block, If, Loop, Swap, reads_data,
                   walk)


def _accesses(root: object, name: str) -> set[Access]:
    return {node for node in walk(root)
            if isinstance(node, Access) and node.name == name}


def _stores_first(block: Block, name: str, stored: frozenset[Access]) -> bool:
    """Whether each load of `name` surely follows a store to its element."""
    for statement in block:
        read: object = statement
        inner: tuple[Block, ...] = ()
        match statement:
            case Assign(Access() as target, value):
                read = target.subscripts, value
            case Loop():
                read = statement.start, statement.bound
                inner = (statement.body,)
            case If(condition, then, otherwise):
                read, inner = condition, (then, otherwise)
        if not (_accesses(read, name) <= stored
                and all(_stores_first(b, name, stored) for b in inner)):
            return False
        if (isinstance(statement, Assign)
                and isinstance(statement.target, Access)
                and not reads_data(statement.target.subscripts)):
            stored |= {statement.target}
    return True


def may_take_over(body: Block, guest: Array, host: Array) -> bool:
    """`host` is dead by the first statement that has `guest`, which in turn
    reads only what it has written."""
    if guest.type is host.type or guest.members or host.members:
        return False
    if any(isinstance(node, Swap)
           and {node.first, node.second} & {guest.name, host.name}
           for node in walk(body)):
        return False
    first = next((n for n, statement in enumerate(body)
                  if _accesses(statement, guest.name)), len(body))
    return (not _accesses(body[first:], host.name)
            and _stores_first(body[first:], guest.name, frozenset()))
