"""The analysis of a continuous treatment, and its result in words."""

import warnings
from typing import Literal

import numpy as np
import pandas as pd

from unitmech.analysis.binary import Effect, effect_line, rounded
from unitmech.analysis.variables import Variables
from unitmech.errors import InputError
from unitmech.estimators.dose_response import DoseResponse
from unitmech.estimators.treatment import EffectWarning
from unitmech.rows import Array
from unitmech.schema import Schema

_POINTS = 61
_WIDTH, _HEIGHT = 61, 15
_LISTED = 7


class CurvePoint(Effect):
    """`supported` is the share of rows for which the dose is supported."""

    dose: float
    supported: float


class Contrast(Effect):
    """Of giving every row the dose `end` in place of `start`. `supported` is for both."""

    start: float
    end: float
    supported: float


class DoseAnalysis(Schema):
    kind: Literal["continuous"] = "continuous"
    treatment: str
    outcome: str
    event: str | None
    """For an outcome of two words, the one whose probability is meant."""
    covariates: list[str]
    rows: int
    curve: list[CurvePoint]
    """The population's, over the middle 98% of the doses."""
    contrast: Contrast
    """From the doses' lower quartile to their upper."""
    dose_counts: list[int]
    dose_edges: list[float]
    notes: list[str]
    warnings: list[str]


def analyse(variables: Variables, seed: int) -> tuple[DoseAnalysis, pd.DataFrame]:
    """The summary, and each row's results."""
    if variables.treatment.dtype.kind != "f":
        raise InputError(
            f"the treatment {variables.treatment.name!r} does not hold numbers, so it is no dose."
        )
    doses = variables.treatment.to_numpy()
    table = variables.covariates if variables.covariates.shape[1] else np.zeros((len(doses), 1))
    start, end = _span(doses, 0.25)
    with warnings.catch_warnings(action="ignore", category=EffectWarning):
        estimator = DoseResponse(random_state=seed).fit(variables.outcome, doses, X=table)
        belief = estimator.abduct(table)
        results = {
            "dose": doses,
            "fitted": belief.predict(doses),
            "slope": belief.marginal_effect(doses),
            "dose_supported": belief.support(doses[:, None])[:, 0],
            "effect": belief.effect(T0=start, T1=end),
            "effect_supported": belief.support([start, end]).all(1),
        }
    return _summary(variables, estimator, start, end), pd.DataFrame(
        results, variables.outcome.index
    )


def _span(doses: Array, tail: float) -> tuple[float, float]:
    """Two doses that occur. Where most rows share one dose, ties count once."""
    for values in (doses, np.unique(doses)):
        low = np.quantile(values, tail, method="lower")
        high = np.quantile(values, 1 - tail, method="higher")
        if low < high:
            break
    return float(low), float(high)


def _summary(
    variables: Variables, estimator: DoseResponse, start: float, end: float
) -> DoseAnalysis:
    doses = variables.treatment.to_numpy()
    low, high = _span(doses, 0.01)
    grid, distinct = np.linspace(low, high, _POINTS), np.unique(doses)
    # Between a few set doses nothing is supported, so the curve is given at the doses themselves.
    grid = distinct if len(distinct) <= _POINTS // 2 else grid
    curve = pd.DataFrame(estimator.population_curve(grid)._asdict() | {"dose": grid})
    effect = estimator.population_effect(T0=start, T1=end)
    contrast = {name: value.item() for name, value in effect._asdict().items()}
    counts, edges = np.histogram(doses, 20, (grid[0], grid[-1]))
    cautions = list(estimator.cautions_)
    if thin := int((curve["supported"] < 0.5).sum()):
        cautions.append(
            f"{thin} of the curve's {len(curve)} doses are unsupported for most rows. There the "
            "curve is extrapolated, and its band may be too narrow."
        )
    return DoseAnalysis(
        treatment=variables.treatment.name,
        outcome=variables.outcome.name,
        event=estimator.event_,
        covariates=list(variables.covariates),
        rows=len(doses),
        curve=curve.to_dict("records"),
        contrast=Contrast(start=start, end=end, **contrast),
        dose_counts=counts.tolist(),
        dose_edges=edges.tolist(),
        notes=list(variables.notes),
        warnings=cautions,
    )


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
