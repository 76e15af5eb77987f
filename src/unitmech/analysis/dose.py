"""The analysis of a continuous treatment, and its result in words."""

import warnings
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from unitmech.analysis.effects import (
    Analysis,
    Breakdown,
    Effect,
    Level,
    Options,
    breakdown_lines,
    effect_line,
    heading,
    rounded,
)
from unitmech.analysis.variables import Variables
from unitmech.errors import InputError
from unitmech.estimators.causal import EffectWarning
from unitmech.rows import Array

if TYPE_CHECKING:
    from unitmech.estimators.dose_response import DoseResponse

_POINTS = 61
_WIDTH, _HEIGHT = 61, 9
_LISTED = 5
_LEAST_ROWS = 10
_INTERVALS = 80


class CurvePoint(Effect):
    """`supported` is the share of rows for which the dose is supported."""

    dose: float
    supported: float


class DoseContrast(Effect):
    """Of giving every row the dose `end` in place of `start`. `supported` is for both."""

    start: float
    end: float
    supported: float


class DoseAnalysis(Analysis):
    kind: Literal["continuous"] = "continuous"
    rows: int
    missing: int
    """The rows with no outcome."""
    curve: list[CurvePoint]
    """The population's, over the middle 98% of the doses."""
    contrast: DoseContrast
    """From the doses' lower quartile to their upper."""
    dose_counts: list[int]
    dose_edges: list[float]
    by: list[Breakdown]
    """Of the contrast."""

    @property
    def averages(self) -> dict[str, Effect]:
        start, end = (_dose(dose, self.curve) for dose in (self.contrast.start, self.contrast.end))
        return {f"From {start} to {end}": self.contrast}

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def describe(self) -> list[str]:
        curve, (title,) = self.curve, self.averages
        listed = np.unique(np.linspace(0, len(curve) - 1, _LISTED).round().astype(int))
        missing = f", {self.missing:,} with no outcome" if self.missing else ""
        return [
            f"If every row had the same {self.treatment!r}, {self.quantity} would be "
            f"({self.rows:,} rows{missing}{self.design}):",
            *plot(curve),
            f"{heading('Dose'):{_INTERVALS}}Rows that support it",
            *(_row(f"At {_dose(curve[i].dose, curve)}", curve[i]) for i in listed),
            _row(f"{title} (quartiles)", self.contrast),
            *(line for breakdown in self.by for line in breakdown_lines(breakdown)),
        ]


def analyse(variables: Variables, options: Options) -> tuple[DoseAnalysis, pd.DataFrame]:
    """The summary, and each row's results."""
    # Late, since a page of arms reads this module's records and needs no torch.
    from unitmech.estimators.dose_response import DoseResponse

    if variables.treatment.dtype.kind != "f":
        raise InputError(
            f"the treatment {variables.treatment.name!r} does not hold numbers, so it is no dose."
        )
    doses, evidence = variables.treatment.to_numpy(), variables.evidence
    start, end = _span(doses, 0.25)
    estimator = DoseResponse(estimand=options.estimand, random_state=options.seed)
    with warnings.catch_warnings(action="ignore", category=EffectWarning):
        belief = estimator.fit(variables.outcome, doses, **variables.design).abduct(evidence)
        low, high = estimator.effect_interval(evidence, T0=start, T1=end)
        results = {
            "dose": doses,
            "fitted": belief.predict(doses),
            "slope": belief.marginal_effect(doses),
            "dose_supported": belief.support(doses[:, None])[:, 0],
            "effect": belief.effect(T0=start, T1=end),
            "effect_supported": belief.support([start, end]).all(1),
            "effect_low": low,
            "effect_high": high,
        }
    summary = _summary(variables, options, estimator, start, end)
    return summary, pd.DataFrame(results, variables.outcome.index)


def _span(doses: Array, tail: float) -> tuple[float, float]:
    """Two doses that occur. Where most rows share one dose, ties count once."""
    for values in (doses, np.unique(doses)):
        low = np.quantile(values, tail, method="lower")
        high = np.quantile(values, 1 - tail, method="higher")
        if low < high:
            break
    return float(low), float(high)


def _summary(
    variables: Variables, options: Options, estimator: "DoseResponse", start: float, end: float
) -> DoseAnalysis:
    doses = variables.treatment.to_numpy()
    low, high = _span(doses, 0.01)
    grid, distinct = np.linspace(low, high, _POINTS), np.unique(doses)
    # Between a few set doses nothing is supported, so the curve is given at the doses themselves.
    grid = distinct if len(distinct) <= _POINTS // 2 else grid
    model, ends = estimator.model_, np.array([[start], [end]])
    errors = model.population.error(model.mechanism.basis(grid))
    band = estimator.population_curve(grid)._asdict()
    curve = pd.DataFrame(band | {"dose": grid, "standard_error": errors})
    supported = estimator.population_effect(T0=start, T1=end).supported.item()
    counts, edges = np.histogram(doses, 20, (grid[0], grid[-1]))
    cautions = list(estimator.cautions_)
    if thin := int((curve["supported"] < 0.5).sum()):
        cautions.append(
            f"{thin} of the curve's {len(curve)} doses are unsupported for most rows. There the "
            "curve is extrapolated, and its band may be too narrow."
        )
    return DoseAnalysis(
        **Analysis.about(variables, options),
        estimand="probability" if model.mechanism.binary else options.estimand,
        event=estimator.event_,
        warnings=cautions,
        rows=len(doses),
        missing=int(variables.outcome.isna().sum()),
        curve=curve.to_dict("records"),
        contrast=DoseContrast.of(
            model.average(ends[0], ends[1]), start=start, end=end, supported=supported
        ),
        dose_counts=counts.tolist(),
        dose_edges=edges.tolist(),
        by=[_breakdown(variables, estimator, name, ends) for name in variables.by],
    )


def _breakdown(
    variables: Variables, estimator: "DoseResponse", name: str, ends: Array
) -> Breakdown:
    model, sample, levels = estimator.model_, variables.sample, []
    evidence = estimator.encoder_.transform(variables.evidence)
    for title, rows in variables.subgroups(name).items():
        effect = None
        if np.count_nonzero(sample.weights[rows]) >= _LEAST_ROWS:
            population = model.population_of(evidence[rows], sample.take(rows))
            effect = Effect.of(model.average(ends[0], ends[1], population))
        levels.append(Level(label=title, rows=int(rows.sum()), effect=effect))
    return Breakdown(column=name, levels=levels)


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
    labels = [rounded(y, widest) if row % 4 == 0 else "" for row, y in enumerate(levels)]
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


def _row(title: str, estimate: CurvePoint | DoseContrast) -> str:
    return f"{effect_line(title, estimate):{_INTERVALS}}{estimate.supported:>5.0%}"
