"""Finds the functions that a program times, from -polyloom-profile.

The loops that fill and hash its arrays are nests too, and may take longer than
the kernel. But only the timed nests add up to the time that the program prints.
"""

import re
from collections import defaultdict
from itertools import combinations

_NEST = re.compile(r"^polyloom: .*? in (.+?): optimized \d+ runs ([\d.]+) s, "
                   r"original \d+ runs ([\d.]+) s", re.MULTILINE)

# Shares of the printed time: the least that makes a function count, and the
# bounds on all timed functions together.
LEAST_SHARE = 0.1
LEAST_COVER, MOST_COVER = 0.85, 1.01


def seconds_by_function(profile: str) -> dict[str, float]:
    seconds: defaultdict[str, float] = defaultdict(float)
    for function, optimized, original in _NEST.findall(profile):
        seconds[function] += float(optimized) + float(original)
    return seconds


def timed_functions(profile: str, printed_seconds: float) -> set[str]:
    """Empty if the nests do not account for the time."""
    shares = {function: seconds / printed_seconds
              for function, seconds in seconds_by_function(profile).items()
              if LEAST_SHARE <= seconds / printed_seconds <= MOST_COVER}
    # The fewest that do, lest an untimed function fill what is left.
    for size in range(1, len(shares) + 1):
        covers = {group: cover for group in combinations(shares, size)
                  if LEAST_COVER <= (cover := sum(shares[f] for f in group))
                  <= MOST_COVER}
        if covers:
            best = max(covers, key=covers.__getitem__)
            return set(best)
    return set()
