"""A chart as data. `drawing` turns it into SVG and PDF."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Literal

Mark = Literal[
    "line", "linked", "dots", "faint", "band", "range", "bar", "bars",
    "vertical", "horizontal", "diagonal", "span", "stripe",
]  # fmt: skip

# Okabe and Ito's palette, less its yellow, which is too pale for a line.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_MARKERS = "os^DvPXp"


@dataclass(frozen=True)
class Pen:
    colour: str
    marker: str = "o"
    dashed: bool = False


TRUTH = Pen("#111111", "*", dashed=True)
GUIDE = Pen("#777777", dashed=True)
SHADE = Pen("#777777")


def pen(index: int) -> Pen:
    """Shapes differ along with colours, so that a chart also reads in grey."""
    return Pen(COLOURS[index % len(COLOURS)], _MARKERS[index % len(_MARKERS)])


@dataclass(frozen=True)
class Series:
    """`low` and `high` bound y in a `band`, and x in a `range`. A `span` lies between two x, and a
    `stripe` between two y. `bars` take one more x than y: their edges.
    """

    mark: Mark
    pen: Pen
    x: Sequence[float] = ()
    y: Sequence[float] = ()
    label: str = ""
    low: Sequence[float] = ()
    high: Sequence[float] = ()


@dataclass(frozen=True)
class Axis:
    """`names` label the rows 0, 1, 2 and so on of a y axis, from the top."""

    label: str
    names: Sequence[str] = ()
    ticks: Sequence[float] = ()
    log: bool = False
    percent: bool = False
    covers: Sequence[float] = ()
    """Values to keep in view, which lets panels share a scale."""


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    tall: bool = False
    """A chart of few rows is low, unless it must match its neighbour."""


def wide_ranging(values: Sequence[float], ratio: float = 8) -> bool:
    """Whether a log scale shows them better."""
    return bool(values) and min(values) > 0 and max(values) > ratio * min(values)


def dodged(index: int, count: int) -> float:
    """An offset that keeps `count` series apart within one row."""
    return (index - (count - 1) / 2) * min(0.22, 0.6 / count)


def dots_by_row(
    pen: Pen, values: Sequence[float | None], label: str, index: int, count: int
) -> Series:
    """A dot in each row that has a value. It is series `index` of `count` that share the rows."""
    x = [value for value in values if value is not None]
    rows = (row for row, value in enumerate(values) if value is not None)
    return Series("dots", pen, x, [row + dodged(index, count) for row in rows], label)


def keyed(charts: Sequence[Chart]) -> list[Series]:
    """One series for each label: the legend."""
    return list({s.label: s for chart in charts for s in chart.series if s.label}.values())


def unsupported(x: Sequence[float], supported: Sequence[bool], label: str) -> list[Series]:
    """Shades each run of unsupported points, reaching halfway to its neighbours."""
    edges = [x[0], *((left + right) / 2 for left, right in pairwise(x)), x[-1]]
    runs = groupby(range(len(supported)), key=supported.__getitem__)
    spans = [list(run) for inside, run in runs if not inside]
    return [Series("span", SHADE, (edges[s[0]], edges[s[-1] + 1]), label=label) for s in spans]


def overlap_chart(treated: Sequence[float], control: Sequence[float]) -> Chart:
    edges = [index / len(treated) for index in range(len(treated) + 1)]
    series = [
        Series("bars", Pen(COLOURS[0]), edges, treated, "treated"),
        Series("bars", Pen(COLOURS[1], dashed=True), edges, control, "untreated"),
    ]
    return Chart(
        "overlap", "Overlap", Axis("chance of treatment", percent=True), Axis("units"), series
    )


def on_one_scale(charts: Sequence[Chart], axis: Literal["x", "y"] = "y") -> list[Chart]:
    """The same charts, with one range on that axis. Their intervals must lie along it."""
    every = [value for chart in charts for value in getattr(chart, axis).covers]
    for series in (series for chart in charts for series in chart.series):
        every += [*getattr(series, axis), *series.low, *series.high]
    ends = (min(every), max(every))
    return [replace(c, **{axis: replace(getattr(c, axis), covers=ends)}) for c in charts]
