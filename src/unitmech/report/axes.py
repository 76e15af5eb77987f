"""A chart's frame: its size, scales, ticks and labels.

Margins follow from counting letters, since a layout engine doubles a chart's cost. Ticks are plain
texts and one line, since matplotlib's own are five artists each and add a third to it.
"""

import textwrap
import unicodedata
from math import ceil, log10, nan
from typing import Any

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from unitmech.report.charts import Axis, Chart

WIDTH, LINE = 3.9, 0.16  # In inches, as are the next.
_HEIGHT, _LEAST_HEIGHT, _ROW, _LETTER, _EDGE = 2.05, 0.9, 0.23, 0.068, 0.32
_LONGEST_NAME, _MOST_TICKS = 28, 6
_TICK_PAD = 3.5  # In points.
_GRID: dict[str, Any] = {"color": "#ebebeb", "linewidth": 0.8, "zorder": 0.5}

Ticks = dict[float, str]


def frame(figure: Figure, axes: Axes, chart: Chart) -> None:
    """Call it once the series are painted."""
    _scale(axes, chart)
    upward = _ticks(chart.y, axes.get_ylim())
    left = _EDGE + _LETTER * max([5, *map(length, upward.values())])
    room = WIDTH - left - 0.2
    widest = max(map(length, _ticks(chart.x, axes.get_xlim()).values()), default=1)
    fitting = max(2, min(_MOST_TICKS, int(room / (_LETTER * (widest + 3)))))
    _mark(axes, _ticks(chart.x, axes.get_xlim(), fitting), upward)
    across = textwrap.fill(_label(chart.x, 80), int((room + 0.2) / _LETTER))
    bottom = _EDGE + LINE * len(across.splitlines())
    least = _HEIGHT if chart.tall or not chart.y.names else _LEAST_HEIGHT
    height = max(least, _ROW * (len(chart.y.names) + 1))
    total = bottom + height + _EDGE
    figure.set_size_inches(WIDTH, total)
    axes.set_position((left / WIDTH, bottom / total, room / WIDTH, height / total))
    along = _label(chart.y, int((height + 0.5) / _LETTER))
    figure.text((left + room / 2) / WIDTH, (bottom - 0.26) / total, across, ha="center", va="top")
    middle = (bottom + height / 2) / total
    figure.text(
        0.17 / WIDTH, middle, along, rotation=90, rotation_mode="anchor", ha="center", va="bottom"
    )
    figure.text(0.01, 1 - 0.05 / total, shortened(chart.title, 44), va="top", weight="bold")


def length(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def shortened(text: str, most: int) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if length(text) <= most:
        return text
    keep = max(1, most * len(text) // length(text) // 2 - 1)
    return f"{text[:keep]}\N{HORIZONTAL ELLIPSIS}{text[-keep:]}"


def _label(axis: Axis, most: int) -> str:
    suffix = " (log)" * axis.log
    return shortened(axis.label, most - len(suffix)) + suffix


def _scale(axes: Axes, chart: Chart) -> None:
    for index, axis in enumerate((chart.x, chart.y)):
        points = [(value, value) for value in axis.covers]
        axes.update_datalim(points, updatex=index == 0, updatey=index == 1)
        if axis.log:
            (axes.set_xscale, axes.set_yscale)[index]("log")
    axes.autoscale_view()
    if chart.y.names:
        axes.set_ylim(len(chart.y.names) - 0.4, -0.6)


def _ticks(axis: Axis, view: tuple[float, float], most: int = _MOST_TICKS) -> Ticks:
    """About `most` places, with their texts."""
    if axis.names:
        return {row: shortened(name, _LONGEST_NAME) for row, name in enumerate(axis.names)}
    low, high = sorted(view)
    found = _locator(axis, low, high, most).tick_values(low, high)
    return {place: _tick_text(place, axis, low, high) for place in found if low <= place <= high}


def _mark(axes: Axes, across: Ticks, upward: Ticks) -> None:
    """The grid, and each tick's text."""
    axes.xaxis.set_visible(False)
    axes.yaxis.set_visible(False)
    for ticks, upright in ((across, True), (upward, False)):
        ends = [place for place in ticks for _ in range(3)], [0, 1, nan] * len(ticks)
        inside = axes.get_xaxis_transform() if upright else axes.get_yaxis_transform()
        x, y = ends if upright else ends[::-1]
        axes.add_artist(Line2D(x, y, transform=inside, **_GRID))
    below, va, ha = axes.get_xaxis_text1_transform(_TICK_PAD)
    for place, text in across.items():
        axes.text(place, 0, text, transform=below, va=va, ha=ha)
    beside, va, ha = axes.get_yaxis_text1_transform(_TICK_PAD)
    for place, text in upward.items():
        axes.text(0, place, text, transform=beside, va=va, ha=ha)


def _locator(axis: Axis, low: float, high: float, most: int) -> ticker.Locator:
    if axis.ticks:
        return ticker.FixedLocator(axis.ticks, nbins=most + 1)
    if axis.log and high > 10 ** (most / 3 + 0.2) * low:
        return ticker.LogLocator(numticks=most)
    if axis.log and high > 6 * low:
        return ticker.LogLocator(subs=(1, 2, 5), numticks=9)
    return ticker.MaxNLocator(most, steps=[1, 2, 2.5, 5, 10], min_n_ticks=2)


def _tick_text(value: float, axis: Axis, low: float, high: float) -> str:
    if not axis.log and abs(value) < 1e-9 * (high - low):
        value = 0
    digits = max(5, 3 + ceil(log10(max(-low, high) / (high - low))))
    text = f"{100 * value:.{digits}g}%" if axis.percent else f"{value:.{digits}g}"
    return text.replace("e+0", "e").replace("e-0", "e-").replace("-", "\N{MINUS SIGN}")
