"""Races as JSON."""

import json
from dataclasses import asdict
from math import isfinite
from pathlib import Path
from typing import Any

from ..model import BenchError
from .races import Entry, Race, Survey
from .trace import read_features


def to_json(survey: Survey) -> str:
    return json.dumps(asdict(survey)) + "\n"


def is_saved_race(path: Path) -> bool:
    try:
        return "races" in json.loads(path.read_text())
    except (ValueError, TypeError):
        return False


def _entry(fields: dict[str, Any]) -> Entry:
    entry = Entry(**fields)
    entry.features = read_features(fields["features"])
    if not entry.names:
        raise ValueError("an entry has no name")
    if not all(isfinite(time) and time > 0
               for time in entry.seconds + entry.rematch):
        raise ValueError("a time is not positive")
    return entry


def _race(fields: dict[str, Any]) -> Race:
    if not fields["entries"]:
        raise ValueError("a race has no entry")
    return Race(str(fields["suite"]), str(fields["name"]),
                list(map(_entry, fields["entries"])))


def load_survey(path: Path) -> Survey:
    try:
        data = json.loads(path.read_text())
        return Survey(dict(data["setting"]), list(map(_race, data["races"])))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BenchError(f"{path} is not a saved race of --candidates: "
                         f"{error!r}") from None
