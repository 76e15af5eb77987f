"""Metrics that hold a calculation against a check world's exact values."""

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


class TypeChecks(ExactGaps):
    """Posteriors and attributions over finite types, against the exact ones.

    `bounds_excess` is how far a true attribution lies outside the bounds; negative inside.
    """

    columns = (
        "posterior_gap",
        "exact_update_gap",
        "sampled_update_gap",
        "law_gap",
        "attribution_gap",
        "bounds_excess",
    )
    better = "lower"

    def measure(self, case: Case) -> dict[str, float]:
        gaps = super().measure(case)
        if "attribution_gap" in gaps and "bounds" in case.prediction.extras:
            (low, high), exact = case.prediction.extras["bounds"], case.truth.extras["attribution"]
            gaps["bounds_excess"] = max((low - exact).max(), (exact - high).max())
        return gaps


class AffineChecks(ExactGaps):
    """Sampled answers and the model's identities, against their exact values.

    `remainder_ratio` is the largest error of a bilinear expansion over its Taylor bound.
    """

    columns = (
        "quartiles_gap",
        "exact_update_gap",
        "sampled_update_gap",
        "closed_form_gap",
        "bilinear_form_gap",
        "recoded_gap",
        "varying_coefficients_gap",
        "largest_score_gap",
        "best_parameters_gap",
        "remainder_ratio",
    )
    better = dict.fromkeys(set(columns) - {"remainder_ratio"}, "lower")

    def measure(self, case: Case) -> dict[str, float]:
        gaps, found, exact = super().measure(case), case.prediction.extras, case.truth.extras
        if "remainder" in found and "remainder_bound" in exact:
            gaps["remainder_ratio"] = (found["remainder"] / exact["remainder_bound"]).max()
        return gaps
