"""The driver protects memory and unmasks traps as a configuration asks."""

import tempfile
import unittest
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from fuzzer.datatypes import F64, I32, U8
from fuzzer.harness import Harness, Outcome, Verdict
from fuzzer.loops import build_harness
from fuzzer.settings import Settings
from fuzzer.tree import (Access, Array, Assign, Binary, Config, Const, Data,
                         Gate, Holes, If, Layout, Loop, Program, Statement, Var)
from fuzzer.unit import unit_source

INDEX = Var("i", I32)
CELL = Access("a", F64, (INDEX, Const(0)))
GATE = Gate("!=", Access("mask", U8, (INDEX,)))
GUARDED = If(GATE, (Assign(CELL, Const(1)),))


class DriverTest(unittest.TestCase):
    harness: ClassVar[Harness]

    @classmethod
    def setUpClass(cls) -> None:
        folder = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.harness = build_harness("clang-22", Path(folder))

    def compare(self, statement: Statement, config: Config, fault: str,
                layout: Layout = Layout.FLAT) -> Outcome:
        """The tested build starts its kernel with `fault`."""
        arrays = (Array("mask", U8, Layout.FLAT, (), gate="!="),
                  Array("a", F64, layout, (Const(1),)))
        loop = Loop(INDEX, Const(0), "<", Const(10), 1, (statement,))
        source = unit_source([Program(0, (), arrays, (loop,), (config,))])
        return self.harness.compare(
            source.replace("  for (i32 i", "  FAULT; for (i32 i"),
            Settings(("-DFAULT=",), (f"-DFAULT={fault}",)))

    def test_stores_of_the_same_value_show_in_protected_memory(self) -> None:
        for config, verdict in [(Config({}), Verdict.PASSED),
                                (Config({}, protected=True), Verdict.CRASH)]:
            outcome = self.compare(If(CELL, ()), config, "a[0] = a[0]")
            self.assertIs(outcome.verdict, verdict)

    def test_closed_mask_keeps_the_source_from_a_null_array(self) -> None:
        config = Config({}, gates={"mask": (0, -1)}, protected=True)
        self.assertIs(self.compare(GUARDED, config, "").verdict, Verdict.PASSED)
        self.assertIs(self.compare(GUARDED, config, "if (!a) out_of_range()")
                      .verdict, Verdict.WRONG)

    def test_rows_behind_a_closed_mask_are_missing(self) -> None:
        config = Config({}, gates={"mask": (2, 8)})
        for holes, fault, verdict in [
                (Holes.NO_SLOTS, "f64 *row = a[8]", Verdict.PASSED),
                (Holes.NO_SLOTS, "f64 *row = a[9]", Verdict.CRASH),
                (Holes.NULL_ROWS, "f64 *row = a[9]", Verdict.PASSED),
                (Holes.NULL_ROWS, "f64 x = a[1][0]", Verdict.CRASH),
                (Holes.WILD_ROWS, "f64 x = a[9][0]", Verdict.CRASH)]:
            with self.subTest(holes=holes, fault=fault):
                outcome = self.compare(GUARDED, replace(config, holes=holes),
                                       fault, Layout.ROWS)
                self.assertIs(outcome.verdict, verdict)

    def test_trap_counts_unless_the_reference_traps_too(self) -> None:
        inverse = Assign(CELL, Binary("/", Const(1, F64), CELL))
        fault = "f64 zero = 0, x = zero / zero"
        quiet = Config({}, data=Data.NEAR_ONE, traps=True)
        self.assertIs(self.compare(inverse, quiet, fault).verdict,
                      Verdict.CRASH)
        loud = self.compare(inverse, replace(quiet, data=Data.ZEROS), fault)
        self.assertEqual((loud.verdict, loud.uncompared), (Verdict.PASSED, 1))
