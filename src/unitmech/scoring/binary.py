"""Scores of a binary treatment's estimated effects."""

import numpy as np
from pydantic import JsonValue

from unitmech.errors import InputError
from unitmech.laws import Law
from unitmech.rows import Array
from unitmech.scoring.base import Case, Metric

_SHOWN = 100
_AVERAGES = {"average": "ate", "among_treated": "att"}


class EffectErrors(Metric):
    """Errors of a binary treatment's estimated effects.

    `pehe` is the root mean squared error of the test units' effects.

    A learner's `extras` may hold `effect` (units, 3), and `average` and `among_treated` (3,): an
    estimate, then the ends of its 95% interval. Otherwise effects come from its grid.
    """

    columns = (
        "pehe", "effect_coverage", "effect_width",
        "ate_estimate", "ate_error", "ate_bias", "ate_coverage", "ate_width",
        "att_estimate", "att_error", "att_bias", "att_coverage", "att_width",
    )  # fmt: skip
    better = dict.fromkeys(("pehe", "ate_error", "att_error"), "lower")

    def measure(self, case: Case) -> dict[str, float]:
        extras, truth, scores = case.prediction.extras, case.truth, {}
        if truth.grid is not None:
            effects = _gap(truth.grid)
            scores["pehe"] = float(np.sqrt(np.mean((_estimated(case) - effects) ** 2)))
            if "effect" in extras:
                scores |= interval_scores("effect", extras["effect"], effects)
        for key, name in _AVERAGES.items():
            if key in extras and key in truth.extras:
                bias = extras[key][0] - truth.extras[key][0]
                point = {"estimate": extras[key][0], "error": abs(bias), "bias": bias}
                scores |= {f"{name}_{part}": value for part, value in point.items()}
                scores |= interval_scores(name, extras[key], truth.extras[key])
        return scores

    def illustrate(self, case: Case) -> dict[str, JsonValue]:
        extras, series = case.prediction.extras, {"effect_estimate": _estimated(case)}
        if case.truth.grid is not None:
            series["effect_true"] = _gap(case.truth.grid)
        if "effect" in extras:
            _, series["effect_low"], series["effect_high"] = extras["effect"].T
        if "propensity_counts" in extras:
            series["propensity_control"], series["propensity_treated"] = extras["propensity_counts"]
        return {name: values[:_SHOWN].round(5).tolist() for name, values in series.items()}


def interval_scores(name: str, bounds: Array, truth: Array) -> dict[str, float]:
    _, low, high = bounds.T
    covered = np.mean((low <= truth) & (truth <= high))
    return {f"{name}_coverage": float(covered), f"{name}_width": float(np.mean(high - low))}


def _estimated(case: Case) -> Array:
    prediction = case.prediction
    if "effect" in prediction.extras:
        return prediction.extras["effect"][:, 0]
    if prediction.grid is None or prediction.grid.shape[1] != 2:
        raise InputError("the `effect` metric needs a binary treatment, and answers at both arms.")
    return _gap(prediction.grid)


def _gap(arms: Law) -> Array:
    return np.diff(arms.location)[:, 0]


class DonorScores(Metric):
    """Scores a learner that averages over donors, and audits its weights.

    Reads `donor_weights` (first test units, 2, donors), as used at each arm, and `donor_scores`.
    The intervals are `soft_effect`, if a learner has those beside the `effect` of its units.

    The `soft_` columns are against the learner's own estimand: its weighted mean of donors' true
    effects. `weight_drift` is the largest total variation between a unit's weights at the two arms.
    `weight_mismatch`, in outcome deviations, shows weights that are not the ones that were used.
    """

    columns = (
        "soft_error", "soft_bias", "soft_coverage", "soft_width", "weight_drift", "weight_mismatch",
    )  # fmt: skip
    better = dict.fromkeys(("soft_error", "weight_drift", "weight_mismatch"), "lower")
    needs_oracle = True

    def measure(self, case: Case) -> dict[str, float]:
        extras = case.prediction.extras
        if "donor_weights" not in extras:
            return {}
        weights = extras["donor_weights"].astype(float)
        bounds = extras.get("soft_effect", extras["effect"])[: len(weights)]
        rebuilt = np.diff(np.einsum("uad,da->ua", weights, extras["donor_scores"]))[:, 0]
        estimand = weights.mean(1) @ case.truth.extras["donor_effects"]
        return interval_scores("soft", bounds, estimand) | {
            "soft_error": np.sqrt(np.mean((bounds[:, 0] - estimand) ** 2)),
            "soft_bias": np.mean(bounds[:, 0] - estimand),
            "weight_drift": abs(weights[:, 1] - weights[:, 0]).sum(1).max() / 2,
            "weight_mismatch": abs(rebuilt - bounds[:, 0]).max() / case.spread,
        }
