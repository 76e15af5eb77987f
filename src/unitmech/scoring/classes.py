"""Scores of predicted classes."""

from pydantic import JsonValue

from unitmech.errors import InputError
from unitmech.laws import Categorical
from unitmech.laws.scores import class_scores
from unitmech.scoring.base import Case, Metric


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
