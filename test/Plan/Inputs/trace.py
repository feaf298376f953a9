"""Checks the sums in a trace, and prints what each nest has chosen."""

import json
import sys
from math import isclose
from pathlib import Path

from benchmark.candidates.trace import parse_trace

text = Path(sys.argv[1]).read_text()
lines = [json.loads(line) for line in text.splitlines()]
assert any("statements" in line for line in lines)
for line in lines:
    total = sum(count * weight for count, weight in line["features"].values())
    assert isclose(line["price"] or 0, total), line
for each in parse_trace(text).chosen:
    print(f"{each.function} {each.nest} {each.name}: {each.summary}")
