"""Reports as JSON."""

import json
from dataclasses import asdict
from pathlib import Path

from .analysis import (by_suite, geomean, interleaved, problem, speedup,
                       variants_of)
from .model import BASELINE, BenchError, Measurement, Report, Result


def to_json(report: Report) -> str:
    """The samples, and for other readers the figures derived from them."""
    results = [
        asdict(result) | {
            "speedup": {v: speedup(result, v) for v in result.variants},
            "problem": {v: problem(result, v) for v in result.variants}}
        for result in report.results]
    means = {suite: {v: geomean(members, v) for v in variants_of(members)}
             for suite, members in by_suite(report).items()}
    return json.dumps({"setting": report.setting,
                       "interleaved": interleaved(report),
                       "geomean": means, "results": results}, indent=1) + "\n"


def load(path: Path) -> Report:
    try:
        data = json.loads(path.read_text())
        results = [Result(entry["suite"], entry["name"],
                          {variant: Measurement(**fields) for variant, fields
                           in entry["variants"].items()})
                   for entry in data["results"]]
        if not all(BASELINE in result.variants for result in results):
            raise KeyError(BASELINE)
        return Report(data["setting"], results)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BenchError(f"{path} is not a saved report: {error!r}") from None
