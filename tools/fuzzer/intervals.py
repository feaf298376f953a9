"""Interval analysis of expressions, which rejects undefined behaviour."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from .datatypes import Type, common
from .tree import (COMPARISONS, SHIFTS, Access, Binary, Call, Cast, Const, Expr,
                   Gate, Lane, Lookup, Select, Var, reads_data)

Interval = tuple[int, int]

_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_UNTRACKED = (0, 0)


class Undefined(Exception):
    """The program may be undefined, or too costly, on a configuration."""


def require(condition: bool, reason: str) -> None:
    if not condition:
        raise Undefined(reason)


def fits(span: Interval, type: Type) -> bool:
    return type.min <= span[0] and span[1] <= type.max


def hull(first: Interval, second: Interval) -> Interval:
    return min(first[0], second[0]), max(first[1], second[1])


def wrap(span: Interval, type: Type) -> Interval:
    """The values of `span` after conversion to `type`."""
    excess = (span[0] - type.min) >> type.bits << type.bits
    if span[1] - excess > type.max:
        return type.min, type.max
    return span[0] - excess, span[1] - excess


def _ring(op: str, a: Interval, b: Interval) -> Interval:
    if op == "+":
        return a[0] + b[0], a[1] + b[1]
    if op == "-":
        return a[0] - b[1], a[1] - b[0]
    corners = [x * y for x in a for y in b]
    return min(corners), max(corners)


def _divide(op: str, a: Interval, b: Interval) -> Interval:
    require(b[0] > 0, "divisor may not be positive")
    if op == "/":
        corners = [x // y if x >= 0 else -(-x // y) for x in a for y in b]
        return min(corners), max(corners)
    return max(min(a[0], 0), 1 - b[1]), min(max(a[1], 0), b[1] - 1)


def _shift(op: str, a: Interval, b: Interval, type: Type) -> Interval:
    require(0 <= b[0] and b[1] < type.bits, "shift count is out of range")
    corners = [x >> y if op == ">>" else x << y for x in a for y in b]
    result = min(corners), max(corners)
    if op == "<<" and type.signed:
        require(a[0] >= 0 and fits(result, type), "signed overflow")
    return result


def _narrow(op: str, a: Interval, b: Interval) -> Interval:
    """The values in `a` for which `a op b` can hold; may be empty."""
    low, high = a
    if op in ("<", "<=", "=="):
        high = min(high, b[1] - (op == "<"))
    if op in (">", ">=", "=="):
        low = max(low, b[0] + (op == ">"))
    if op == "!=" and b[0] == b[1]:
        low, high = low + (low == b[0]), high - (high == b[0])
    return low, high


@dataclass(frozen=True)
class Scope:
    """What is known at one point of a kernel.

    `touch` is told of each access that evaluation meets. `facts` has the
    ranges that enclosing conditions establish, `gates` is that of a Config.
    """

    variables: dict[str, Interval]
    touch: Callable[[Access, Scope], None]
    gates: dict[str, Interval] = field(default_factory=dict)
    facts: dict[Expr, Interval] = field(default_factory=dict)

    def bind(self, var: Var, span: Interval) -> Scope:
        return replace(self, variables={**self.variables, var.name: span})

    def within(self, expr: Expr, low: float, high: float) -> Scope | None:
        """The scope in which `expr` is in that range, if it ever is."""
        least, most = self.value(expr)
        if max(least, low) > min(most, high):
            return None
        span = int(max(least, low)), int(min(most, high))
        return replace(self, facts={**self.facts, expr: span})

    def assume(self, condition: Expr, holds: bool) -> Scope | None:
        """The scope of one arm of a branch, or None if it is never taken."""
        if isinstance(condition, Gate) and holds:
            index = condition.mask.subscripts[0]
            if condition.mask.name in self.gates and not reads_data(index):
                return self.within(index, *self.gates[condition.mask.name])
        if not isinstance(condition, Binary):
            return self
        op, left, right = condition.op, condition.left, condition.right
        if op == "&&" and holds:
            first = self.assume(left, True)
            return first and first.assume(right, True)
        type = common(left.type, right.type)
        if op not in COMPARISONS or type.floating or reads_data(condition):
            return self
        span = self.value(left)
        if not fits(span, type):
            return self
        return self.within(left, *_narrow(op if holds else _NEGATED[op], span,
                                          self.converted(right, type)))

    def value(self, expr: Expr) -> Interval:
        """Bounds an integer expression; only checks a floating-point one."""
        return wrap(self._residues(expr), expr.type)

    def converted(self, expr: Expr, type: Type) -> Interval:
        return wrap(self._residues_as(expr, type), type)

    def _residues_as(self, expr: Expr, type: Type) -> Interval:
        require(type.floating or not expr.type.floating,
                "conversion of a floating-point value may overflow")
        if expr.type.bits < type.bits:
            return self.value(expr)
        return self._residues(expr)

    def _residues(self, expr: Expr) -> Interval:
        """Bounds `expr` modulo 2**bits, so that wraps may cancel out."""
        if self.facts and expr in self.facts:
            return self.facts[expr]
        match expr:
            case Var():
                require(expr.name in self.variables, "name is not defined")
                return self.variables[expr.name]
            case Const():
                return int(expr.value), int(expr.value)
            case Binary():
                return self._binary(expr)
            case Cast():
                return self._residues_as(expr.operand, expr.type)
            case Select():
                return self._select(expr)
            case Call() | Lane():
                self._residues(expr.operand)
            case Lookup():
                low, high = self.value(expr.index)
                require(not expr.index.type.floating and 0 <= low
                        and high < len(expr.values), "index leaves its table")
                if not expr.type.floating:
                    return int(min(expr.values)), int(max(expr.values))
            case Gate():
                self.touch(expr.mask, self)
                return 0, 1
            case Access():
                self.touch(expr, self)
        return expr.type.min, expr.type.max

    def _select(self, expr: Select) -> Interval:
        self._residues(expr.condition)
        arms = [scope.converted(arm, expr.type)
                for arm, holds in ((expr.then, True), (expr.otherwise, False))
                if (scope := self.assume(expr.condition, holds))]
        return hull(arms[0], arms[-1]) if arms else _UNTRACKED

    def _binary(self, expr: Binary) -> Interval:
        op, type = expr.op, expr.type
        if op in COMPARISONS or op == "&&" or type.floating:
            self._residues(expr.left)
            self._residues(expr.right)
            return 0, 1
        if op in SHIFTS:
            return _shift(op, self.converted(expr.left, type),
                          self.value(expr.right), type)
        a = self._residues_as(expr.left, type)
        b = self._residues_as(expr.right, type)
        if op in ("+", "-", "*") and not type.signed:
            return _ring(op, a, b)
        a, b = wrap(a, type), wrap(b, type)
        if op in ("+", "-", "*"):
            result = _ring(op, a, b)
            require(fits(result, type), "signed overflow")
            return result
        if op in ("/", "%"):
            return _divide(op, a, b)
        if op in ("min", "max"):
            pick = min if op == "min" else max
            return pick(a[0], b[0]), pick(a[1], b[1])
        if op == "&" and b[0] >= 0:
            return 0, b[1]
        if op in ("^", "|") and min(a[0], b[0]) >= 0:
            return 0, (1 << max(a[1], b[1]).bit_length()) - 1
        return type.min, type.max
