"""How each kind of series is painted, on a chart and in a page's legend."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from unitmech.report.charts import Series

_AREA_OPACITY = 0.2
_AREAS = ("band", "span", "stripe", "bars")
_POINTS = ("linked", "dots", "faint", "range")


def paint(axes: Axes, series: Series) -> Any:
    """Gives the artist that stands for the series in a legend."""
    pen, x, y = series.pen, series.x, series.y
    line: dict[str, Any] = {"color": pen.colour, "lw": 1.5, "ls": "--" if pen.dashed else "-"}
    area: dict[str, Any] = {"color": pen.colour, "alpha": _AREA_OPACITY, "lw": 0}
    guide: dict[str, Any] = line | {"lw": 1.1, "zorder": 1.5}
    size = 11 if pen.marker == "*" else 5.5
    point: dict[str, Any] = {"marker": pen.marker, "ms": size, "mec": "white", "mew": 0.4}
    match series.mark:
        case "line":
            return axes.plot(x, y, **line)[0]
        case "linked":
            return axes.plot(x, y, **line, **point)[0]
        case "faint":
            return axes.plot(x, y, pen.marker, color=pen.colour, ms=3.5, mew=0, alpha=0.45)[0]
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
    return axes.plot(x, y, color=pen.colour, ls="", zorder=3, **point)[0]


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
