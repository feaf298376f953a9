"""Assembles a kernel's body, spelling its loops and subscripts at random."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from enum import Enum, auto

from .datatypes import (F32, F64, I8, I16, I32, I64, U8, U16, U32, U64, Type,
                        promoted)
from .dice import Dice
from .kinds import FLOATING, Kind, Kinds
from .tree import (Access, Assign, Binary, Block, Cast, Check, Const, Define,
                   Expr, If, Loop, Scalar, Statement, Var, plus, reads_data,
                   walk)

ELEMENT_TYPES = {F64: 40, F32: 20, I32: 9, U32: 6, I64: 5, U64: 4, I16: 4,
                 U16: 3, I8: 3, U8: 6}
INDEX_TYPES = {I32: 50, I64: 22, U64: 14, U32: 9, I16: 2, U16: 1, U8: 2, I8: 1}
ZERO = Const(0)


class Role(Enum):
    """What a parameter is for, which decides the values it is given."""

    SIZE = auto()
    STEPS = auto()
    BASE = auto()
    OFFSET = auto()
    LIMIT = auto()
    GROUP = auto()


@dataclass(frozen=True)
class Tensor:
    """An array whose layout is still open. Equal `shape`, equal layout.

    No statement but those that made it picks a `private` one. `rows` asks for
    a table of row pointers, and `gate` is that of an Array.
    """

    name: str
    type: Type
    rank: int
    shape: str
    members: int = 0
    scratch: bool = False
    private: bool = False
    rows: bool = False
    gate: str = ""


class Builder:
    """`disturb` may add a statement wherever a loop's body starts or ends.

    `vary` may exchange each assignment and loop inside a loop for one with
    the hazards of `kinds`, and counts in `varied` how often it did.
    """

    def __init__(self, dice: Dice, kinds: Kinds,
                 disturb: Callable[["Builder"], None],
                 vary: Callable[["Builder", Assign | Loop], Statement]) -> None:
        self.dice = dice
        self.kinds = kinds
        self.varied: Counter[Kind] = Counter()
        self.type = dice.weighted(
            {type: weight for type, weight in ELEMENT_TYPES.items()
             if type.floating or not kinds & FLOATING})
        self.index_type = dice.weighted(INDEX_TYPES)
        self.params: dict[Var, Role] = {}
        self.tensors: list[Tensor] = []
        self.scalars: list[Scalar] = []
        # Scalars that no other statement picks, and whose last value is stored.
        self.results: list[Scalar] = []
        self.iterators: list[Expr] = []
        self.depth = 0
        self._disturb = disturb
        self._vary = vary
        self._names = 0
        self._blocks: list[list[Statement]] = [[]]
        # Each oddity is confined to a share of the kernels: spread evenly,
        # they would leave none regular enough to transform.
        self._noise = dice.weighted({0.0: 5, 0.06: 3, 0.15: 2})
        self._odd_subscripts = dice.weighted({0.0: 6, 0.1: 3, 0.25: 1})
        self._odd_loops = dice.weighted({0.0: 5, 0.2: 3, 0.5: 2})
        self._mixed_types = dice.weighted({0.0: 4, 0.3: 1})
        self._checks = dice.weighted({0.0: 12, 0.4: 1})
        self._cursors = dice.weighted({0.0: 8, 0.8: 1})
        self._records = dice.weighted({0.0: 10, 0.6: 1})
        self._constant_sizes = dice.weighted(
            {0.0: 3 if Kind.FOLDING in kinds else 8, 0.4: 1, 1.0: 1})

    @property
    def body(self) -> Block:
        return tuple(self._blocks[0])

    @property
    def shared_tensors(self) -> list[Tensor]:
        return [tensor for tensor in self.tensors if not tensor.private]

    def new_name(self, prefix: str) -> str:
        self._names += 1
        return f"{prefix}{self._names}"

    def _some_index_type(self) -> Type:
        if self.dice.chance(self._mixed_types):
            return self.dice.weighted(INDEX_TYPES)
        return self.index_type

    def param(self, role: Role, type: Type | None = None) -> Var:
        """A parameter; once there are a few of a kind, often one of them."""
        peers = [p for p, r in self.params.items()
                 if r is role and type in (None, p.type)]
        if role is not Role.LIMIT and self.dice.chance(len(peers) / 4):
            return self.dice.choice(peers)
        var = Var(f"{role.name.lower()}{len(self.params)}",
                  type or promoted(self._some_index_type()))
        self.params[var] = role
        return var

    def size(self) -> Expr:
        if self.dice.chance(self._constant_sizes):
            if Kind.FOLDING in self.kinds and self.dice.chance(0.6):
                return Const(self.dice.randint(2, 13))
            return Const(self.dice.pick(3, 8, 17, 24, 32, 37, 50, 64))
        return self.param(Role.SIZE)

    def tensor(self, rank: int, type: Type | None = None, *,
               plain: bool = False, scratch: bool = False) -> Tensor:
        """A new array. A `plain` one is never an array of structs."""
        if type is None:
            mixed = self.dice.chance(self._mixed_types)
            type = self.dice.choice(
                [t for t in ELEMENT_TYPES if t.floating == self.type.floating]
            ) if mixed else self.type
        records = not (plain or scratch) and self.dice.chance(self._records)
        name = f"a{len(self.tensors)}"
        self.tensors.append(Tensor(name, type, rank, name,
                                   self.dice.pick(2, 3) * records, scratch))
        return self.tensors[-1]

    def private_tensor(self, rank: int, type: Type, *, shape: str = "",
                       rows: bool = False, gate: str = "") -> Tensor:
        name = f"a{len(self.tensors)}"
        self.tensors.append(Tensor(name, type, rank, shape or name,
                                   private=True, rows=rows, gate=gate))
        return self.tensors[-1]

    def twin(self, tensor: Tensor) -> Tensor:
        self.tensors.append(Tensor(f"a{len(self.tensors)}", tensor.type,
                                   tensor.rank, tensor.shape, tensor.members))
        return self.tensors[-1]

    def operand(self, rank: int) -> Tensor:
        """An array to read: sometimes one that the kernel already uses."""
        peers = [t for t in self.shared_tensors
                 if t.rank == rank and t.type is self.type]
        if peers and self.dice.chance(0.15):
            return self.dice.choice(peers)
        return self.tensor(rank)

    def scalar(self, type: Type | None = None) -> Scalar:
        self.scalars.append(Scalar(f"s{len(self.scalars)}", type or self.type))
        return self.scalars[-1]

    def at(self, tensor: Tensor, *subscripts: Expr) -> Access:
        """An element; now and then not quite the one that was asked for."""
        chosen = list(subscripts)
        if self.dice.chance(self._odd_subscripts):
            which = self.dice.randrange(len(chosen))
            chosen[which] = self._twist(chosen[which])
        if self.iterators and self.dice.chance(self._checks):
            self.add(Check(self.dice.choice(chosen),
                           self.param(Role.LIMIT, U64)))
        member = (self.dice.randrange(tensor.members) if tensor.members
                  else None)
        return Access(tensor.name, tensor.type, tuple(chosen), member)

    def _twist(self, index: Expr) -> Expr:
        dice = self.dice
        small = Const(dice.pick(2, 2, 3, 4, 5))

        def moved() -> Expr:
            return Binary("+", index, self.param(Role.OFFSET))

        twists: dict[Callable[[], Expr], int] = {
            lambda: plus(index, dice.pick(1, 1, 2, 3)): 10,
            lambda: plus(index, -1): 2,
            moved: 3,
            lambda: Cast(dice.pick(U8, U8, I8, U16, I16), moved()): 4,
            lambda: Cast(dice.pick(I32, U32), Cast(U32, moved())): 1,
            lambda: Binary("&", moved(), Const(dice.pick(15, 63, 255))): 1,
            lambda: Binary("%", Cast(U32, moved()), small): 1,
            lambda: Binary("*", index, Const(2)): 2,
            lambda: Binary(dice.pick("/", "%"), index, small): 3,
            lambda: Binary(dice.pick("/", "%"), plus(index, -3), small): 1,
            lambda: Binary("min", index, self.size()): 1,
            lambda: Binary("max", plus(Cast(I64, index), -1), ZERO): 1,
            lambda: Binary("+", index, dice.pick(ZERO, *self.iterators)): 2,
            lambda: Binary("&", Access(self.tensor(1, I32, plain=True).name,
                                       I32, (index,)), Const(15)): 1,
        }
        return dice.weighted(twists)()

    def add(self, statement: Statement) -> None:
        self._blocks[-1].append(statement)

    def add_before(self, statement: Statement, levels: int) -> None:
        """Adds it before that many open loops and branches, at most all."""
        self._blocks[max(len(self._blocks) - 1 - levels, 0)].append(statement)

    def add_before_nest(self, statement: Statement) -> None:
        self._blocks[0].append(statement)

    def _add_varied(self, statement: Assign | Loop) -> None:
        self.add(self._vary(self, statement) if self.iterators else statement)

    def assign(self, target: Access | Scalar, value: Expr) -> None:
        self._add_varied(Assign(target, value))

    def define(self, value: Expr, type: Type) -> Var:
        var = Var(self.new_name("t"), type)
        self.add(Define(var, value))
        return var

    @contextmanager
    def when(self, condition: Expr,
             otherwise: Block = ()) -> Iterator[None]:
        self._blocks.append([])
        yield
        self.add(If(condition, tuple(self._blocks.pop()), otherwise))

    def _maybe_disturb(self) -> None:
        if self.dice.chance(self._noise):
            self._disturb(self)

    @contextmanager
    def loop(self, high: Expr, low: Expr = ZERO) -> Iterator[Expr]:
        """Runs over [low, high) or a part of it, in either direction."""
        dice = self.dice
        var = Var(f"i{len(self.iterators)}", self._some_index_type())
        index: Expr = var
        oddity = "none"
        if dice.chance(self._odd_loops):
            oddity = dice.weighted({"down": 4, "step": 3, "step down": 1,
                                    "base": 4, "clip": 2, "<=": 2, "!=": 2})
        if oddity == "base":
            base = self.param(Role.BASE, var.type)
            low = Binary("+", base, low)
            high = Cast(var.type, Binary("+", base, high))
            index = Cast(var.type, Binary("-", var, base))
            oddity = dice.pick("none", "<=", "down",
                               "none" if var.type.signed else "!=")
        elif oddity == "clip":
            low, high = self._clip(low, high)

        self.iterators.append(index)
        self.depth = max(self.depth, len(self.iterators))
        self._blocks.append([])
        self._maybe_disturb()
        yield index
        self._maybe_disturb()
        self.iterators.pop()
        self._add_varied(self._spell(var, low, high, oddity,
                                     tuple(self._blocks.pop())))

    @contextmanager
    def tiles(self, high: Expr) -> Iterator[tuple[Expr, Expr]]:
        """Runs over tiles of [0, high), and gives their ends as loop() takes
        them. Now and then the last tile is not cut short."""
        var = Var(f"i{len(self.iterators)}", promoted(self.index_type))
        size = self.dice.pick(4, 5, 8, 16)
        end = plus(var, size)
        self.iterators.append(var)
        self._blocks.append([])
        yield end if self.dice.chance(0.15) else Binary("min", end, high), var
        self.iterators.pop()
        self.add(Loop(var, ZERO, "<", high, size, tuple(self._blocks.pop())))

    @contextmanager
    def steps(self, high: Expr, step: Expr) -> Iterator[Expr]:
        """Runs over [0, high) by a step that is no constant."""
        var = Var(f"i{len(self.iterators)}", promoted(self.index_type))
        self.iterators.append(var)
        self._blocks.append([])
        yield var
        self.iterators.pop()
        self.add(Loop(var, ZERO, "<", high, 1, tuple(self._blocks.pop()),
                      by=step))

    @contextmanager
    def rounds(self, fuel: Expr) -> Iterator[Expr]:
        """Runs once for each ternary digit of `fuel`, which has 32 bits."""
        var = Var(f"i{len(self.iterators)}", I32)
        left = Scalar(self.new_name("c"), U32)
        self.add(Assign(left, fuel))
        self.iterators.append(var)
        self._blocks.append([])
        yield var
        self.iterators.pop()
        self.add(Loop(var, ZERO, "while", Const(21), 1,
                      tuple(self._blocks.pop()), by=left))

    @contextmanager
    def loops(self, highs: Sequence[Expr],
              low: Expr = ZERO) -> Iterator[list[Expr]]:
        with ExitStack() as stack:
            yield [stack.enter_context(self.loop(high, low)) for high in highs]

    def _clip(self, low: Expr, high: Expr) -> tuple[Expr, Expr]:
        if not self.iterators:
            return low, Binary("min", high, self.size())
        outer = self.dice.choice(self.iterators)
        band = self.dice.randint(1, 9)
        if self.dice.chance(0.5):
            low = Binary("max", Cast(I64, low), plus(Cast(I64, outer), -band))
        return low, Binary("min", high, plus(outer, band))

    def _spell(self, var: Var, low: Expr, high: Expr, oddity: str,
               body: Block) -> Loop:
        step = self.dice.pick(2, 2, 3, 4, 7) if "step" in oddity else 1
        if "down" in oddity:
            if var.type.signed and (step > 1 or self.dice.chance(0.7)):
                return Loop(var, plus(high, -1), ">=", low, -step, body)
            return Loop(var, high, "-->", low, -1, body)
        if oddity == "<=":
            return Loop(var, low, "<=", plus(high, -1), 1, body)
        test = "!=" if oddity == "!=" else "<"
        cursors: tuple[Access, ...] = ()
        if step == 1 and self.dice.chance(self._cursors):
            cursors = _walkable(body, var)
            if cursors and low == ZERO and self.dice.chance(0.4):
                test = "!="
        return Loop(var, low, test, high, step, body, cursors)


def _walkable(body: Block, var: Var) -> tuple[Access, ...]:
    """The accesses of `body` that move by one element with `var`."""
    assignments = tuple(s for s in body if isinstance(s, Assign))
    inner = {var, *(s.var for s in body if isinstance(s, Define))}
    return tuple(dict.fromkeys(
        node for node in walk(assignments)
        if isinstance(node, Access) and node.member is None
        and node.subscripts[-1] == var
        and inner.isdisjoint(walk(node.subscripts[:-1]))
        and not reads_data(node.subscripts)))
