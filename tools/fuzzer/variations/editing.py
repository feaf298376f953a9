"""What the variations share: parts of an assignment, and ways to change it."""

from collections.abc import Callable

from ..builder import Builder
from ..datatypes import Type
from ..tree import Access, Assign, Expr, Scalar, substitute, walk
from ..values import combine, convert


def point(b: Builder, most: int = 2) -> list[Expr]:
    """Up to `most` of the open iterators, in any order."""
    count = min(len(b.iterators), b.dice.pick(1, most, most))
    return b.dice.sample(b.iterators, count)


def temporary(b: Builder, type: Type) -> Scalar:
    """A scalar that no other statement picks."""
    return Scalar(b.new_name("w"), type)


def new_read(b: Builder, type: Type) -> Access:
    subscripts = point(b)
    return b.at(b.tensor(len(subscripts), type), *subscripts)


def reads(statement: Assign) -> list[Access]:
    """The scalar elements that it reads, but for the one that it writes."""
    return [node for node in walk(statement.value)
            if isinstance(node, Access) and node != statement.target
            and not node.type.lanes]


def some_read(b: Builder, statement: Assign) -> Expr:
    """Data in the type of the target, mostly some that is read anyway."""
    type, known = statement.target.type, reads(statement)
    if known and b.dice.chance(0.8):
        return convert(b.dice.choice(known), type)
    return new_read(b, type)


def with_term(b: Builder, statement: Assign, term: Expr) -> Assign:
    """Adds `term` to the value, or subtracts one from the other."""
    left, right = b.dice.shuffled([statement.value, term])
    return Assign(statement.target, combine(b.dice.pick("+", "+", "+", "-"),
                                            left, right, statement.target.type))


def with_changed_operand(b: Builder, statement: Assign,
                         change: Callable[[Expr], Expr]) -> Assign:
    """Passes an element that is read through `change`, or else the value."""
    type = statement.target.type
    known = [read for read in reads(statement) if read.type is type]
    if known and b.dice.chance(0.7):
        read = b.dice.choice(known)
        return Assign(statement.target, substitute(
            statement.value, read, convert(change(read), type)))
    return Assign(statement.target,
                  convert(change(convert(statement.value, type)), type))
