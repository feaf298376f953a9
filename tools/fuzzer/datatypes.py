"""C's arithmetic types on an LP64 target, and its conversion rules."""

from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True, eq=False)
class Type:
    """Compared by identity. `name` is a typedef of runtime/program.h.

    A GNU vector has `lanes` values of the type `lane`, and `bits` is theirs.
    """

    name: str
    bits: int
    signed: bool
    floating: bool = False
    lanes: int = 0
    lane: "Type | None" = None

    @cached_property
    def min(self) -> int:
        return -(1 << (self.bits - 1)) if self.signed else 0

    @cached_property
    def max(self) -> int:
        return self.min + (1 << self.bits) - 1


I8, U8 = Type("i8", 8, True), Type("u8", 8, False)
I16, U16 = Type("i16", 16, True), Type("u16", 16, False)
I32, U32 = Type("i32", 32, True), Type("u32", 32, False)
I64, U64 = Type("i64", 64, True), Type("u64", 64, False)
F32, F64 = Type("f32", 32, True, True), Type("f64", 64, True, True)

# Integer lanes are unsigned, so that they may wrap.
VECTORS = tuple(
    Type(f"{lane.name}v{size}", lane.bits, lane.signed, lane.floating,
         8 * size // lane.bits, lane)
    for lane in (F32, F64, U16, U32, U64) for size in (16, 32, 64))


def promoted(type: Type) -> Type:
    return I32 if type.bits < 32 and not type.lanes else type


def common(left: Type, right: Type) -> Type:
    """The usual arithmetic conversions."""
    if left is right:
        return promoted(left)
    return max(promoted(left), promoted(right),
               key=lambda t: (t.floating, t.bits, not t.signed))
