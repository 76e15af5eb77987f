"""A chart's frame: its size, scales, ticks and labels.

Margins follow from counting letters, since a layout engine doubles a chart's cost.
"""

import textwrap
import unicodedata
from math import ceil, log10
from typing import Any

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from unitmech.report.charts import Axis, Chart

WIDTH, LINE = 3.9, 0.16  # In inches, as are the next.
_HEIGHT, _LEAST_HEIGHT, _ROW, _LETTER, _EDGE = 2.05, 0.9, 0.23, 0.068, 0.32
_LONGEST_NAME = 28


def frame(figure: Figure, axes: Axes, chart: Chart) -> None:
    """Call it once the series are painted."""
    _scale(axes, chart)
    left = _EDGE + _LETTER * max([5, *map(length, _tick(axes.yaxis, chart.y, 6))])
    room = WIDTH - left - 0.2
    widest = max(map(length, _tick(axes.xaxis, chart.x, 6)), default=1)
    _tick(axes.xaxis, chart.x, max(2, min(6, int(room / (_LETTER * (widest + 3))))))
    across = textwrap.fill(_label(chart.x, 80), int((room + 0.2) / _LETTER))
    bottom = _EDGE + LINE * len(across.splitlines())
    least = _HEIGHT if chart.tall or not chart.y.names else _LEAST_HEIGHT
    height = max(least, _ROW * (len(chart.y.names) + 1))
    total = bottom + height + _EDGE
    figure.set_size_inches(WIDTH, total)
    axes.set_position((left / WIDTH, bottom / total, room / WIDTH, height / total))
    # With fixed places for its labels, matplotlib need not measure the ticks to find them.
    axes.xaxis.set_label_coords(0.5, -0.26 / height)
    axes.yaxis.set_label_coords((0.17 - left) / room, 0.5)
    axes.set_xlabel(across)
    axes.set_ylabel(_label(chart.y, int((height + 0.5) / _LETTER)))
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


def _tick(drawn: Any, axis: Axis, most: int) -> list[str]:
    """Sets about `most` ticks, and gives their texts."""
    low, high = sorted(drawn.get_view_interval())
    if axis.names:
        places, texts = [*range(len(axis.names))], [shortened(n, _LONGEST_NAME) for n in axis.names]
    else:
        found = _locator(axis, low, high, most).tick_values(low, high)
        places = [place for place in found if low <= place <= high]
        texts = [_tick_text(place, axis, low, high) for place in places]
    drawn.set_minor_locator(ticker.NullLocator())
    drawn.set_major_locator(ticker.FixedLocator(places))
    drawn.set_major_formatter(ticker.FixedFormatter(texts))
    return texts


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
