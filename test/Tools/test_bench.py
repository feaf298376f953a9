"""Tests of tools/bench that need no plugin."""

import contextlib
import io
import json
import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

from benchmark import analysis, plot, storage, suites, table
from benchmark.main import main
from benchmark.measure import parse_output
from benchmark.model import Measurement, Report, Result, StepFailed
from benchmark.process import execute
from benchmark.toolchain import Toolchain, applies, run_environment


def ran(*seconds, digest="aa"):
    return Measurement(list(seconds), [digest] * len(seconds))


def result(**variants):
    return Result("suite", "a<b", {"O3": ran(8.0), **variants})


def bench(*arguments):
    """The exit status and everything printed."""
    text = io.StringIO()
    with contextlib.redirect_stdout(text), contextlib.redirect_stderr(text):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
    return status, text.getvalue()


class Verdicts(unittest.TestCase):
    def test_speedup_uses_the_median(self):
        one = result(polyloom=ran(1.0, 100.0, 2.0))
        self.assertEqual(analysis.speedup(one, "polyloom"), 4)

    def test_one_wrong_run_of_polyloom_fails_the_report(self):
        one = result(polyloom=Measurement([1.0, 1.0], ["aa", "bb"]))
        self.assertIsNone(analysis.speedup(one, "polyloom"))
        self.assertFalse(analysis.passed(Report({}, [one])))

    def test_failed_or_wrong_peer_counts_as_the_baseline(self):
        results = [result(polly=ran(1.0)),
                   result(polly=ran(1.0, digest="bb")),
                   result(polly=Measurement(failure="compiler timed out"))]
        self.assertAlmostEqual(analysis.geomean(results, "polly"), 2)
        self.assertTrue(analysis.passed(Report({}, results)))

    def test_openblas_keeps_its_own_bits(self):
        one = result(polyloom=ran(2.0), openblas=ran(1.0, digest="bb"))
        self.assertEqual(analysis.speedup(one, "polyloom", "openblas"), 0.5)


class Reports(unittest.TestCase):
    def test_json_round_trip_keeps_the_verdict(self):
        report = Report({"a": "b"}, [result(polyloom=ran(1.0, digest="bb"))])
        with tempfile.NamedTemporaryFile("w") as file:
            print(storage.to_json(report), file=file, flush=True)
            self.assertEqual(storage.load(Path(file.name)), report)
            status, text = bench("--from-json", file.name)
        self.assertEqual(status, 1)
        self.assertIn("hash differs", text)

    def test_every_format_marks_reused_baselines(self):
        one = result(polyloom=ran(16.0), polly=Measurement(failure="crash"))
        one.variants["O3"].reused = True
        report = Report({}, [one])
        for render in (table.to_text, table.to_markdown, plot.to_svg):
            self.assertIn("NOT INTERLEAVED", render(report))
        ElementTree.fromstring(plot.to_svg(report))


class Commands(unittest.TestCase):
    def test_each_language_loads_the_plugin(self):
        toolchain = Toolchain(Path("/p.so"), march=None)
        programs = {p.name: p for p in suites.SUITES["matmul"]()}
        fortran = toolchain.command(programs["assumed_shape"], "polyloom")
        self.assertIn("-fpass-plugin=/p.so", fortran)
        self.assertIn("-ffp-contract=off", fortran)
        self.assertNotIn("-march=native", fortran)
        self.assertIn("-Zllvm-plugins=/p.so",
                      toolchain.command(programs["slices"], "polyloom"))
        self.assertFalse(applies("polly", programs["slices"]))

    def test_previous_loads_the_other_plugin(self):
        toolchain = Toolchain(Path("/p.so"), previous=Path("/old.so"))
        program = suites.SUITES["kernels"]()[0]
        command = toolchain.command(program, "previous-mt")
        self.assertIn("-fpass-plugin=/old.so", command)
        self.assertNotIn("-fpass-plugin=/p.so", command)

    def test_only_the_threaded_variants_get_threads(self):
        toolchain = Toolchain(Path("/p.so"))
        program = suites.SUITES["large"]()[0]
        self.assertIn("-polly-parallel", toolchain.command(program, "polly-mt"))
        for variant, threaded in (("polyloom", False), ("polyloom-mt", True)):
            options = toolchain.environment(variant)["POLYLOOM_OPTIONS"]
            self.assertEqual("parallel" in options, threaded)

    def test_openblas_chooses_its_own_kernel(self):
        with mock.patch.dict(os.environ, OPENBLAS_CORETYPE="Prescott"):
            self.assertNotIn("OPENBLAS_CORETYPE", run_environment(1))

    def test_output_needs_time_and_hash(self):
        self.assertEqual(parse_output("time 0.5\nhash 1f\n"), (0.5, "1f"))
        self.assertRaises(StepFailed, parse_output, "time 0.5\n")

    def test_time_limit(self):
        with self.assertRaisesRegex(StepFailed, "timed out"):
            execute(["sleep", "60"], Path(), dict(os.environ), 0.05)

    def test_bad_arguments(self):
        for arguments, message in (
                (["nope"], "unknown suite"),
                (["--variants", "gcc"], "unknown variant"),
                (["-n", "0"], "positive"),
                (["-f", "("], "regular expression"),
                (["-f", "nope"], "no program"),
                (["--json", "/no/such/file"], "cannot write"),
                (["--polybench", "/no/such"], "not a PolyBench"),
                (["--from-json", __file__], "not a saved report"),
                (["large", "--build-dir", "/no/such"], "is missing")):
            with self.subTest(arguments):
                status, text = bench(*arguments)
                self.assertEqual(status, 2)
                self.assertIn(message, text)


class StandInTree(unittest.TestCase):
    """Whole runs on a tiny tree that is laid out like PolyBench."""

    def setUp(self):
        self.tree = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.tree / "utilities").mkdir()
        (self.tree / "utilities/benchmark_list").write_text("./k.c\n")
        (self.tree / "utilities/polybench.c").write_text("")
        (self.tree / "k.c").write_text(
            '#include "k.h"\n'
            'int main(void) { puts("0.5"); fprintf(stderr, "%0.2lf ", X); }\n')

    def measure(self, value, *arguments):
        (self.tree / "k.h").write_text(f"#define X {value}\n")
        saved = self.tree / "report.json"
        status, text = bench("--polybench", self.tree, "--variants", "O3",
                             "--build-dir", self.tree, "--json", saved,
                             *arguments)
        self.assertEqual(status, 0, text)
        return json.loads(saved.read_text())["results"][0]["variants"]["O3"]

    def test_hash_sees_the_last_bit_and_cache_sees_the_header(self):
        first = self.measure("1.0")
        second = self.measure("0x1.0000000000001p0", "--reuse-baselines")
        self.assertFalse(second["reused"])
        self.assertNotEqual(first["hashes"], second["hashes"])

    def test_baselines_are_reused_only_on_request(self):
        self.measure("1.0")
        self.assertEqual(len(self.measure("1.0", "-n", "2")["seconds"]), 2)
        self.assertTrue(self.measure("1.0", "--reuse-baselines")["reused"])
