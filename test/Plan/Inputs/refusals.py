"""Runs the compiler on each bad plan of a list, and checks its one error.

Usage: refusals.py LIST SCRATCH COMMAND...

An entry of LIST is a line "== MESSAGE" and the text of a file. In that text,
"@NAME" stands for the header of a plan for the function NAME.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

entries, scratch, *command = sys.argv[1:]
options = {"POLYLOOM_OPTIONS": f'parallel plan="{scratch}"'}
parts = re.split(r"^== (.*)\n", Path(entries).read_text(), flags=re.M)[1:]
cases = [*zip(parts[::2], parts[1::2]),
         ("nested too deeply", "[" * 100000),
         ("nested too deeply", "- " * 100000),
         ("not text in UTF-8", "version: 1".encode("utf-16-le").decode())]
failures = 0
for message, text in cases:
    Path(scratch).write_text(re.sub(
        r"@(\w+)", r"version: 1\nfunction: \1\nplans:\n- schedule:", text))
    run = subprocess.run(command, env=os.environ | options, text=True,
                         stderr=subprocess.PIPE)
    if run.returncode != 1 or message not in run.stderr:
        print(f"expected: {message}\nstatus {run.returncode}: {run.stderr}")
        failures += 1
sys.exit(bool(failures))
