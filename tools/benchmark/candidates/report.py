"""Races and fits as Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import median

from . import ranking
from .fit import fitting_races
from .races import NOISE, Entry, Race, Survey, price


def _table(header: Sequence[str], alignment: str,
           rows: Iterable[Sequence[object]]) -> str:
    """`alignment` has `<` or `>` for each column."""
    rule = [{"<": "---", ">": "---:"}[side] for side in alignment]
    return "".join(f"| {' | '.join(map(str, row))} |\n"
                   for row in (header, rule, *rows))


def _parts(races: list[Race]) -> tuple[list[Race], list[Race]]:
    return ([race for race in races if race.held_out],
            [race for race in races if not race.held_out])


def _plan(entry: Entry) -> str:
    name = entry.names[0].removeprefix("force ").removeprefix("candidate=")
    return name + f" ({entry.summary})" * bool(entry.summary)


def _contest(race: Race, rival: Entry | None) -> list[str]:
    """The rival, and the choice's time and price over the rival's."""
    if not rival:
        return ["-"] * 3
    ours, its = (price(entry.features, {}) for entry in (race.choice, rival))
    return [_plan(rival), f"{1 / race.relative_time(rival):.2f}",
            f"{ours / its:.2f}" if ours and its else "-"]


def _best_rival(race: Race) -> Entry | None:
    rivals = sorted(race.finishers[1:], key=race.relative_time)
    return rivals[0] if rivals else None


def summary(race: Race) -> str:
    if not race.choice.timed:
        return "FAILED"
    text = f"plans {len(race.entries)}, priced {len(race.priced)}"
    if rival := _best_rival(race):
        text += f", best rival {1 / race.relative_time(rival):.2f}x"
    return text


def _programs(races: list[Race]) -> str:
    return _table(
        ("Program", "Held out", "Chosen, s", "Rivals", "Stopped", "Best rival",
         "Its speed-up", "As priced"), "<<>>><>>",
        ((race.label, "yes" if race.held_out else "no",
          f"{median(race.choice.seconds):.3g}", len(race.entries) - 1,
          sum(entry.stopped for entry in race.entries),
          *_contest(race, _best_rival(race)))
         for race in races if race.choice.timed))


def _misses(races: list[Race]) -> str:
    margin = min(ranking.MARGINS)
    misses = [race for race in races
              if race.choice.timed and ranking.loss(race) > margin]
    return _table(
        ("Held-out program", "Chosen", "Faster rival", "By", "As priced"),
        "<<<>>",
        ((race.label, race.choice.summary or "old loops",
          *_contest(race, race.fastest()))
         for race in sorted(misses, key=ranking.loss, reverse=True)))


def _figures(races: list[Race]) -> str:
    parts = _parts(races)
    return _table(("", "Held out", "Fitting part"), "<>>", [
        *((f"Choices within {margin - 1:.0%} of the fastest",
           *(ranking.choices_within(part, margin) for part in parts))
          for margin in ranking.MARGINS),
        ("Programs with one plan only",
         *(sum(len(race.entries) == 1 for race in part) for part in parts)),
        ("Programs with a stopped rival",
         *(sum(any(entry.stopped for entry in race.entries) for race in part)
           for part in parts)),
        ("Programs with several priced plans",
         *(sum(len(race.priced) > 1 for race in part) for part in parts)),
        ("Pairs that prices order rightly",
         *(ranking.pairs_in_order(part, {}) for part in parts))])


def of_survey(survey: Survey) -> str:
    races = survey.races
    notes = [f"{name}: {value}" for name, value in survey.setting.items()]
    notes += [
        "The fastest is taken over the old loops and the best plan of each "
        "family; rivals without tiles or register tiles only add pairs.",
        "A pair is two plans of one program whose times differ by more than "
        f"{NOISE - 1:.0%}. A rival that was stopped as hopeless is in none, "
        "and is taken to be slower than the choice.",
        *(f"FAILED {failure}" for race in races for failure in race.failures)]
    return "\n".join((_programs(races), _misses(_parts(races)[0]),
                      _figures(races), "".join(f"- {n}\n" for n in notes)))


def of_fit(races: list[Race], old: Mapping[str, float],
           new: Mapping[str, float]) -> str:
    used = fitting_races(races, old)

    def programs_with(name: str) -> int:
        return sum(any(name in entry.features for entry in race.priced)
                   for race in used)

    weights = _table(
        ("Weight", "Programs", "Old", "New", "Factor"), "<>>>>",
        ((name, programs_with(name), f"{old[name]:g}", f"{new[name]:g}",
          f"{new[name] / old[name]:.2f}" if old[name] else "-")
         for name in old))
    cases = [(part, table) for part in _parts(races) for table in (old, new)]
    figures = _table(
        ("", "Held out, old", "Held out, new", "Fitting part, old",
         "Fitting part, new"), "<>>>>",
        [("Pairs that prices order rightly",
          *(ranking.pairs_in_order(*case) for case in cases)),
         *((f"Cheapest raced plan within {margin - 1:.0%} of the fastest",
            *(ranking.cheapest_within(*case, margin) for case in cases))
           for margin in ranking.MARGINS)])
    return "\n".join((weights, figures, f"- Fitted on {len(used)} programs.\n"))
