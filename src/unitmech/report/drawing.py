"""Charts as SVG and PDF, through matplotlib."""

import io
import re
import textwrap
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import matplotlib.style
from matplotlib import font_manager, patheffects, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.markers import MarkerStyle
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox

from unitmech.evidence.numbers import exact, level
from unitmech.report.charts import Axis, Chart, Series, keyed

Legend = list[tuple[Any, str]]

_WIDTH, _HEIGHT, _ROW, _LABELS = 3.9, 2.85, 0.23, 1.15  # In inches.
_MARGIN, _TICK_GAP, _MOST_POINTS = 8, 3, 2_000
_AREA_OPACITY = 0.2
_AREAS = ("band", "span", "stripe", "bars")
_POINTS = ("linked", "dots", "faint", "range")
_NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
_INK = "#333333"
_CJK_FONTS = ("Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei")
_STYLE = {
    "font.size": 8.5, "figure.titlesize": 8.5, "figure.titleweight": "bold", "axes.titley": 1.0,
    "text.color": _INK, "axes.labelcolor": _INK, "xtick.color": _INK, "ytick.color": _INK,
    "axes.edgecolor": "#999999", "axes.spines.top": False, "axes.spines.right": False,
    "axes.grid": True, "axes.axisbelow": True, "grid.color": "#ebebeb",
    "xtick.bottom": False, "ytick.left": False, "axes.formatter.useoffset": False,
    "legend.frameon": False, "legend.fontsize": 8,
    "text.parse_math": False, "svg.fonttype": "none", "savefig.transparent": True,
    "savefig.dpi": 200,
}  # fmt: skip


def inline(chart: Chart) -> str:
    """An SVG element for a page, which gives it a legend of its own."""
    with _drawn(chart) as (figure, _):
        return _element(_saved(figure, "svg"))


def inline_and_pdf(chart: Chart, stamp: str = "") -> tuple[str, bytes]:
    """The PDF stands alone, with its legend. `stamp` qualifies the run, in a word or two."""
    with _drawn(chart) as (figure, legend):
        return _element(_saved(figure, "svg")), _standalone(figure, legend, stamp, "pdf")


def side_by_side(charts: Sequence[Chart], stamp: str = "") -> str:
    """One SVG file of several charts, each with its legend."""
    parts: list[str] = []
    left = height = 0.0
    for chart in charts:
        with _drawn(chart) as (figure, legend), matplotlib.rc_context({"svg.fonttype": "path"}):
            svg = _element(_standalone(figure, legend, stamp, "svg"))
        box = re.findall(r'viewBox="0 0 ([\d.]+) ([\d.]+)"', svg)[0]
        size = f'<svg x="{left:g}" y="{_MARGIN}" width="{box[0]}" height="{box[1]}"'
        # Panels share letters, and so the ids of their outlines.
        svg = re.sub(r'(id="|href="#|url\(#)', rf"\1panel{len(parts)}-", svg)
        parts.append(re.sub(r'<svg width="[^"]*" height="[^"]*"', size, svg, count=1))
        left, height = left + float(box[0]), max(height, float(box[1]) + _MARGIN)
    view = f'width="{1.45 * left:.0f}" viewBox="{-_MARGIN} 0 {left + _MARGIN:g} {height:g}"'
    paper = f'<rect x="{-_MARGIN}" width="100%" height="100%" fill="white"/>'
    return f"<svg {_NAMESPACES} {view}>\n{paper}\n{''.join(parts)}</svg>\n"


def swatch(series: Series) -> str:
    """The series in small, as an SVG element. It holds no text."""
    pen, shapes = series.pen, []
    if series.mark in _AREAS:
        shapes.append(f'<rect x="-12" y="-6" width="24" height="12" opacity="{_AREA_OPACITY}"/>')
    elif series.mark not in ("dots", "faint"):
        dashes = "4 2" if pen.dashed else "none"
        shapes.append(
            f'<path d="M-12 0H12" stroke="{pen.colour}" stroke-width="2" '
            f'stroke-dasharray="{dashes}"/>'
        )
    if series.mark in _POINTS:
        marker = MarkerStyle(pen.marker)
        faint = series.mark == "faint"
        size = 14 if pen.marker == "*" else 6 if faint else 9
        outline: Any = marker.get_path().to_polygons(
            marker.get_transform() + Affine2D().scale(size)
        )[0]
        corners = " ".join(f"{x:.1f},{-y:.1f}" for x, y in outline)
        shapes.append(f'<polygon points="{corners}" opacity="{0.5 if faint else 1}"/>')
    drawn = "".join(shapes)
    return f'<svg viewBox="-12 -8 24 16" fill="{pen.colour}" aria-hidden="true">{drawn}</svg>'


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
        rows = len(chart.y.names)
        height = max(_LABELS + _ROW * max(rows, 2), _HEIGHT if chart.tall or not rows else 0)
        figure = Figure((_WIDTH, height))
        axes = figure.add_subplot()
        # The first series is the one that matters most, so it is painted last, on top.
        artists = {series.label: _paint(axes, series) for series in reversed(chart.series)}
        _scale(axes, chart)
        _label(axes.xaxis, chart.x)
        _label(axes.yaxis, chart.y)
        figure.suptitle(_shortened(chart.title, 44), x=0.01, ha="left")
        # An engine that the figure held would run again for each file.
        TightLayoutEngine(pad=0.6).execute(figure)
        _fit_across(axes, figure.bbox.x1)
        yield figure, [(artists[series.label], series.label) for series in keyed([chart])]


def _paint(axes: Axes, series: Series) -> Any:
    """Gives the artist that stands for the series in a legend."""
    pen, x, y = series.pen, series.x, series.y
    line: dict[str, Any] = {"color": pen.colour, "lw": 1.5, "ls": "--" if pen.dashed else "-"}
    area: dict[str, Any] = {"color": pen.colour, "alpha": _AREA_OPACITY, "lw": 0}
    guide: dict[str, Any] = line | {"lw": 1.1, "zorder": 1.5}
    # Beyond a few thousand points, a bitmap is smaller than their outlines and faster to show.
    many = len(x) > _MOST_POINTS
    size = 11 if pen.marker == "*" else 5.5
    point: dict[str, Any] = {"marker": pen.marker, "ms": size, "mec": "white", "mew": 0.4}
    match series.mark:
        case "line":
            return axes.plot(x, y, **line)[0]
        case "linked":
            return axes.plot(x, y, **line, **point)[0]
        case "bar":
            return axes.plot(x, y, color=pen.colour, lw=3.5, solid_capstyle="round")[0]
        case "faint":
            faint: dict[str, Any] = {"ms": 3.5, "mew": 0, "alpha": 0.45, "rasterized": many}
            return axes.plot(x, y, pen.marker, color=pen.colour, **faint)[0]
        case "band":
            return axes.fill_between(x, series.low, series.high, **area)
        case "bars":
            axes.stairs(y, x, **line)
            return axes.stairs(y, x, fill=True, **area)
        case "vertical":
            return axes.axvline(x[0], **guide)
        case "horizontal":
            return axes.axhline(y[0], **guide)
        case "diagonal":
            return axes.axline((x[0], x[0]), slope=1, **guide)
        case "span":
            return axes.axvspan(x[0], x[1], **area)
        case "stripe":
            return axes.axhspan(y[0], y[1], **area)
        case "range":
            axes.hlines(y, series.low, series.high, color=pen.colour, lw=1.8)
    return axes.plot(x, y, color=pen.colour, ls="", zorder=3, rasterized=many, **point)[0]


def _scale(axes: Axes, chart: Chart) -> None:
    for index, axis in enumerate((chart.x, chart.y)):
        points = [(value, value) for value in axis.covers]
        axes.update_datalim(points, updatex=index == 0, updatey=index == 1)
        if axis.log:
            (axes.set_xscale, axes.set_yscale)[index]("log")
    axes.autoscale_view()
    if chart.y.names:
        axes.set_ylim(len(chart.y.names) - 0.4, -0.6)


def _label(side: Any, axis: Axis) -> None:
    """`side` is matplotlib's x or y axis."""
    side.set_label_text(textwrap.fill(_shortened(axis.label, 70) + " (log)" * axis.log, 40))
    if axis.names:
        side.set_ticks(range(len(axis.names)), [_shortened(name, 28) for name in axis.names])
        return
    low, high = side.get_view_interval()
    if axis.ticks:
        side.set_major_locator(ticker.FixedLocator(axis.ticks, nbins=7))
    elif not axis.log or high < 6 * low:
        side.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    elif high < 100 * low:
        side.set_major_locator(ticker.LogLocator(subs=(1, 2, 5), numticks=9))
    if axis.percent or axis.log:
        # Matplotlib writes a log scale's ticks as mathematics, which is off for the users' names.
        side.set_major_formatter(lambda value, _: (level if axis.percent else exact)(value))
        side.set_minor_locator(ticker.NullLocator())


def _fit_across(axes: Axes, edge: float) -> None:
    """Long row names leave the x axis short, with no room for every tick or a centred label."""
    if axes.bbox.intervalx.mean() + axes.xaxis.label.get_window_extent().width / 2 > edge:
        axes.xaxis.label.set(x=1, ha="right")
    low, high = axes.get_xlim()
    shown = [text for text in axes.get_xticklabels() if low <= text.get_position()[0] <= high]
    spans, step = [text.get_window_extent().intervalx for text in shown], 1
    while any(left[1] + _TICK_GAP > right[0] for left, right in pairwise(spans[::step])):
        step += 1
    if step > 1:
        axes.set_xticks([text.get_position()[0] for text in shown[::step]])


def _standalone(figure: Figure, legend: Legend, stamp: str, kind: str) -> bytes:
    names = [_shortened(label, 50) for _, label in legend]
    outside: list[Any] = []
    if legend:
        artists = [artist for artist, _ in legend]
        columns = 2 if sum(sorted(map(_length, names))[-2:]) < 46 else 1
        below: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0)}
        outside.append(figure.legend(artists, names, ncols=columns, **below))
    if stamp:
        outside.append(figure.text(0.99, 1, stamp.upper(), ha="right", va="bottom", c="#b34700"))
    # Publishers refuse Type 3 fonts, and embedding TrueType doubles a chart's cost.
    if kind == "pdf":
        for text in figure.findobj(Text):
            text.set_path_effects([patheffects.Normal()])
    box = Bbox.union([figure.bbox, *(artist.get_window_extent() for artist in outside)])
    return _saved(figure, kind, box.transformed(figure.dpi_scale_trans.inverted()))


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


def _length(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _shortened(text: str, most: int) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if _length(text) <= most:
        return text
    keep = max(1, most * len(text) // _length(text) // 2 - 1)
    return f"{text[:keep]}\N{HORIZONTAL ELLIPSIS}{text[-keep:]}"
