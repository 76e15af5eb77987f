"""Errors of the predicted location against the factual test outcomes."""

import numpy as np
from pydantic import JsonValue

from unitmech.scoring.base import Case, Metric


class PointErrors(Metric):
    """The `_scaled` errors are divided by the clean training outcomes' standard deviation."""

    columns = ("rmse", "mae", "rmse_scaled", "mae_scaled", "median_error")
    unstable = ("rmse", "mae", "rmse_scaled", "mae_scaled")

    def measure(self, case: Case) -> dict[str, float]:
        gaps = abs(case.prediction.factual.location - case.truth.outcome)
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
