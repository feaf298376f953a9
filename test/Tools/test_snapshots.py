"""Tests of tools/snapshots that need no plugin."""

import tempfile
import unittest
from pathlib import Path

from benchmark import suites
from benchmark.model import BenchError, StepFailed
from snapshot import decisions, records, storage
from snapshot.main import differences, merged

RECORDS = """\
--- !Passed
Pass:            polyloom
Name:            Optimized
DebugLoc:        { File: '/some/where/it''s.cpp',
                   Line: 12, Column: 3 }
Function:        _Z6kerneliPd
Args:
  - String:          'optimized loop nest in ''kernel'': tiled, vectorized'
...
--- !Analysis
Pass:            polyloom
Name:            Assumption
Function:        _Z6kerneliPd
Args:
  - String:          the old loops run if a and b overlap
...
--- !Analysis
Pass:            polyloom
Name:            Explanation
Function:        _Z6kerneliPd
Args:
  - FallsBack:       'the sizes are small: n < 8'
  - FallsBack:       a and b overlap
  - Tree:            'loop {S0: j} by 32'
  - Tree:            '  statement S0'
...
--- !Missed
Pass:            licm
Name:            LoadWithLoopInvariantAddressInvalidated
Function:        main
...
--- !Missed
Pass:            polyloom
Name:            Call
DebugLoc:        { File: 'it''s.cpp', Line: 9, Column: 3 }
Function:        _ZN6slices4main17h0123456789abcdefE
Args:
  - String:          'loop nest not optimized: it calls next'
  - NestLine:        '7'
...
"""


class Decisions(unittest.TestCase):
    def test_text_has_no_folders_hashes_or_guards(self) -> None:
        self.assertEqual(decisions.describe(records.parse(RECORDS)), [
            "slices::main at it's.cpp:7: left alone, Call",
            "kernel at it's.cpp:12: tiled, vectorized",
            "  unless the sizes are small: n < 8",
            "  loop {S0: j} by 32",
            "    statement S0"])

    def test_an_optimized_nest_needs_its_schedule(self) -> None:
        with self.assertRaisesRegex(StepFailed, "no schedule"):
            decisions.describe(records.parse(RECORDS.replace("Tree", "Other")))


class Programs(unittest.TestCase):
    def test_flags_make_another_program_but_sizes_do_not(self) -> None:
        labels = [program.label for program in suites.executables()]
        self.assertEqual(len(labels), len(set(labels)))
        self.assertEqual([each for each in labels if "products/" in each],
                         ["products/double", "products/float"])
        self.assertIn("orders/kji", labels)

    def test_every_source_is_in_a_suite(self) -> None:
        self.assertEqual({each.sources[0] for each in suites.executables()},
                         set(suites.PROGRAMS.glob("*/*")))


class Storage(unittest.TestCase):
    def load(self, text: str) -> storage.Snapshots:
        with tempfile.NamedTemporaryFile("w") as file:
            print(text, file=file, end="", flush=True)
            return storage.load(Path(file.name))

    def test_round_trip(self) -> None:
        snapshots: storage.Snapshots = {
            "a/b": ["nest", "  loop"], "a/none": [], "c/d": ["nest"]}
        self.assertEqual(self.load(storage.to_text(snapshots)), snapshots)

    def test_damaged_files(self) -> None:
        for text in "  nest\n", "a/b\n nest\n", "a/b\na/b\n":
            self.assertRaises(BenchError, self.load, text)

    def test_filtered_programs_stay_and_removed_ones_go(self) -> None:
        old: storage.Snapshots = {
            "orders/ijk": ["a"], "orders/kji": ["b"], "orders/gone": []}
        new = merged(old, {"orders/ijk": ["c"], "orders/ikj": []})
        self.assertEqual(
            new, {"orders/ijk": ["c"], "orders/ikj": [], "orders/kji": ["b"]})
        gone, changed, added = differences("cpu.txt", old, new)
        self.assertIn("\n-orders/gone\n", gone)
        self.assertIn("\n-  a\n+  c\n", changed)
        self.assertIn("\n+orders/ikj\n", added)
