"""The generator is deterministic and its programs are defined."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

from fuzzer.generate import generate, is_defined
from fuzzer.unit import standalone_source

FUZZ = Path(__file__).resolve().parents[2] / "tools/fuzz"


class GenerateTest(unittest.TestCase):
    def test_same_text_in_every_process(self) -> None:
        for seed in range(3):
            printed = subprocess.check_output(
                [sys.executable, FUZZ, "--print", str(seed)], text=True,
                env={**os.environ, "PYTHONHASHSEED": str(seed + 1)})
            self.assertEqual(printed, standalone_source(generate(seed)))

    def test_configurations_are_defined_and_mostly_apart(self) -> None:
        programs = [generate(seed) for seed in range(30)]
        self.assertEqual(len({p.body for p in programs}), len(programs))
        overlapping = [bool(c.overlaps) for p in programs for c in p.configs]
        self.assertTrue(0 < sum(overlapping) < len(overlapping) / 3)
        for program in programs:
            for config in program.configs:
                self.assertTrue(is_defined(program, config))
