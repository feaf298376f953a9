"""Lists the innermost vector loops of new versions that spill vectors.

Reads LLVM's assembly on stdin, and ends with the number of such loops in all.
The loops of edge tiles, which also hold masks, do not count.
"""

import re
import sys
from collections import defaultdict

VECTOR = re.compile(r"v?(fma|fnma|mul|add|min|pmul|padd)\w*\s.*%[xyz]mm"
                    r"|\sv\d+\.\d+[bhsd]")
SPILL = re.compile(r"(16|32|64)-byte (Folded )?Spill")

loops = defaultdict(list)
function = label = loop = None
for line in sys.stdin:
    if found := re.match(r'"?([\w.$]+)"?:\s+(#|//) @', line):
        function, loop = found[1], None
    elif found := re.match(r"\.L(BB\w+):|(#|//) %bb\.\d+:", line):
        label, loop = found[1], None
    if "This Inner Loop Header" in line:
        loop = loops[function, label]
    elif found := re.search(r"in Loop: Header=(\w+)", line):
        loop = loops.get((function, found[1]))
    elif loop is not None and line.startswith("\t") and line[1] != ".":
        loop.append(line)

count = 0
for (function, label), body in loops.items():
    if (".polyloom" in function and any(map(VECTOR.search, body))
            and not any("vmaskmov" in line for line in body)):
        count += 1
        if spills := sum(1 for line in body if SPILL.search(line)):
            print(f"{function} {label}: {spills} spills in {len(body)}")
print(count, "vector loops")
