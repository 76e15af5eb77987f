"""The analysis of a continuous treatment."""

import warnings
from typing import Literal

import numpy as np
import pandas as pd

from unitmech.analysis.effect.binary import Effect
from unitmech.analysis.effect.question import Question
from unitmech.errors import InputError
from unitmech.estimators.dose_response import DoseResponse
from unitmech.estimators.treatment import EffectWarning
from unitmech.rows import Array
from unitmech.schema import Schema

_POINTS = 61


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


def analyse(question: Question, seed: int) -> tuple[DoseAnalysis, pd.DataFrame]:
    """The summary, and each row's results."""
    if question.treatment.dtype.kind != "f":
        raise InputError(
            f"the treatment {question.treatment.name!r} does not hold numbers, so it is no dose."
        )
    doses = question.treatment.to_numpy()
    table = question.covariates if question.covariates.shape[1] else np.zeros((len(doses), 1))
    start, end = _span(doses, 0.25)
    with warnings.catch_warnings(action="ignore", category=EffectWarning):
        estimator = DoseResponse(random_state=seed).fit(question.outcome, doses, X=table)
        belief = estimator.abduct(table)
        results = {
            "dose": doses,
            "fitted": belief.predict(doses),
            "slope": belief.marginal_effect(doses),
            "dose_supported": belief.support(doses[:, None])[:, 0],
            "effect": belief.effect(T0=start, T1=end),
            "effect_supported": belief.support([start, end]).all(1),
        }
    return _summary(question, estimator, start, end), pd.DataFrame(results, question.outcome.index)


def _span(doses: Array, tail: float) -> tuple[float, float]:
    """Two doses that occur. Where most rows share one dose, ties count once."""
    for values in (doses, np.unique(doses)):
        low = np.quantile(values, tail, method="lower")
        high = np.quantile(values, 1 - tail, method="higher")
        if low < high:
            break
    return float(low), float(high)


def _summary(question: Question, estimator: DoseResponse, start: float, end: float) -> DoseAnalysis:
    doses = question.treatment.to_numpy()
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
        treatment=question.treatment.name,
        outcome=question.outcome.name,
        event=estimator.event_,
        covariates=list(question.covariates),
        rows=len(doses),
        curve=curve.to_dict("records"),
        contrast=Contrast(start=start, end=end, **contrast),
        dose_counts=counts.tolist(),
        dose_edges=edges.tolist(),
        notes=list(question.notes),
        warnings=cautions,
    )
