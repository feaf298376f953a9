"""The reducer keeps the failure and drops the rest."""

import unittest
from itertools import count

from fuzzer.generate import generate, is_defined
from fuzzer.reduce import reduce
from fuzzer.tree import Assign, Call, Loop, Program, walk


def calls_in_a_loop(program: Program) -> bool:
    return any(isinstance(node, Call)
               for loop in walk(program.body) if isinstance(loop, Loop)
               for node in walk(loop.body))


class ReduceTest(unittest.TestCase):
    def setUp(self) -> None:
        self.program = next(filter(calls_in_a_loop, map(generate, count())))

    def test_reaches_a_minimum_through_defined_programs(self) -> None:
        def fails(variant: Program) -> bool:
            for config in variant.configs:
                self.assertTrue(is_defined(variant, config))
            return calls_in_a_loop(variant)

        smallest = reduce(self.program, fails, seconds=60)
        kinds = [type(node) for node in walk(smallest.body)]
        self.assertEqual([kinds.count(k) for k in (Loop, Assign, Call)],
                         [1, 1, 1])
        self.assertEqual(len(smallest.configs), 1)

    def test_keeps_a_program_when_nothing_smaller_fails(self) -> None:
        self.assertIs(reduce(self.program, lambda _: False, seconds=60),
                      self.program)
