"""Scores of predictive laws against outcomes. Metrics use them on test rows, and tuning on
validation rows.
"""

import numpy as np

from unitmech.laws import Categorical, Law, Point
from unitmech.rows import Array

PINBALL = (10, 50, 90)
_COVERAGE = (80, 90)
_PERCENTILES = (5, 10, 50, 90, 95)


def point_errors(law: Law, outcome: Array) -> dict[str, float]:
    gaps = abs(law.location - outcome)
    median = float(np.median(gaps))
    rmse = np.sqrt(np.mean((law.estimate - outcome) ** 2))
    return {"rmse": rmse, "mae": gaps.mean(), "median_error": median}


def law_scores(law: Law, outcome: Array) -> dict[str, float]:
    if isinstance(law, Point):
        return {}
    quantiles = law.quantile(np.array(_PERCENTILES)[:, None] / 100)
    at = dict(zip(_PERCENTILES, quantiles, strict=True))
    scores = {"nll": -law.log_density(outcome).mean(), "pit_error": pit_error(law.cdf(outcome))}
    for level in PINBALL:
        scores[f"pinball_{level}"] = pinball(at[level], outcome, level / 100)
    for level in _COVERAGE:
        low, high = at[50 - level // 2], at[50 + level // 2]
        scores[f"coverage_{level}"] = np.mean((low <= outcome) & (outcome <= high))
        scores[f"width_{level}"] = np.mean(high - low)
    return scores


def class_scores(law: Law, outcome: Array, count: int) -> dict[str, float]:
    from sklearn.metrics import roc_auc_score

    is_class = outcome[:, None] == np.arange(count)
    present, right = np.flatnonzero(is_class.any(0)), law.location == outcome
    recalls = [right[is_class[:, each]].mean() for each in present]
    scores = {"accuracy": right.mean(), "balanced_accuracy": np.mean(recalls)}
    if not isinstance(law, Categorical):
        return scores
    chances, least = law.probabilities, np.finfo(float).eps
    scores["log_loss"] = -np.log(chances[is_class].clip(least)).mean()
    scores["brier"] = ((chances - is_class) ** 2).sum(1).mean() / (2 if count == 2 else 1)
    if len(present) > 1:
        scores["auc"] = roc_auc_score(is_class[:, present], chances[:, present])
    return scores


def pinball(quantile: Array, outcome: Array, probability: float) -> float:
    gap = outcome - quantile
    return float(np.mean(gap * (probability - (gap < 0))))


def pit_error(transformed: Array) -> float:
    """The Kolmogorov distance of probability integral transforms from the uniform law."""
    midpoints = (np.arange(len(transformed)) + 0.5) / len(transformed)
    return float(abs(np.sort(transformed) - midpoints).max() + 0.5 / len(transformed))
