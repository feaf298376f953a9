"""Each kind shows in its programs, compiles, and survives reduction."""

import subprocess
import unittest
from collections.abc import Callable
from dataclasses import replace
from unittest.mock import patch

from fuzzer.attributes import with_attributes
from fuzzer.dice import Dice
from fuzzer.flatten import flattened
from fuzzer.generate import generate, is_defined
from fuzzer.kinds import Kind, parse_kinds
from fuzzer.placement import NULL, place
from fuzzer.reduce import reduce
from fuzzer.tree import (Binary, Const, Define, Expr, Holes, Layout, Loop,
                         Program, walk)
from fuzzer.unit import unit_source


def has_null(program: Program) -> bool:
    return any(view.region == NULL for config in program.configs
               for view in place(program, config).views if config.gates)


def is_written_differently(program: Program) -> bool:
    plain = replace(program, kinds=frozenset())
    return unit_source([program]) != unit_source([plain])


MARKS: dict[Kind, Callable[[Program], bool]] = {
    Kind.FOLDING: lambda p: any(isinstance(n, Const) and n.value * 64 % 1 != 0
                                for n in walk(p.body)),
    Kind.MINIMA: lambda p: any(isinstance(n, Binary) and n.op[:2] == "fm"
                               for n in walk(p.body)),
    Kind.TRAPS: lambda p: any(c.traps for c in p.configs),
    Kind.VECTORS: lambda p: any(isinstance(n, Expr) and n.type.lanes
                                for n in walk(p.body)),
    Kind.INDICES: lambda p: any(isinstance(n, Define) for n in walk(p.body)),
    Kind.COUNTERS: has_null,
    Kind.ROWS: lambda p: (
        any(a.layout is Layout.ROWS for a in p.arrays)
        and any(c.holes is not Holes.NO_HOLES for c in p.configs)),
    Kind.PROTECTED: has_null,
    Kind.REUSE: lambda p: any(place(p, c).retyped for c in p.configs),
    Kind.ATTRIBUTES: lambda p: bool(p.attributes),
    Kind.FLAT: lambda p: flattened(p) != p,
    Kind.ROUTINES: is_written_differently,
    Kind.CALLS: is_written_differently,
    Kind.ALLOCATED: is_written_differently,
    Kind.OPENMP: is_written_differently,
    Kind.UNROLLED: lambda p: any(isinstance(n, Loop) and n.step > 1
                                 for n in walk(p.body)),
}


def programs(kind: Kind, count: int) -> list[Program]:
    return [generate(seed, [frozenset({kind})]) for seed in range(count)]


class KindsTest(unittest.TestCase):
    def assert_compiles(self, programs: list[Program]) -> None:
        result = subprocess.run(
            ["clang-22", "-w", "-fopenmp", "-fsyntax-only", "-xc", "-"],
            text=True, input=unit_source(programs), stderr=subprocess.PIPE)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_programs_have_their_kind_and_compile(self) -> None:
        for kind in Kind:
            with self.subTest(kind):
                made = programs(kind, 10)
                self.assertGreaterEqual(sum(map(MARKS[kind], made)), 7)
                self.assert_compiles(made)

    def test_reduction_keeps_the_kind_and_stays_valid(self) -> None:
        for kind, mark in MARKS.items():
            with self.subTest(kind):
                program = next(filter(mark, programs(kind, 3)))
                smallest = reduce(program, mark, seconds=60)
                self.assertLess(len(list(walk(smallest.body))),
                                len(list(walk(program.body))))
                self.assertTrue(is_defined(smallest, *smallest.configs))
                self.assert_compiles([smallest])

    def test_default_mix_has_every_kind_and_plain_programs(self) -> None:
        mix = [generate(seed).kinds for seed in range(120)]
        self.assertEqual(frozenset().union(*mix), frozenset(Kind))
        self.assertGreater(mix.count(frozenset()), 30)

    def test_words_of_the_option(self) -> None:
        self.assertEqual(parse_kinds("plain,rows+traps"),
                         [frozenset(), {Kind.ROWS, Kind.TRAPS}])
        with self.assertRaises(ValueError):
            parse_kinds("rows,trap")

    def test_targets_are_those_of_the_host(self) -> None:
        def chosen(features: set[str]) -> str:
            with patch("fuzzer.attributes.host_features",
                       return_value=frozenset(features)):
                return str([with_attributes(Dice(seed), generate(0)).attributes
                            for seed in range(60)])

        self.assertNotIn("avx512", chosen({"avx", "avx2", "fma"}))
        self.assertIn('target("avx512f")', chosen({"avx512f"}))
