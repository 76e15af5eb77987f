"""Scores against the factual test outcomes."""

import numpy as np
from pydantic import JsonValue

from unitmech.errors import InputError
from unitmech.laws import Point
from unitmech.rows import Array
from unitmech.scoring.base import Case, Metric


class PointErrors(Metric):
    """Errors of the predicted location against the factual test outcomes.

    The `_scaled` errors are divided by the clean training outcomes' standard deviation.
    """

    columns = ("rmse", "mae", "rmse_scaled", "mae_scaled", "median_error")
    better = "lower"
    unstable = ("rmse", "mae", "rmse_scaled", "mae_scaled")

    def measure(self, case: Case) -> dict[str, float]:
        gaps = abs(case.prediction.factual.location - _numbers(case))
        raw = {"rmse": np.sqrt(np.mean(gaps**2)), "mae": gaps.mean()}
        spread = case.spread
        scaled = {f"{name}_scaled": error / spread for name, error in raw.items() if spread}
        return raw | scaled | {"median_error": float(np.median(gaps))}

    def illustrate(self, case: Case) -> dict[str, JsonValue]:
        """Median prediction and median outcome in each tenth of the rows, by prediction."""
        predicted, outcome = case.prediction.factual.location, case.truth.outcome
        tenths = np.array_split(np.argsort(predicted, kind="stable"), min(10, len(outcome)))
        return {
            name: [float(f"{np.median(values[rows]):.5g}") for rows in tenths]
            for name, values in (("tenths_predicted", predicted), ("tenths_observed", outcome))
        }


_PINBALL = (10, 50, 90)
_COVERAGE = (80, 90)
_PERCENTILES = (5, 10, 50, 90, 95)


class LawScores(Metric):
    """How well a predictive law describes the factual test outcomes.

    Left blank for a learner that gives only a point.
    """

    unstable = tuple(f"pinball_{level}" for level in _PINBALL)
    columns = ("nll", *unstable, "pit_error", "coverage_80", "width_80", "coverage_90", "width_90")
    better = dict.fromkeys(("nll", *unstable, "pit_error"), "lower")

    def measure(self, case: Case) -> dict[str, float]:
        law, outcome = case.prediction.factual, _numbers(case)
        if isinstance(law, Point):
            return {}
        quantiles = law.quantile(np.array(_PERCENTILES)[:, None] / 100)
        at = dict(zip(_PERCENTILES, quantiles, strict=True))
        scores = {"nll": -law.log_density(outcome).mean(), "pit_error": pit_error(law.cdf(outcome))}
        for level in _PINBALL:
            scores[f"pinball_{level}"] = pinball(at[level], outcome, level / 100)
        for level in _COVERAGE:
            low, high = at[50 - level // 2], at[50 + level // 2]
            scores[f"coverage_{level}"] = np.mean((low <= outcome) & (outcome <= high))
            scores[f"width_{level}"] = np.mean(high - low)
        return scores

    def illustrate(self, case: Case) -> dict[str, JsonValue]:
        law = case.prediction.factual
        if isinstance(law, Point):
            return {}
        counts, _ = np.histogram(law.cdf(case.truth.outcome).clip(0, 1), bins=10, range=(0, 1))
        return {"pit_counts": counts.tolist()}


def pinball(quantile: Array, outcome: Array, probability: float) -> float:
    gap = outcome - quantile
    return float(np.mean(gap * (probability - (gap < 0))))


def pit_error(transformed: Array) -> float:
    """The Kolmogorov distance of probability integral transforms from the uniform law."""
    midpoints = (np.arange(len(transformed)) + 0.5) / len(transformed)
    return float(abs(np.sort(transformed) - midpoints).max() + 0.5 / len(transformed))


def _numbers(case: Case) -> Array:
    if case.public.test.classes:
        raise InputError("this world's outcome is a class. Give the protocol `metrics: [classes]`.")
    return case.truth.outcome
