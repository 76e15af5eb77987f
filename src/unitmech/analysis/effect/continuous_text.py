"""A continuous treatment's analysis, in words and as a plot of characters."""

import numpy as np

from unitmech.analysis.effect.binary_text import effect_line, rounded
from unitmech.analysis.effect.continuous import Contrast, CurvePoint, DoseAnalysis

_WIDTH, _HEIGHT = 61, 15
_LISTED = 7


def describe(analysis: DoseAnalysis) -> list[str]:
    contrast, curve = analysis.contrast, analysis.curve
    what = f"Probability of {analysis.event!r} in" if analysis.event else "Mean"
    listed = np.unique(np.linspace(0, len(curve) - 1, _LISTED).round().astype(int))
    return [
        f"{what} {analysis.outcome!r} if every row had the same {analysis.treatment!r} "
        f"({analysis.rows:,} rows):",
        "",
        *plot(curve),
        "",
        "With pointwise 95% intervals, and the share of rows for which the dose is supported:",
        *(_row(f"At {_dose(curve[i].dose, curve)}", curve[i]) for i in listed),
        "",
        "Average effect of moving every row from the doses' lower quartile to their upper:",
        _row(f"{_dose(contrast.start, curve)} to {_dose(contrast.end, curve)}", contrast),
    ]


def plot(curve: list[CurvePoint]) -> list[str]:
    """In ASCII, which every terminal and log can show."""
    doses = [point.dose for point in curve]
    across = np.linspace(doses[0], doses[-1], _WIDTH)
    estimate, low, high, supported = (
        np.interp(across, doses, [getattr(point, name) for point in curve])
        for name in ("estimate", "low", "high", "supported")
    )
    levels = np.linspace(high.max(), low.min(), _HEIGHT)
    middle, bottom, top = (abs(levels[:, None] - y).argmin(0) for y in (estimate, low, high))
    rows = np.arange(_HEIGHT)[:, None]
    cells = np.where((top <= rows) & (rows <= bottom), ".", " ")
    cells[middle, np.arange(_WIDTH)] = np.where(supported >= 0.5, "*", "?")
    widest = max(curve, key=lambda point: point.high - point.low)
    labels = [rounded(y, widest) if row % 7 == 0 else "" for row, y in enumerate(levels)]
    margin = max(map(len, labels)) + 2
    first, centre, last = (_dose(across[i], curve) for i in (0, _WIDTH // 2, -1))
    return [
        *(f"{y:>{margin}} |{''.join(row)}".rstrip() for y, row in zip(labels, cells, strict=True)),
        f"{'':{margin}} +{'-' * _WIDTH}",
        f"{'':{margin}}  {first:<20}{centre:^21}{last:>20}",
        f"{'':{margin}}  * curve   . 95% band   ? unsupported for most rows",
    ]


def _dose(dose: float, curve: list[CurvePoint]) -> str:
    """To four digits of the doses' range."""
    decimals = 3 - int(np.floor(np.log10(curve[-1].dose - curve[0].dose)))
    return f"{round(dose, decimals) + 0.0:,.12g}"


def _row(title: str, estimate: CurvePoint | Contrast) -> str:
    return f"{effect_line(title, estimate):68}{estimate.supported:>5.0%}"
