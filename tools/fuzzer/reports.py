"""Reads the plugin's remarks and profile to learn what was really tested."""

import re
from collections import Counter

WORDS = ("inlined", "overlapped", "distributed", "fused", "interchanged",
         "skewed", "tiled", "register-tiled", "vectorized", "ordered",
         "packed", "split", "specialized", "regenerated", "parallel",
         "offloaded")
TRANSFORMED = "transformed"
RAN = "transformed and ran"
# What runtime/driver.c prints in place of a call's results.
NOT_COMPARED = "not compared"

_REMARK = re.compile(r":(\d+):\d+: remark: optimized loop nest in '([^']+)':"
                     r" (.*) \[-Rpass=polyloom\]")
_PROFILE = re.compile(r"^polyloom: .*:(\d+) in (\S+)( on the GPU)?:"
                      r" optimized (\d+) runs", re.MULTILINE)


def coverage(remarks: str, profile: str) -> dict[str, set[str]]:
    """For each transformed function, the labels that it has earned.

    RAN and the words of a remark count only if that nest's new version ran.
    """
    ran = {(line, function, bool(gpu)) for line, function, gpu, runs
           in _PROFILE.findall(profile) if int(runs)}
    labels: dict[str, set[str]] = {}
    for line, function, words in _REMARK.findall(remarks):
        earned = labels.setdefault(function, {TRANSFORMED})
        if (line, function, "offloaded" in words) in ran:
            earned.update((RAN, *words.split(", ")))
    return labels


def kinds_summary(programs: Counter[str], ran: Counter[str]) -> str:
    """For each kind, its programs and those of which a new version ran."""
    return "\n".join([f"{'kind':<20}{'tested':>7}{'ran':>7}", *(
        f"  {kind:<18}{programs[kind]:>7}{ran[kind]:>7}"
        for kind in sorted(programs))])


def summary(programs: int, counts: Counter[str]) -> str:
    rows = [("programs", programs), (TRANSFORMED, counts[TRANSFORMED]),
            (RAN, counts[RAN]), *(("  " + w, counts[w]) for w in WORDS)]
    return "\n".join(f"{label:<20}{count:>7}" for label, count in rows)
