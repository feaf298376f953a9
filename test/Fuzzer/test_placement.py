"""Undefined calls are refused, and defined ones get just enough memory."""

import unittest

from fuzzer.datatypes import F64, I32, U8, U32
from fuzzer.intervals import Undefined
from fuzzer.placement import Placement, place
from fuzzer.tree import (Access, Array, Assign, Binary, Cast, Config, Const,
                         Expr, Layout, Lookup, Loop, Program, Select, Var, plus)

INDEX, SIZE = Var("i", I32), Var("n", I32)


def place_store(subscript: Expr, size: int,
                layout: Layout = Layout.FLAT) -> Placement:
    """Places `for (i = 0; i < n; i++) a[0][subscript] = 1` with rows of 8."""
    store = Assign(Access("a", F64, (Const(0), subscript)), Const(1))
    loop = Loop(INDEX, Const(0), "<", SIZE, 1, (store,))
    array = Array("a", F64, layout, (Const(8),))
    return place(Program(0, (SIZE,), (array,), (loop,), ()),
                 Config({"n": size}))


class PlacementTest(unittest.TestCase):
    def test_negative_subscripts_get_room(self) -> None:
        placement = place_store(plus(INDEX, -2), 10)
        self.assertEqual(placement.regions[0].count, 10)
        self.assertEqual(placement.views[0].offset, 2 * 8)

    def test_wrapping_subscripts_get_their_whole_range(self) -> None:
        placement = place_store(Cast(U8, plus(INDEX, 250)), 10)
        self.assertEqual(placement.regions[0].count, 256)

    def test_conditions_narrow_subscripts(self) -> None:
        clamped = Select(Binary(">", INDEX, Const(0)), plus(INDEX, -1), INDEX)
        self.assertEqual(place_store(clamped, 10).views[0].offset, 0)

    def test_signed_overflow_is_refused(self) -> None:
        with self.assertRaisesRegex(Undefined, "overflow"):
            place_store(Cast(U8, plus(INDEX, I32.max)), 2)
        place_store(Cast(U8, plus(Cast(U32, INDEX), I32.max)), 2)

    def test_shifts_are_bounded_and_must_not_overflow(self) -> None:
        shifted = Binary(">>", Binary("<<", INDEX, Const(3)), Const(1))
        self.assertEqual(place_store(shifted, 10).regions[0].count, 37)
        with self.assertRaisesRegex(Undefined, "overflow"):
            place_store(Binary("<<", plus(INDEX, -1), Const(1)), 10)
        with self.assertRaisesRegex(Undefined, "shift count"):
            place_store(Binary(">>", SIZE, INDEX), 33)

    def test_tables_may_not_be_left(self) -> None:
        entry = Cast(U8, Lookup((1, 2, 3), I32, INDEX))
        place_store(entry, 3)
        with self.assertRaisesRegex(Undefined, "table"):
            place_store(entry, 4)

    def test_only_flat_rows_may_be_left(self) -> None:
        place_store(INDEX, 9)
        place_store(INDEX, 8, Layout.NESTED)
        with self.assertRaisesRegex(Undefined, "dimension"):
            place_store(INDEX, 9, Layout.NESTED)
