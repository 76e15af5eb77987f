"""Scores against the factual test outcomes."""

import numpy as np
from pydantic import JsonValue

from unitmech.errors import InputError
from unitmech.laws import Categorical, Point
from unitmech.laws.scores import PINBALL, class_scores, law_scores, point_errors
from unitmech.rows import Array
from unitmech.scoring.base import Case, Metric


class PointErrors(Metric):
    """Errors of the predicted location against the factual test outcomes.

    Where a law is skewed or discrete, the squared error is that of its mean.
    The `_scaled` errors are divided by the clean training outcomes' standard deviation.
    """

    columns = ("rmse", "mae", "rmse_scaled", "mae_scaled", "median_error")
    better = "lower"
    unstable = ("rmse", "mae", "rmse_scaled", "mae_scaled")

    def measure(self, case: Case) -> dict[str, float]:
        errors, spread = point_errors(case.prediction.factual, _numbers(case)), case.spread
        raw = {name: errors.pop(name) for name in ("rmse", "mae")}
        scaled = {f"{name}_scaled": error / spread for name, error in raw.items() if spread}
        return raw | scaled | errors

    def illustrate(self, case: Case) -> dict[str, JsonValue]:
        """Median prediction and median outcome in each tenth of the rows, by prediction."""
        predicted, outcome = case.prediction.factual.location, case.truth.outcome
        tenths = np.array_split(np.argsort(predicted, kind="stable"), min(10, len(outcome)))
        return {
            name: [float(f"{np.median(values[rows]):.5g}") for rows in tenths]
            for name, values in (("tenths_predicted", predicted), ("tenths_observed", outcome))
        }


class LawScores(Metric):
    """How well a predictive law describes the factual test outcomes.

    Left blank for a learner that gives only a point.
    """

    unstable = tuple(f"pinball_{level}" for level in PINBALL)
    columns = ("nll", *unstable, "pit_error", "coverage_80", "width_80", "coverage_90", "width_90")
    better = dict.fromkeys(("nll", *unstable, "pit_error"), "lower")

    def measure(self, case: Case) -> dict[str, float]:
        return law_scores(case.prediction.factual, _numbers(case))

    def illustrate(self, case: Case) -> dict[str, JsonValue]:
        law = case.prediction.factual
        if isinstance(law, Point):
            return {}
        counts, _ = np.histogram(law.cdf(case.truth.outcome).clip(0, 1), bins=10, range=(0, 1))
        return {"pit_counts": counts.tolist()}


class ClassScores(Metric):
    """The predicted classes and their probabilities, against the test rows' classes.

    Each is defined as in scikit-learn. Means over classes take those that the test rows hold.
    A learner that gives no probabilities has only the two accuracies.
    """

    columns = ("accuracy", "balanced_accuracy", "log_loss", "brier", "auc")
    better = {
        "accuracy": "higher",
        "balanced_accuracy": "higher",
        "log_loss": "lower",
        "brier": "lower",
        "auc": "higher",
    }

    def measure(self, case: Case) -> dict[str, float]:
        law, count = case.prediction.factual, len(case.public.test.classes)
        if not count:
            raise InputError(
                "this world's outcome is a number. Use the metrics `point` and `law`, or give a "
                "table `classes: true`."
            )
        return class_scores(law, case.truth.outcome, count)

    def illustrate(self, case: Case) -> dict[str, JsonValue]:
        """The classes' names, and their probabilities for the first test unit."""
        law = case.prediction.factual
        series: dict[str, JsonValue] = {"class_names": [*case.public.test.classes]}
        if isinstance(law, Categorical):
            series["class_probabilities"] = law.probabilities[0].round(5).tolist()
        return series


def _numbers(case: Case) -> Array:
    if case.public.test.classes:
        raise InputError("this world's outcome is a class. Give the protocol `metrics: [classes]`.")
    return case.truth.outcome
