"""Long bodies, which update many arrays at one point of a grid."""

from ..builder import Builder, Tensor
from ..tree import Access, Const, Expr, plus
from ..values import combine, damped, mix


def long_body(b: Builder) -> None:
    """Now and then a statement looks at a neighbour that the body writes."""
    dice = b.dice
    rank = dice.pick(2, 2, 3)
    first = b.tensor(rank)
    written = [first, *(b.twin(first) for _ in range(dice.randint(3, 14)))]
    inputs = [b.twin(first) for _ in range(dice.randint(1, 6))]
    entangled = dice.pick(0.0, 0.02, 0.06)
    chained = dice.pick(0.0, 0.5, 1.0)
    last: Access | None = None
    with b.loops([b.size() for _ in range(rank)], Const(1)) as indices:
        point = dice.pick(indices, indices[::-1])

        def at(tensor: Tensor, near: bool) -> Access:
            return Access(tensor.name, tensor.type,
                          tuple(plus(i, dice.pick(-1, 0, 0, 1) * near)
                                for i in point),
                          0 if tensor.members else None)

        for _ in range(dice.randint(30, 70)):
            reads: list[Expr] = [
                at(dice.choice(inputs), True),
                at(dice.choice(written), dice.chance(entangled))]
            if last and dice.chance(chained):
                reads.append(last)
            last = at(dice.choice(written), False)
            value = combine("+", last, mix(b, reads, first.type), first.type)
            b.assign(last, damped(value, 4, first.type))
