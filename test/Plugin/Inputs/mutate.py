"""Gives a command seeded mutations of a file, which it must take or refuse in
an orderly way.

usage: mutate.py COUNT SOURCE TARGET COMMAND...
"""

import random
import re
import subprocess
import sys
from pathlib import Path

PIECES = [b"-1", b"0", b"9" * 30, b"4611686018427387904", b"1e999", b"null",
          b"[" * 5000, b"{", b'"', b"\0", b"\xff", b"\n", b": ", b"(", b"*",
          b"&a", b"x" * 70000]
count, source, target, *command = sys.argv[1:]
words = re.findall(rb"\w+|\W", Path(source).read_bytes())
statuses = set()
for seed in range(int(count) + 1):
    dice, mutant = random.Random(seed), list(words)
    for _ in range(dice.randint(1, 3) if seed else 0):
        at = dice.randrange(len(mutant))
        numbers = [i for i, word in enumerate(mutant) if word.isdigit()]
        if numbers and dice.random() < 0.3:
            mutant[dice.choice(numbers)] = dice.choice(PIECES[:6])
        else:
            mutant[at:at + dice.choice([0, 1, 1, 9])] = dice.choice(
                [[], [dice.choice(PIECES)], [dice.choice(words)]])
    Path(target).write_bytes(b"".join(mutant))
    done = subprocess.run(command, capture_output=True, timeout=60)
    said = done.stderr.decode(errors="replace")
    refused = seed and done.returncode == 1 and "error" in said
    if "internal error" in said or done.returncode and not refused:
        sys.exit(f"seed {seed} ended with {done.returncode}:\n{said[:2000]}")
    statuses.add(done.returncode)
sys.exit(None if statuses == {0, 1} else "nothing was refused")
