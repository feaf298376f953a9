"""Each way in which a build can go wrong gets its own verdict."""

import unittest

from fuzzer.harness import Harness, Verdict
from fuzzer.settings import Settings

SOURCE = 'int puts(const char *); int main(void) { FAULT; puts("done"); }'


def verdict(reference: str, tested: str) -> Verdict:
    settings = Settings((f"-DFAULT={reference}",), (f"-DFAULT={tested}",))
    return Harness("clang-22", (), 5.0).compare(SOURCE, settings).verdict


class HarnessTest(unittest.TestCase):
    def test_verdicts(self) -> None:
        for reference, tested, expected in [
                ("", "", Verdict.PASSED),
                ("", 'puts("more")', Verdict.WRONG),
                ("", "__builtin_trap()", Verdict.CRASH),
                ("", '_Pragma("clang __debug crash")', Verdict.COMPILER_CRASH),
                ("return 1", "", Verdict.BAD_REFERENCE)]:
            with self.subTest(expected):
                self.assertIs(verdict(reference, tested), expected)

    def test_slow_compile_is_a_hang(self) -> None:
        harness = Harness("clang-22", (), 5.0, compile_budget=1.0)
        doubling = [f"-DM{n + 1}=M{n} M{n}" for n in range(40)]
        for fault, expected in [("", Verdict.PASSED),
                                ("M40", Verdict.COMPILER_HANG)]:
            settings = Settings(("-DFAULT=",),
                                (f"-DFAULT={fault}", "-DM0=", *doubling))
            self.assertIs(harness.compare(SOURCE, settings).verdict, expected)

    def test_endless_program_is_stopped(self) -> None:
        outcome = Harness("clang-22", (), 0.1).compare(
            "int main(void) { for (;;); }", Settings((), ()))
        self.assertIs(outcome.verdict, Verdict.SLOW_REFERENCE)
