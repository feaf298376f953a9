"""Tests of tools/bench --candidates and --fit, on made-up traces and times."""

import json
import random
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from benchmark import suites
from benchmark.candidates import ranking
from benchmark.candidates.entrants import Built, Entrant, line_up
from benchmark.candidates.fit import fit
from benchmark.candidates.hot import timed_functions
from benchmark.candidates.races import (CHOICE, NARROWED, OLD_LOOPS, Entry,
                                        Race, Survey, Term, price)
from benchmark.candidates.storage import load_survey, to_json
from benchmark.candidates.timing import REMATCHES, Run, Timer
from benchmark.candidates.trace import parse_trace, total
from benchmark.candidates.weights import read_weights, write_weights
from benchmark.model import BenchError, StepFailed, TimedOut
from test_bench import bench

HELD_OUT = ("kernels", "gemm")
FITTING = (suites.GENERATED, "seed")
PRESENT = {"Miss": 10.0, "Loop": 2.0, "Unseen": 0.12345}
TABLE = """\
// WEIGHT(Name, cycles) is fitted.
#define WEIGHT(Name, Cycles)
WEIGHT(Miss, 10.0) // Of level 2.
MODELLED(Load, 0.5)
WEIGHT(Loop, 2)
WEIGHT(Unseen, 0.12345)
"""


def line(candidate, loads, chosen, function="kernel", nest=0, **more):
    return json.dumps({"function": function, "nest": nest,
                       "candidate": candidate, "summary": f"{loads} loads",
                       "price": loads / 2, "chosen": chosen,
                       "features": {"Load": [loads, 0.5]}, **more}) + "\n"


def nest(old, new=None, **place):
    """The trace of a nest, which is left alone unless it has a `new` count."""
    return (line(OLD_LOOPS, old, not new, **place)
            + (line("fused", new, True, **place) if new else ""))


def entry(name, seconds, cycles=None, **more):
    features = {"Load": Term(cycles, 1)} if cycles else {}
    return Entry([name], features=features, seconds=[seconds], **more)


def made_up_races(place, truth, count=40):
    """Their times follow `truth`, with noise and a scale for each program."""
    dice = random.Random(1)
    races = []
    for _ in range(count):
        scale, entries = dice.uniform(0.01, 100), []
        for name in CHOICE, OLD_LOOPS, "a", "b":
            features = {"Load": Term(dice.uniform(5, 100), 0.5),
                        "Miss": Term(dice.uniform(0, 2)**3, PRESENT["Miss"]),
                        "Loop": Term(dice.uniform(0, 5)**2, PRESENT["Loop"])}
            seconds = scale * price(features, truth) * dice.uniform(0.97, 1.03)
            entries.append(Entry([name], features=features, seconds=[seconds]))
        races.append(Race(*place, entries))
    return races


class Traces(unittest.TestCase):
    def test_sums_the_nests_of_the_given_functions(self):
        trace = parse_trace(
            "a.c:1:1: warning: {unused}\n" + nest(100, 10)
            + line("skewed", 50, False) + line("part", 1, True, statements=[0])
            + nest(7, nest=1) + nest(900, 90, function="fill")
        ).within({"kernel"})
        self.assertEqual(total(trace.chosen), {"Load": (17, 0.5)})
        self.assertEqual(total(trace.old), {"Load": (107, 0.5)})

    def test_a_sum_keeps_the_price_where_weights_differ(self):
        trace = parse_trace(nest(10) + nest(0, features={"Load": [30, 2]}))
        self.assertEqual(price(total(trace.old), {}), 65)

    def test_bad_traces(self):
        for text in ('{"function": "cut sho', '{"function": "f"}',
                     line(OLD_LOOPS, 1, False), line("fused", 1, True),
                     nest(2, 1) + line("skewed", 1, True),
                     nest(1, features={"Load": [1]}),
                     nest(1, features={"Load": [None, 1]})):
            with self.subTest(text):
                self.assertRaisesRegex(StepFailed, "bad trace", parse_trace,
                                       text)


class TimedFunctions(unittest.TestCase):
    def found(self, *nests):
        return timed_functions("".join(
            f"polyloom: a.c in {name}: optimized 1 runs {seconds / 2:f} s, "
            f"original 2 runs {seconds / 2:f} s; failed: a and b overlap x2\n"
            for name, seconds in nests), 1.0)

    def test_a_longer_or_shorter_setup_is_not_taken_for_the_kernel(self):
        self.assertEqual(self.found(("fill", 3), ("hash", 0.11), ("a::k", 0.5),
                                    ("a::k", 0.38)), {"a::k"})

    def test_several_functions_may_share_the_time(self):
        self.assertEqual(self.found(("f", 0.6), ("g", 0.39), ("fill", 0.2)),
                         {"f", "g"})

    def test_time_outside_nests_leaves_none(self):
        self.assertEqual(self.found(("kernel", 0.5)), set())


class LineUps(unittest.TestCase):
    def line_up(self, default, timed=("kernel",), **rivals):
        traces = {CHOICE: default, OLD_LOOPS: "", **rivals}
        builds = [Built(name, Path(name), name.encode(), parse_trace(text))
                  for name, text in traces.items()]
        return [entrant.entry for entrant in line_up(builds, set(timed))]

    def test_only_the_timed_plans_tell_rivals_apart(self):
        entries = self.line_up(nest(100, 10),
                               a=nest(100, 10) + nest(9, 1, function="fill"),
                               b=nest(100, 20), c=nest(100))
        self.assertEqual([(e.names, price(e.features, {})) for e in entries],
                         [([CHOICE, "a"], 5), ([OLD_LOOPS, "c"], 50),
                          (["b"], 10)])

    def test_a_choice_of_the_old_loops_is_raced_once(self):
        self.assertEqual([entry.names for entry in self.line_up(nest(100))],
                         [[CHOICE, OLD_LOOPS]])

    def test_equal_code_is_raced_once(self):
        builds = [Built(name, Path(name), b"code", parse_trace(text))
                  for name, text in ((CHOICE, nest(9, 1)), ("a", nest(9, 2)))]
        self.assertEqual(len(line_up(builds, {"kernel"})), 1)

    def test_a_rival_that_prices_other_code_has_no_features(self):
        entries = self.line_up(nest(100, 10), a=nest(20, 1) + nest(20, nest=1))
        self.assertEqual([bool(e.features) for e in entries],
                         [True, True, False])

    def test_no_features_unless_the_timed_code_is_known(self):
        entries = self.line_up(nest(100, 10), (), a=nest(100, 20))
        self.assertEqual([entry.features for entry in entries], [{}] * 3)


class Timing(unittest.TestCase):
    def race(self, times, twin=None, wrong=None):
        """Each executable takes its `times` in turn; the last one repeats."""
        def launch(executable, limit):
            left = times[executable.name]
            seconds = left.pop(0) if len(left) > 1 else left[0]
            if seconds > limit:
                raise TimedOut("timed out")
            return Run(seconds, "bb" if executable.name == wrong else "aa",
                       seconds)

        entrants = [Entrant(Entry([name], features={"Load": Term(1, 1)}),
                            Built(name, Path(name)))
                    for name in times if name != twin]
        if twin:
            entrants[0].entry.names.append(twin)
            entrants[0].twins.append(Built(twin, Path(twin)))
        race = Race(*HELD_OUT, [entrant.entry for entrant in entrants])
        Timer(race, entrants, launch, 3, 2, 600).time_all()
        return race

    def test_hopeless_rivals_are_stopped_or_run_once(self):
        race = self.race({CHOICE: [1], OLD_LOOPS: [50], "a": [2], "b": [1.2]})
        self.assertEqual([(len(e.seconds), e.stopped) for e in race.entries],
                         [(3, False), (0, True), (1, False), (3, False)])
        self.assertEqual(race.failures, [])

    def test_a_lucky_winner_gives_way_to_a_real_one(self):
        race = self.race({CHOICE: [1], "lucky": [0.5] * 3 + [1], "a": [0.8]})
        self.assertEqual([len(entry.rematch) for entry in race.entries],
                         [0, REMATCHES, REMATCHES])
        self.assertEqual(ranking.loss(race), 1.25)

    def test_a_size_test_does_not_hide_the_chosen_plan(self):
        race = self.race({CHOICE: [1], OLD_LOOPS: [1], "a": [0.5]}, twin="a")
        self.assertEqual(ranking.loss(race), 2)
        self.assertEqual([e.names for e in race.priced], [[OLD_LOOPS], ["a"]])
        race = self.race({CHOICE: [1], OLD_LOOPS: [2], "a": [1]}, twin="a")
        self.assertEqual(len(race.entries), 2)

    def test_a_wrong_result_fails_and_does_not_win(self):
        race = self.race({CHOICE: [1], "a": [0.1]}, wrong="a")
        self.assertIn("hash differs", race.failures[0])
        self.assertEqual(ranking.loss(race), 1)

    def test_a_choice_that_fails_is_a_miss(self):
        race = self.race({CHOICE: [700], "a": [1]})
        self.assertIn("timed out", race.failures[0])
        self.assertEqual(ranking.choices_within([race], 1.15).hits, 0)


class Figures(unittest.TestCase):
    def test_the_split_is_stable(self):
        names = "gemm 2mm lu adi cholesky heat2d_swap matmul_flat syrk".split()
        self.assertEqual([n for n in names if not Race("a", n, []).held_out],
                         ["2mm", "adi", "cholesky", "syrk"])

    def test_about_a_third_and_all_generated_programs_are_fitted_on(self):
        names = [program.name for program in suites.executables()]
        fitted = sum(not Race("a", name, []).held_out for name in names)
        self.assertAlmostEqual(fitted / len(names), 1 / 3, delta=0.1)
        self.assertFalse(any(Race(suites.GENERATED, name, []).held_out
                             for name in names))

    def test_narrowed_rivals_do_not_judge_the_choice(self):
        race = Race(*HELD_OUT, [entry(CHOICE, 1.1), entry(OLD_LOOPS, 1),
                                entry(NARROWED[0], 0.1)])
        self.assertEqual([ranking.choices_within([race], margin).hits
                          for margin in ranking.MARGINS], [1, 0])

    def test_pairs_within_noise_or_without_price_do_not_count(self):
        race = Race(*HELD_OUT, [entry(CHOICE, 1, 10), entry("a", 1.05, 5),
                                entry("b", 2, 10), entry("c", 3)])
        self.assertEqual(str(ranking.pairs_in_order([race], {})),
                         "1 of 2 (50%)")


class Fits(unittest.TestCase):
    def test_recovers_a_weight_and_keeps_the_others(self):
        fitted = fit(made_up_races(FITTING, {"Miss": 25}), PRESENT)
        self.assertAlmostEqual(fitted["Miss"], 25, delta=2.5)
        self.assertAlmostEqual(fitted["Loop"], 2, delta=0.3)
        self.assertEqual(fitted["Unseen"], PRESENT["Unseen"])

    def test_a_wild_program_moves_little(self):
        races = made_up_races(FITTING, {})
        for rival in races[0].entries[1:]:
            rival.seconds[0] *= 1000
        self.assertAlmostEqual(fit(races, PRESENT)["Miss"], 10, delta=0.5)

    def test_weights_stay_positive(self):
        fitted = fit(made_up_races(FITTING, {"Miss": -0.2}), PRESENT)
        self.assertTrue(0 < fitted["Miss"] < 3)

    def test_held_out_programs_have_no_say(self):
        races = made_up_races(FITTING, {"Miss": 25})
        others = made_up_races(HELD_OUT, {"Miss": 1, "Loop": 50})
        self.assertEqual(fit(races + others, PRESENT), fit(races, PRESENT))
        self.assertEqual(fit(others, PRESENT), PRESENT)


class Files(unittest.TestCase):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.saved, self.table = folder / "race.json", folder / "Weights.def"
        self.survey = Survey({"a": "b"}, [
            race for place in (FITTING, HELD_OUT)
            for race in made_up_races(place, {"Miss": 25})])
        self.saved.write_text(to_json(self.survey))
        self.table.write_text(TABLE)

    def fit(self, *arguments):
        return bench("--fit", "--from-json", self.saved, "--weights",
                     self.table, *arguments)

    def test_a_saved_race_reports_again(self):
        self.assertEqual(load_survey(self.saved), self.survey)
        status, text = bench("--from-json", self.saved)
        self.assertEqual(status, 0)
        self.assertIn("Choices within 15% of the fastest", text)

    def test_a_failure_is_reported_with_the_status(self):
        self.survey.races[0].entries[0].failure = "program exited with 139"
        self.saved.write_text(to_json(self.survey))
        status, text = self.fit()
        self.assertEqual(status, 1)
        self.assertIn("FAILED generated/seed, default: program exited", text)

    def test_the_table_changes_only_on_request(self):
        status, text = self.fit()
        self.assertEqual((status, self.table.read_text()), (0, TABLE))
        self.assertIn("Fitted on 40 programs", text)
        self.fit("--write-weights")
        self.assertEqual(read_weights(self.table),
                         fit(self.survey.races, PRESENT))

    def test_only_the_numbers_are_rewritten(self):
        write_weights(self.table, PRESENT | {"Miss": 0.25, "Load": 9})
        self.assertEqual(self.table.read_text(), TABLE.replace("10.0", "0.25"))

    def test_bad_tables(self):
        for text, message in (("MODELLED(A, 1)", "has no line"),
                              ("\nWEIGHT(A, 1 / 8)", ":2: expected"),
                              ("WEIGHT(A, -1)", ":1: expected"),
                              ("WEIGHT(A, nan)", ":1: expected"),
                              ("WEIGHT(A, 1)\nWEIGHT(A, 2)", "already")):
            with self.subTest(text):
                self.table.write_text(text)
                self.assertRaisesRegex(BenchError, message, read_weights,
                                       self.table)

    def test_bad_races(self):
        def saved(*entries):
            return to_json(Survey({}, [Race(*HELD_OUT, list(entries))]))

        good = entry(CHOICE, 1, 1)
        for text, message in (
                ("", "not a saved race"),
                ('{"setting": {}, "results": []}', "not a saved race"),
                (saved(), "has no entry"),
                (saved(entry(CHOICE, 0)), "not positive"),
                (saved(replace(good, features={"A": "x"})), "not a saved race"),
                (saved(good), "nothing to fit on")):
            with self.subTest(text):
                self.saved.write_text(text)
                status, printed = self.fit()
                self.assertEqual(status, 2)
                self.assertIn(message, printed)

    def test_writing_needs_a_fit(self):
        status, text = bench("--write-weights")
        self.assertEqual(status, 2)
        self.assertIn("needs --fit", text)


class Generated(unittest.TestCase):
    def test_a_program_prints_time_and_hash(self):
        with tempfile.TemporaryDirectory() as folder:
            status, text = bench("generated", "-f", "seed_10$", "-n", "1",
                                 "--variants", "O3", "--build-dir", folder)
        self.assertEqual(status, 0, text)

    def test_all_leaves_them_out(self):
        self.assertNotIn("generated/", bench("all", "--list")[1])
