"""The immutable syntax tree of a generated program.

Expressions mean what they mean in C, implicit conversions included.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

from .datatypes import I32, Type, common
from .kinds import Kinds

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
SHIFTS = ("<<", ">>")


class Node:
    """A part of a kernel's body."""


class Expr(Node):
    type: Type


@dataclass(frozen=True)
class Const(Expr):
    value: float
    type: Type = I32


@dataclass(frozen=True)
class Var(Expr):
    """An integer that no statement assigns: an iterator, a parameter or
    what a `Define` names."""

    name: str
    type: Type


@dataclass(frozen=True)
class Scalar(Expr):
    """A local variable, which starts as 1; a vector's other lanes as 0."""

    name: str
    type: Type


@dataclass(frozen=True)
class Argument(Expr):
    """A vector that the kernel is passed by value."""

    name: str
    type: Type


@dataclass(frozen=True)
class Access(Expr):
    name: str
    type: Type
    subscripts: tuple[Expr, ...]
    member: int | None = None


@dataclass(frozen=True)
class Lookup(Expr):
    """An element of a `static const` table."""

    values: tuple[float, ...]
    type: Type
    index: Expr


@dataclass(frozen=True)
class Gate(Expr):
    """`mask test 0`, for an array whose `gate` is that test.

    It can hold only where the configuration opens the mask's first subscript.
    """

    test: str
    mask: Access
    type: Type = I32


@dataclass(frozen=True)
class Lane(Expr):
    type: Type
    operand: Expr
    number: int


@dataclass(frozen=True)
class Binary(Expr):
    """`op` is a C operator, "min", "max", "fmin" or "fmax"."""

    op: str
    left: Expr
    right: Expr

    @cached_property
    def type(self) -> Type:  # type: ignore[override]
        if self.op in COMPARISONS or self.op == "&&":
            return I32
        if self.op in SHIFTS:
            return common(self.left.type, self.left.type)
        return common(self.left.type, self.right.type)


@dataclass(frozen=True)
class Cast(Expr):
    """To a vector, it puts a value of the lanes' type into each lane."""

    type: Type
    operand: Expr


@dataclass(frozen=True)
class Select(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr

    @cached_property
    def type(self) -> Type:  # type: ignore[override]
        return common(self.then.type, self.otherwise.type)


@dataclass(frozen=True)
class Call(Expr):
    """A function of libm, by the name of its double version."""

    function: str
    type: Type
    operand: Expr


@dataclass(frozen=True)
class Assign(Node):
    target: Access | Scalar
    value: Expr


@dataclass(frozen=True)
class Define(Node):
    """Names an integer for the rest of the block."""

    var: Var
    value: Expr


@dataclass(frozen=True)
class If(Node):
    condition: Expr
    then: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class Loop(Node):
    """`for (var = start; var test bound; var += step)`.

    The test "-->" stands for `for (var = start; var-- > bound;)`. Each of
    `cursors` has `var` as its last subscript and is reached through a pointer
    that the loop bumps. If `by` is given, it takes the place of a `step` of 1.
    The test "while" goes on until the Scalar `by`, which each iteration divides
    by three, is zero; `bound` then only says how long that may take.
    """

    var: Var
    start: Expr
    test: str
    bound: Expr
    step: int
    body: Block
    cursors: tuple[Access, ...] = ()
    by: Expr | None = None


@dataclass(frozen=True)
class Break(Node):
    """Leaves the loop around it."""


@dataclass(frozen=True)
class Check(Node):
    """Leaves the kernel through longjmp unless 0 <= index < limit."""

    index: Expr
    limit: Var


@dataclass(frozen=True)
class Swap(Node):
    """Exchanges the pointers to two arrays of the same shape."""

    first: str
    second: str


@dataclass(frozen=True)
class Fill(Node):
    target: Access
    count: Expr
    byte: int


@dataclass(frozen=True)
class Copy(Node):
    function: str
    target: Access
    source: Access
    count: Expr


Statement = Assign | Define | If | Loop | Break | Check | Swap | Fill | Copy
Block = tuple[Statement, ...]


class Layout(Enum):
    FLAT = auto()    # a[i * ld + j]
    NESTED = auto()  # a[i][j], of fixed or variable length
    ROWS = auto()    # a[i][j], through a table of row pointers
    LOCAL = auto()   # a[i], on the kernel's stack


@dataclass(frozen=True)
class Array:
    """`extents` has every dimension but the first; for LOCAL, the only one.

    With `members`, an element is a struct of that many values of `type`.
    With a `gate`, the array is a mask for that test, and nothing writes it.
    """

    name: str
    type: Type
    layout: Layout
    extents: tuple[Expr, ...]
    members: int = 0
    gate: str = ""

    @property
    def element_bytes(self) -> int:
        return self.type.bits // 8 * (self.members or self.type.lanes or 1)


@dataclass(frozen=True)
class Overlap:
    """Element 0 of `guest` is element `shift` of `host`.

    If their types differ, `guest` takes over the storage once `host` is dead,
    and starts at the multiple of 8 bytes at or below that element.
    """

    guest: str
    host: str
    shift: int


class Data(Enum):
    """What memory holds at first; the names are those of program.h."""

    POSITIVE = auto()
    SIGNED = auto()
    COARSE = auto()
    NEAR_ONE = auto()
    ZEROS = auto()
    SPECIAL = auto()


class Holes(Enum):
    """What stands for a row that is not used, as in program.h."""

    NO_HOLES = auto()
    NO_SLOTS = auto()
    NULL_ROWS = auto()
    WILD_ROWS = auto()


@dataclass(frozen=True)
class Limits:
    """The most that one call may run, and that one region may hold.

    The defaults for memory are those of runtime/pages.h.
    """

    statements: int = 1_500_000
    region_bytes: int = 4 << 20
    rows: int = 2048


@dataclass(frozen=True)
class Config:
    """The inputs of one call of a kernel.

    `gates` has for a mask the first and last value of its first subscript
    where it may be open; a mask without an entry may be open anywhere. If
    `protected`, the kernel has only the access to memory that it needs, and
    arrays that it does not touch are null.
    """

    values: dict[str, int]
    overlaps: tuple[Overlap, ...] = ()
    data: Data = Data.POSITIVE
    guard_after: bool = True
    reversed_rows: bool = False
    gates: dict[str, tuple[int, int]] = field(default_factory=dict)
    protected: bool = False
    holes: Holes = Holes.NO_HOLES
    traps: bool = False
    limits: Limits = Limits()


@dataclass(frozen=True)
class Program:
    """`in_struct` names the arguments that are passed in memory.

    `specifiers` are the words before the kernel's return type.
    """

    seed: int
    params: tuple[Var, ...]
    arrays: tuple[Array, ...]
    body: Block
    configs: tuple[Config, ...]
    in_struct: frozenset[str] = frozenset()
    restrict: frozenset[str] = frozenset()
    attributes: tuple[str, ...] = ()
    specifiers: str = ""
    kinds: Kinds = frozenset()

    @property
    def name(self) -> str:
        return f"kernel_{self.seed}"

    @property
    def caller(self) -> str:
        return f"call_{self.seed}"

    @property
    def passed_arrays(self) -> list[Array]:
        return [a for a in self.arrays if a.layout is not Layout.LOCAL]


def parts(node: Node) -> Iterator[tuple[str, object]]:
    """The constructor arguments of `node`."""
    for name in getattr(node, "__match_args__"):
        yield name, getattr(node, name)


def walk(root: object) -> Iterator[Node]:
    """Every node in a node or in a tuple of nodes, parents first."""
    if isinstance(root, Node):
        yield root
        for _, part in parts(root):
            yield from walk(part)
    elif isinstance(root, tuple):
        for item in root:
            yield from walk(item)


def substitute(item: Any, old: Expr, new: Expr) -> Any:
    """A node or a tuple of nodes, with `new` wherever it had `old`."""
    if item == old:
        return new
    if isinstance(item, tuple):
        return tuple(substitute(part, old, new) for part in item)
    if isinstance(item, Node):
        return type(item)(*(substitute(part, old, new)
                            for _, part in parts(item)))
    return item


def reads_data(root: object) -> bool:
    return any(isinstance(node, Access | Scalar) for node in walk(root))


def breaks(block: Block) -> bool:
    """Whether `block` may leave the loop whose body it is."""
    return any(isinstance(each, Break)
               or (isinstance(each, If) and breaks(each.then + each.otherwise))
               for each in block)


def plus(expr: Expr, amount: int) -> Expr:
    if isinstance(expr, Const):
        return Const(expr.value + amount, expr.type)
    if amount == 0:
        return expr
    return Binary("+" if amount > 0 else "-", expr, Const(abs(amount)))


def flat_index(array: Array, subscripts: tuple[Expr, ...]) -> Expr:
    index = subscripts[0]
    for extent, subscript in zip(array.extents, subscripts[1:]):
        index = Binary("+", Binary("*", index, extent), subscript)
    return index
