"""Only nests whose new version ran count towards a transformation."""

import unittest

from fuzzer.reports import RAN, TRANSFORMED, coverage

REMARKS = "".join(
    f"program.c:{line}:3: remark: optimized loop nest in '{function}':"
    f" {words} [-Rpass=polyloom]\n" for line, function, words in [
        (10, "f", "fused, register-tiled"), (20, "f", "skewed"),
        (30, "g", "tiled")])
PROFILE = "".join(
    f"polyloom: program.c:{line} in {function}: optimized {runs} runs 0.001 s,"
    f" original 2 runs 0.002 s{rest}\n" for line, function, runs, rest in [
        (10, "f", 10, "; failed: arrays overlap x2"), (20, "f", 0, ""),
        (30, "g", 0, "; failed: too small x1; index wraps x1")])


class CoverageTest(unittest.TestCase):
    def test_words_count_only_for_nests_that_ran(self) -> None:
        self.assertEqual(coverage(REMARKS, PROFILE), {
            "f": {TRANSFORMED, RAN, "fused", "register-tiled"},
            "g": {TRANSFORMED}})

    def test_other_output_is_ignored(self) -> None:
        self.assertEqual(coverage("a.c:1:1: remark: vectorized\n", "x\n"), {})
