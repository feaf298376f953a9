"""Storage changes its type only where no load can see the other one."""

import unittest
from dataclasses import replace

from fuzzer.datatypes import F32, F64, I32
from fuzzer.intervals import Undefined
from fuzzer.placement import place
from fuzzer.retyping import may_take_over
from fuzzer.tree import (Access, Array, Assign, Config, Const, If, Layout, Loop,
                         Overlap, Program, Scalar, Statement, Var, plus)

INDEX = Var("i", I32)
OLD = Array("old", F32, Layout.FLAT, ())
NEW = Array("new", F64, Layout.FLAT, ())
SUM = Scalar("s", F64)
READ_OLD = Assign(SUM, Access("old", F32, (INDEX,)))
READ_NEW = Assign(SUM, Access("new", F64, (INDEX,)))
WRITE_NEW = Assign(Access("new", F64, (INDEX,)), SUM)


def loop(*body: Statement) -> Loop:
    return Loop(INDEX, Const(0), "<", Const(5), 1, body)


class RetypingTest(unittest.TestCase):
    def test_order_of_loads_and_stores(self) -> None:
        ahead = Assign(SUM, Access("new", F64, (plus(INDEX, 1),)))
        for body, allowed in [
                ((loop(READ_OLD), loop(WRITE_NEW)), True),
                ((loop(READ_OLD), loop(WRITE_NEW, READ_NEW)), True),
                ((loop(READ_OLD, WRITE_NEW),), False),
                ((loop(WRITE_NEW), loop(READ_OLD)), False),
                ((loop(READ_OLD), loop(READ_NEW, WRITE_NEW)), False),
                ((loop(READ_OLD), loop(WRITE_NEW, ahead)), False),
                ((loop(If(SUM, (WRITE_NEW,)), READ_NEW),), False)]:
            with self.subTest(body):
                self.assertEqual(may_take_over(body, NEW, OLD), allowed)

    def test_placement_aligns_the_wider_type_and_minds_restrict(self) -> None:
        program = Program(0, (), (OLD, NEW),
                          (loop(READ_OLD), loop(WRITE_NEW)), ())
        config = Config({}, overlaps=(Overlap("new", "old", 3),))
        placement = place(program, config)
        self.assertTrue(placement.retyped)
        self.assertEqual([view.offset for view in placement.views], [0, 8])
        self.assertEqual([region.count for region in placement.regions], [12])
        with self.assertRaisesRegex(Undefined, "restrict"):
            place(replace(program, restrict=frozenset({"old"})), config)
        with self.assertRaisesRegex(Undefined, "another type"):
            place(replace(program, body=program.body[::-1]), config)
