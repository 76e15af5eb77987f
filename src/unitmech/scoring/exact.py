"""The base of metrics that hold a calculation against a check world's exact values."""

from abc import ABC

from unitmech.scoring.base import Case, Metric


class ExactGaps(Metric, ABC):
    """A column `x_gap` is the largest gap between the prediction's `x` and the truth's.

    It is divided by the truth's `x_unit` where there is one.
    """

    def measure(self, case: Case) -> dict[str, float]:
        found, exact = case.prediction.extras, case.truth.extras
        return {
            f"{name}_gap": (abs(found[name] - exact[name]) / exact.get(f"{name}_unit", 1)).max()
            for name in found
            if name in exact and f"{name}_gap" in self.columns
        }
