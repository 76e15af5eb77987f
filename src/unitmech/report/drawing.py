"""Charts as SVG and PDF, through matplotlib."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import ceil
from typing import Any

import matplotlib.style
from matplotlib import font_manager, patheffects
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from unitmech.report.axes import LINE, frame, length, shortened
from unitmech.report.charts import Chart, keyed
from unitmech.report.marks import paint

Legend = list[tuple[Any, str]]

_MARGIN = 8
_NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
_INK = "#333333"
_CJK_FONTS = ("Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei")
_STYLE = {
    "font.size": 8.5, "axes.titley": 1.0,
    "text.color": _INK, "axes.labelcolor": _INK,
    "axes.edgecolor": "#999999", "axes.spines.top": False, "axes.spines.right": False,
    "legend.frameon": False, "legend.fontsize": 8,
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
        figure = Figure()
        axes = figure.add_axes((0, 0, 1, 1))
        # The first series is the one that matters most, so it is painted last, on top.
        artists = {series.label: paint(axes, series) for series in reversed(chart.series)}
        frame(figure, axes, chart)
        yield figure, [(artists[series.label], series.label) for series in keyed([chart])]


def _standalone(figure: Figure, legend: Legend, stamp: str, kind: str) -> bytes:
    width, height = figure.get_size_inches()
    names = [shortened(label, 50) for _, label in legend]
    longest = sorted(map(length, names))[-2:]
    columns = 2 if sum(longest) < 46 else 1
    if legend:
        artists = [artist for artist, _ in legend]
        figure.legend(artists, names, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=columns)
    if stamp:
        figure.text(0.99, 1, stamp.upper(), ha="right", va="bottom", color="#b34700")
    # Publishers refuse Type 3 fonts, and embedding TrueType doubles a chart's cost.
    for text in figure.findobj(Text) if kind == "pdf" else ():
        text.set_path_effects([patheffects.Normal()])
    below = ceil(len(names) / columns) * (LINE + 0.015) + 0.1
    box = Bbox([[0, -below], [width, height + LINE * bool(stamp)]])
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
