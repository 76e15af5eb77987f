"""Charts through matplotlib. Margins are fixed, since a layout engine doubles a chart's cost."""

import io
import re
import textwrap
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import ceil
from typing import Any

import matplotlib.style
from matplotlib import font_manager, patheffects, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from unitmech.report.charts import Axis, Chart, keyed
from unitmech.report.marks import paint

Legend = list[tuple[Any, str]]

_WIDTH, _HEIGHT, _ROW, _LETTER, _LINE = 3.9, 2.05, 0.23, 0.068, 0.16  # In inches.
_LONGEST_NAME, _MARGIN = 28, 8
_NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
_INK = "#333333"
_CJK_FONTS = ("Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei")
_STYLE = {
    "font.size": 8.5, "axes.titlesize": 9.5, "axes.titlelocation": "left", "axes.titley": 1.0,
    "text.color": _INK, "axes.labelcolor": _INK, "xtick.color": _INK, "ytick.color": _INK,
    "axes.edgecolor": "#999999", "axes.spines.top": False, "axes.spines.right": False,
    "axes.grid": True, "axes.axisbelow": True, "grid.color": "#ebebeb",
    "xtick.major.size": 0, "ytick.major.size": 0, "legend.frameon": False, "legend.fontsize": 8,
    "text.parse_math": False, "svg.fonttype": "none",
}  # fmt: skip


def inline(chart: Chart) -> str:
    """An SVG element for a page, which gives it a legend of its own."""
    with _drawn(chart) as (figure, _):
        return _element(_saved(figure, "svg"))


def inline_and_pdf(chart: Chart, stamp: str = "") -> tuple[str, bytes]:
    """The PDF stands alone, with its legend. `stamp` marks a run that supports no claim."""
    with _drawn(chart) as (figure, legend):
        return _element(_saved(figure, "svg")), _standalone(figure, legend, stamp, "pdf")


def side_by_side(charts: Sequence[Chart], stamp: str = "") -> str:
    """One SVG file of several charts, each with its legend."""
    parts, left, height = [], 0.0, 0.0
    for chart in charts:
        with _drawn(chart) as (figure, legend):
            svg = _element(_standalone(figure, legend, stamp, "svg"))
        box = re.findall(r'viewBox="0 0 ([\d.]+) ([\d.]+)"', svg)[0]
        size = f'<svg x="{left:g}" y="{_MARGIN}" width="{box[0]}" height="{box[1]}"'
        parts.append(re.sub(r'<svg width="[^"]*" height="[^"]*"', size, svg, count=1))
        left, height = left + float(box[0]), max(height, float(box[1]) + _MARGIN)
    frame = f'width="{1.45 * left:.0f}" viewBox="{-_MARGIN} 0 {left + _MARGIN:g} {height:g}"'
    paper = f'<rect x="{-_MARGIN}" width="100%" height="100%" fill="white"/>'
    return f"<svg {_NAMESPACES} {frame}>\n{paper}\n{''.join(parts)}</svg>\n"


def _element(file: bytes) -> str:
    """An SVG file as an element of a larger document."""
    svg = file[file.index(b"<svg") :].decode()
    # Every chart names its groups alike, and a document may not repeat an id.
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)
    svg = re.sub(r"<metadata>.*?</metadata>", "", svg, count=1, flags=re.S)
    return re.sub(r' xmlns(:\w+)?="[^"]*"', "", svg, count=2)


@contextmanager
def _drawn(chart: Chart) -> Iterator[tuple[Figure, Legend]]:
    own = {"font.family": _fonts(chart), "svg.hashsalt": chart.name}
    with matplotlib.style.context(_STYLE | own, after_reset=True), warnings.catch_warnings():
        # A browser brings its own fonts, and a PDF shows a box for a letter that none has.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure, axes = _blank(chart)
        # The first series is the one that matters most, so it is painted last, on top.
        artists = {series.label: paint(axes, series) for series in reversed(chart.series)}
        _label(axes, chart)
        yield figure, [(artists[series.label], series.label) for series in keyed([chart])]


def _standalone(figure: Figure, legend: Legend, stamp: str, kind: str) -> bytes:
    width, height = figure.get_size_inches()
    names = [_shortened(label, 50) for _, label in legend]
    longest = sorted(map(_length, names))[-2:]
    columns = 2 if sum(longest) < 46 else 1
    if legend:
        artists = [artist for artist, _ in legend]
        figure.legend(artists, names, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=columns)
    if stamp:
        figure.text(0.99, 1, stamp.upper(), ha="right", va="bottom", color="#b34700")
    # Publishers refuse Type 3 fonts, and embedding TrueType doubles a chart's cost.
    for text in figure.findobj(Text):
        text.set_path_effects([patheffects.Normal()])
    below = ceil(len(names) / columns) * (_LINE + 0.015) + 0.1
    box = Bbox([[0, -below], [width, height + _LINE * bool(stamp)]])
    return _saved(figure, kind, box)


def _saved(figure: Figure, kind: str, box: Bbox | None = None) -> bytes:
    stream, date = io.BytesIO(), {"pdf": "CreationDate", "svg": "Date"}[kind]
    figure.savefig(stream, format=kind, metadata={date: None}, bbox_inches=box)
    return stream.getvalue()


def _fonts(chart: Chart) -> list[str]:
    """A fallback slows every piece of text, so only a chart that may need one gets one."""
    labels = [chart.title, chart.x.label, chart.y.label, *(each.label for each in chart.series)]
    if "".join([*labels, *chart.y.names]).isascii():
        return ["DejaVu Sans"]
    installed = font_manager.get_font_names()
    return ["DejaVu Sans", *[name for name in _CJK_FONTS if name in installed][:1]]


def _blank(chart: Chart) -> tuple[Figure, Axes]:
    names = [_shortened(name, _LONGEST_NAME) for name in chart.y.names]
    left = 0.32 + _LETTER * max(map(_length, names), default=6)
    room = _WIDTH - left - 0.15
    bottom = 0.32 + _LINE * len(_wrapped(chart.x.label, room).splitlines())
    height = max(_HEIGHT if chart.tall else 0.9, _ROW * (len(names) + 1)) if names else _HEIGHT
    total = bottom + height + 0.32
    figure = Figure(figsize=(_WIDTH, total))
    axes = figure.add_axes((left / _WIDTH, bottom / total, room / _WIDTH, height / total))
    # With fixed places for its labels, matplotlib need not measure the ticks to find them.
    axes.xaxis.set_label_coords(0.5, -0.26 / height)
    axes.yaxis.set_label_coords((0.17 - left) / room, 0.5)
    figure.text(0.01, 1 - 0.05 / total, _shortened(chart.title, 48), va="top", weight="bold")
    axes.set_xlabel(_wrapped(chart.x.label, room))
    axes.set_ylabel(_shortened(chart.y.label, int((height + 0.5) / _LETTER)))
    return figure, axes


def _label(axes: Axes, chart: Chart) -> None:
    for index, axis in enumerate((chart.x, chart.y)):
        points = [(value, value) for value in axis.covers]
        axes.update_datalim(points, updatex=index == 0, updatey=index == 1)
        if axis.log:
            (axes.set_xscale, axes.set_yscale)[index]("log")
    axes.autoscale_view()

    if chart.y.names:
        axes.set_ylim(len(chart.y.names) - 0.4, -0.6)
    narrow = axes.get_position().width < 0.6
    _tick(axes.xaxis, chart.x, 4 if narrow else 6)
    _tick(axes.yaxis, chart.y, 6)


def _tick(drawn: Any, axis: Axis, most: int) -> None:
    drawn.set_minor_locator(ticker.NullLocator())
    if axis.names:
        names = [_shortened(name, _LONGEST_NAME) for name in axis.names]
        drawn.set_major_locator(ticker.FixedLocator(range(len(names))))
        drawn.set_major_formatter(ticker.FixedFormatter(names))
        return
    low, high = drawn.get_view_interval()
    if axis.ticks:
        drawn.set_major_locator(ticker.FixedLocator(axis.ticks, nbins=most + 1))
    elif axis.log and high > 8 * low:
        steps = (1, 2, 5) if high < 10 ** (most / 3) * low else (1,)
        drawn.set_major_locator(
            ticker.LogLocator(subs=steps, numticks=most if steps == (1,) else 9)
        )
    else:
        drawn.set_major_locator(ticker.MaxNLocator(most, steps=[1, 2, 2.5, 5, 10]))
    drawn.set_major_formatter(lambda value, _: _tick_text(value, axis, high - low))


def _tick_text(value: float, axis: Axis, reach: float) -> str:
    if not axis.log and abs(value) < 1e-9 * abs(reach):
        value = 0
    text = f"{100 * value:.4g}%" if axis.percent else f"{value:.5g}"
    return text.replace("-", "\N{MINUS SIGN}")


def _length(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _shortened(text: str, most: int) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if _length(text) <= most:
        return text
    keep = max(1, most * len(text) // _length(text) // 2 - 1)
    return f"{text[:keep]}\N{HORIZONTAL ELLIPSIS}{text[-keep:]}"


def _wrapped(label: str, room: float) -> str:
    return textwrap.fill(_shortened(label, 90), int((room + 0.2) / _LETTER))
