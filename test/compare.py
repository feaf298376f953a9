"""Builds a program with and without the plugin, and compares how they run.

Standard output must be the same, and both must succeed. A comment on the line
before a nest says what else must hold for it in each build with the plugin:

    // OPTIMIZED            the new version ran
    // OPTIMIZED: a, b      and its remark has the words a and b
    // THREADS              a team of threads ran it
    // GPU: a, b            a GPU ran it, and its remarks have these words
    // FALLBACK: text       the original loops ran, for a reason with this text

Such comments stack. Arguments that are not listed here go to the compiler.
Remarks and profiles are printed, for FileCheck.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

HOSTS = {".c": "clang", ".cpp": "clang++", ".f90": "flang", ".rs": "rustc"}
MARK = re.compile(r"\s*(?://|!) (OPTIMIZED|THREADS|GPU|FALLBACK)(?:: (.*))?$")
TIMEOUT = 300


def execute(command, **environment):
    """Runs a command that must succeed."""
    done = subprocess.run(command, env={**os.environ, **environment},
                          capture_output=True, text=True, timeout=TIMEOUT)
    if done.returncode != 0:
        words = [f"{name}={shlex.quote(value)}"
                 for name, value in environment.items()]
        sys.exit(f"{' '.join(words)} {shlex.join(command)}\n"
                 f"ended with status {done.returncode}:\n{done.stderr}")
    return done


def build_and_run(args, flags, name, options=None):
    """Returns the program's output, and all that was said about its nests."""
    host = HOSTS[args.source.suffix]
    program = f"{args.output}.{name}"
    if host == "rustc":
        command = [host, "-Copt-level=3", "-Cdebuginfo=1", "-Zverify-llvm-ir"]
        load = [f"-Zllvm-plugins={args.plugin}", "-Cremark=polyloom"]
    else:
        command = [host, "-O3", "-g"]
        load = [f"-fpass-plugin={args.plugin}", "-Rpass=polyloom",
                "-Rpass-missed=polyloom"]
    if host.startswith("clang"):
        command += ["-fverify-intermediate-code", "-fno-caret-diagnostics"]
        flags = [*flags, "-lm"]
    if options is not None:
        command += load
    built = execute([*command, str(args.source), *flags, "-o", program],
                    POLYLOOM_OPTIONS=options or "", RUSTC_BOOTSTRAP="1")
    counts = args.threads.split(",") if options is not None else ["1"]
    runs = [execute([*args.emulator.split(), program], OMP_NUM_THREADS=count,
                    OMP_WAIT_POLICY="passive", POLYLOOM_VARIANT=pin)
            for count in counts for pin in args.pins.split(",")]
    if len({run.stdout for run in runs}) > 1:
        sys.exit(f"with '{options}', the output depends on the thread count "
                 "or on the variant")
    return runs[0].stdout, built.stderr + "".join(run.stderr for run in runs)


def marks_of(source):
    """Yields the line of each marked nest, the mark and its text."""
    pending = []
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if mark := MARK.match(line):
            pending.append(mark.groups(""))
        else:
            yield from ((number, *each) for each in pending)
            pending = []


def problem_with(place, kind, text, log):
    """Says how the log contradicts a mark, if it does."""
    def find(pattern):
        return re.findall(re.escape(place) + pattern, log)

    if kind == "FALLBACK":
        failures = find(r" in .*?; (failed: .*)")
        if not any(text in each for each in failures):
            return f"the original loops did not run because of '{text}'"
        return None
    if not find(r" in .*: optimized [1-9]\d* runs"):
        return "no new version ran"
    if kind == "THREADS" and not find(r" in .*; on threads"):
        return "no team of threads ran"
    if kind == "GPU" and not find(r" in .* on the GPU: optimized [1-9]"):
        return "no GPU ran it"
    said = ", ".join(find(r":.*optimized loop nest in '.*': ([a-z, -]*[a-z])"))
    for word in filter(None, text.split(", ")):
        if word not in said.split(", "):
            return f"it is {said}, but not {word}"
    return None


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, allow_abbrev=False,
        formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--plugin", required=True)
    parser.add_argument("--output", required=True,
                        help="the prefix of the programs' names")
    parser.add_argument("--with", dest="variants", action="append",
                        help="POLYLOOM_OPTIONS of one build (default: force)")
    parser.add_argument("--reference", default="",
                        help="flags for the build without the plugin alone")
    parser.add_argument("--threads", default="2",
                        help="run with each of these values of OMP_NUM_THREADS")
    parser.add_argument("--pins", default="model",
                        help="and with each of these of POLYLOOM_VARIANT, "
                        "where an empty one leaves it to the clock")
    parser.add_argument("--inexact", action="store_true",
                        help="only the runs of one build must agree")
    parser.add_argument("--emulator", default="")
    parser.add_argument("--results-only", action="store_true",
                        help="ignore the comments in the source")
    args, flags = parser.parse_known_args()

    marks = [] if args.results_only else list(marks_of(args.source))
    variants = args.variants or ["force"]
    if marks:
        # Counters change what LLVM knows about a function, so one build is
        # also made as users make it.
        variants = [f"{each} profile" for each in variants] + variants[:1]
    expected, _ = build_and_run(args, flags + args.reference.split(), "plain")
    if not expected:
        sys.exit("the program prints nothing to compare")

    problems = []
    for index, options in enumerate(variants):
        actual, log = build_and_run(args, flags, str(index), options)
        print(f"with '{options}':\n{log}")
        found = []
        if actual != expected and not args.inexact:
            lines = set(actual.splitlines()) ^ set(expected.splitlines())
            found.append(f"the output differs: {sorted(lines)[:6]}")
        for line, kind, text in marks if options.endswith("profile") else []:
            place = f"{args.source.name}:{line}"
            if problem := problem_with(place, kind, text, log):
                about = [each for each in log.splitlines()
                         if re.search(re.escape(place) + r"\b", each)]
                found.append("\n    ".join([f"{place}: {problem}", *about]))
        problems += [f"error: with '{options}': {each}" for each in found]
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
