"""Scores of predicted classes."""

import numpy as np
from pydantic import JsonValue

from unitmech.errors import InputError
from unitmech.laws import Categorical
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
        from sklearn.metrics import roc_auc_score

        law, count = case.prediction.factual, len(case.public.test.classes)
        if not count:
            raise InputError(
                "this world's outcome is a number. Use the metrics `point` and `law`, or give a "
                "table `classes: true`."
            )
        is_class = case.truth.outcome[:, None] == np.arange(count)
        present, right = np.flatnonzero(is_class.any(0)), law.location == case.truth.outcome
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

    def illustrate(self, case: Case) -> dict[str, JsonValue]:
        """The classes' names, and their probabilities for the first test unit."""
        law = case.prediction.factual
        series: dict[str, JsonValue] = {"class_names": [*case.public.test.classes]}
        if isinstance(law, Categorical):
            series["class_probabilities"] = law.probabilities[0].round(5).tolist()
        return series
