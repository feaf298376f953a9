"""Runs a program on the stand-in, and checks what that has counted.

usage: counts.py CONDITION PROGRAM [ARGUMENT...]

In the condition, a count's name is its words in the report, joined by '_'.
The program's output is passed on.
"""

import os
import re
import subprocess
import sys

condition, *command = sys.argv[1:]
report = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=True,
                        env={**os.environ, "STAND_IN_REPORT": "1",
                             "POLYLOOM_GPU_REQUIRED": "1"}).stderr
counts = {name.replace(" ", "_"): int(number) for number, name
          in re.findall(r"(\d+) ([a-z ]+)(?:,|$)", report, re.M)}
if not counts.get("launches") or not eval(condition, {}, counts):
    sys.exit(f"not {condition}:\n{report}")
