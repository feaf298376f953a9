"""Reports as an SVG plot: bars from 1x on a logarithmic axis."""

from dataclasses import dataclass
from html import escape
from math import ceil, floor, log2

from .analysis import by_suite, geomean, interleaved, speedup, variants_of
from .model import (HALIDE, OPENBLAS, POLLY, POLYLOOM, PREVIOUS, THREADED,
                    Report)
from .table import NOT_INTERLEAVED, TITLES

COLOURS = {POLLY: "#e69f00", POLYLOOM: "#0072b2", OPENBLAS: "#888888",
           POLLY + THREADED: "#d55e00", POLYLOOM + THREADED: "#009e73",
           OPENBLAS + THREADED: "#333333", PREVIOUS: "#56b4e9",
           PREVIOUS + THREADED: "#cc79a7", HALIDE: "#f0e442"}
WIDTH, LEFT, RIGHT, TOP = 860, 230, 800, 70
BAR, GAP = 10, 8

Group = tuple[str, dict[str, float | None]]


@dataclass(frozen=True)
class Axis:
    """Spans 2**low to 2**high."""

    low: int
    high: int

    def x(self, value: float) -> float:
        share = (log2(value) - self.low) / (self.high - self.low)
        return round(LEFT + share * (RIGHT - LEFT), 1)


def groups_of(report: Report) -> list[Group]:
    groups: list[Group] = []
    for suite, results in by_suite(report).items():
        variants = variants_of(results)[1:]
        groups += [(f"{suite}/{result.name}",
                    {v: speedup(result, v) for v in variants})
                   for result in results]
        groups.append((f"{suite}: geomean",
                       {v: geomean(results, v) for v in variants}))
    return groups


def text(x: float, y: float, words: str, anchor: str = "start",
         size: int = 12) -> str:
    return (f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" '
            f'font-size="{size}">{escape(words)}</text>')


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return (f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" '
            f'fill="{colour}"/>')


def bar(axis: Axis, y: float, variant: str, value: float | None) -> list[str]:
    if value is None:
        return [text(axis.x(1) + 4, y + BAR - 1, "no result", size=9)]
    left, right = sorted((axis.x(1), axis.x(value)))
    return [box(left, y, right - left, BAR - 1, COLOURS[variant]),
            text(right + 4, y + BAR - 1, f"{value:.2f}", size=9)]


def frame(report: Report, axis: Axis, height: int) -> list[str]:
    title = "Speed-up over -O3"
    if not interleaved(report):
        title += f". {NOT_INTERLEAVED}"
    parts = [box(0, 0, WIDTH, height, "white"), text(LEFT, 20, title, size=13)]
    for place, variant in enumerate(variants_of(report.results)[1:]):
        x = LEFT + 110 * place
        parts += [box(x, 31, BAR, BAR, COLOURS[variant]),
                  text(x + 15, 40, TITLES[variant])]
    for power in range(axis.low, axis.high + 1):
        tick, colour = axis.x(2.0**power), "#ddd" if power else "#000"
        parts += [box(tick, TOP - 4, 1, height - TOP, colour),
                  text(tick, TOP - 9, f"{2.0**power:g}x", "middle")]
    return parts


def to_svg(report: Report) -> str:
    groups = groups_of(report)
    powers = [log2(value) for _, values in groups
              for value in values.values() if value]
    axis = Axis(floor(min([-1.0, *powers])), ceil(max([1.0, *powers])))
    bars = []
    y = TOP
    for label, values in groups:
        height = BAR * max(len(values), 1)
        bars.append(text(LEFT - 8, y + height / 2 + 4, label, "end"))
        for place, (variant, value) in enumerate(values.items()):
            bars += bar(axis, y + BAR * place, variant, value)
        y += height + GAP
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" '
        f'height="{y}" font-family="sans-serif">',
        *frame(report, axis, y), *bars, "</svg>\n"])
