"""Memory behind a closed gate is taken away, and no other."""

import unittest
from dataclasses import replace

from fuzzer.datatypes import F64, I32, U8
from fuzzer.intervals import Undefined
from fuzzer.placement import NULL, place
from fuzzer.tree import (Access, Array, Assign, Block, Config, Const, Gate, If,
                         Layout, Loop, Overlap, Program, Var, plus)

INDEX = Var("i", I32)
MASK = Access("mask", U8, (INDEX,))
GATE = Gate("!=", MASK)
CELL = Access("a", F64, (INDEX,))
STORE = Assign(CELL, Const(1))
ARRAYS = (Array("mask", U8, Layout.FLAT, (), gate="!="),
          Array("a", F64, Layout.FLAT, ()))


def program(body: Block, arrays: tuple[Array, ...] = ARRAYS) -> Program:
    """`body` for i from 0 to 9."""
    loop = Loop(INDEX, Const(0), "<", Const(10), 1, body)
    return Program(0, (), arrays, (loop,), ())


def opened(first: int, last: int) -> Config:
    return Config({}, gates={"mask": (first, last)}, protected=True)


class GuardsTest(unittest.TestCase):
    def test_mask_is_open_just_where_the_array_is_there(self) -> None:
        mask, array = place(program((If(GATE, (STORE,)),)),
                            opened(2, 6)).regions
        self.assertEqual(mask.open, (2, 7))
        self.assertEqual((array.count, array.touched), (7, (16, 56)))

    def test_array_is_null_only_if_never_touched(self) -> None:
        never = opened(0, -1)
        placement = place(program((If(GATE, (STORE,)),)), never)
        self.assertEqual(placement.views[1].region, NULL)
        self.assertEqual(len(range(*placement.regions[0].open)), 0)
        otherwise = place(program((If(GATE, (), (STORE,)),)), never)
        self.assertEqual(otherwise.regions[1].written, (0, 80))

    def test_what_is_only_read_is_not_writable(self) -> None:
        array = place(program((If(CELL, (If(GATE, (STORE,)),)),)),
                      opened(0, 2)).regions[1]
        self.assertEqual((array.touched, array.written), ((0, 80), (0, 24)))

    def test_row_table_ends_with_the_last_row_in_use(self) -> None:
        below = Access("a", F64, (plus(INDEX, 1), Const(0)))
        arrays = ARRAYS[0], Array("a", F64, Layout.ROWS, (Const(4),))
        view = place(program((If(GATE, (Assign(below, Const(1)),)),), arrays),
                     opened(3, 8)).views[1]
        self.assertEqual((view.first_row, view.rows), (4, 10))

    def test_mask_cannot_change(self) -> None:
        with self.assertRaisesRegex(Undefined, "mask is written"):
            place(program((Assign(MASK, Const(1)),)), opened(0, 9))
        with self.assertRaisesRegex(Undefined, "mask overlaps"):
            place(program((If(GATE, (STORE,)),)),
                  replace(opened(0, 9), overlaps=(Overlap("a", "mask", 0),)))
