"""Scores a learner that averages over donors, and audits its weights."""

import numpy as np

from unitmech.scoring.base import Case, Metric
from unitmech.scoring.effect import interval_scores


class DonorScores(Metric):
    """Reads `donor_weights` (first test units, 2, donors), as used at each arm, and `donor_scores`.

    The `soft_` columns are against the learner's own estimand: its weighted mean of donors' true
    effects. `weight_drift` is the largest total variation between a unit's weights at the two arms.
    `weight_mismatch`, in outcome deviations, shows weights that are not the ones that were used.
    """

    columns = (
        "soft_error", "soft_bias", "soft_coverage", "soft_width", "weight_drift", "weight_mismatch",
    )  # fmt: skip
    needs_oracle = True

    def measure(self, case: Case) -> dict[str, float]:
        extras = case.prediction.extras
        if "donor_weights" not in extras:
            return {}
        weights = extras["donor_weights"].astype(float)
        bounds = extras["effect"][: len(weights)]
        rebuilt = np.diff(np.einsum("uad,da->ua", weights, extras["donor_scores"]))[:, 0]
        estimand = weights.mean(1) @ case.truth.extras["donor_effects"]
        return interval_scores("soft", bounds, estimand) | {
            "soft_error": np.sqrt(np.mean((bounds[:, 0] - estimand) ** 2)),
            "soft_bias": np.mean(bounds[:, 0] - estimand),
            "weight_drift": abs(weights[:, 1] - weights[:, 0]).sum(1).max() / 2,
            "weight_mismatch": abs(rebuilt - bounds[:, 0]).max() / case.spread,
        }
