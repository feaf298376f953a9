"""Arbitrary statements, which add awkward dependences to any nest."""

from .builder import Builder
from .tree import Access, Assign, Const, Expr, Scalar, plus
from .values import combine, damped, data_test, index_test, mix


def some_element(b: Builder) -> Access:
    dice = b.dice
    known = b.shared_tensors
    tensor = (dice.choice(known) if known and dice.chance(0.85)
              else b.tensor(dice.randint(1, min(len(b.iterators), 3))))
    indices = b.iterators[-tensor.rank:]
    if dice.chance(0.4):
        indices = dice.shuffled(b.iterators)[:tensor.rank]
    while len(indices) < tensor.rank:
        indices.insert(dice.randint(0, len(indices)), Const(dice.randrange(3)))
    return b.at(tensor, *(plus(i, dice.pick(0, 0, 0, 1, 2)) for i in indices))


def _some_operand(b: Builder) -> Expr:
    if b.scalars and b.dice.chance(0.2):
        return b.dice.choice(b.scalars)
    if b.dice.chance(0.08):
        return b.dice.choice(b.iterators)
    return some_element(b)


def _some_assignment(b: Builder) -> Assign:
    dice = b.dice
    target: Access | Scalar
    if dice.chance(0.8):
        target = some_element(b)
    elif b.scalars and dice.chance(0.5):
        target = dice.choice(b.scalars)
    else:
        target = b.scalar()
    operands = [_some_operand(b) for _ in range(dice.randint(1, 3))]
    value = mix(b, operands, target.type)
    if dice.chance(0.5):
        value = combine("+", target, value, target.type)
    return Assign(target, damped(value, len(operands) + 1, target.type))


def add_statement(b: Builder) -> None:
    """Adds one assignment, perhaps under a condition, inside a loop."""
    dice = b.dice
    if dice.chance(0.7):
        assignment = _some_assignment(b)
        b.assign(assignment.target, assignment.value)
        return
    condition = (index_test(b) if dice.chance(0.6)
                 else data_test(b, some_element(b)))
    otherwise = (_some_assignment(b),) if dice.chance(0.3) else ()
    with b.when(condition, otherwise):
        b.add(_some_assignment(b))
