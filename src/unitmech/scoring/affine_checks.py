"""Sampled answers and the model's identities, against their exact values."""

from unitmech.scoring.base import Case
from unitmech.scoring.exact import ExactGaps


class AffineChecks(ExactGaps):
    """`remainder_ratio` is the largest error of a bilinear expansion over its Taylor bound."""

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

    def measure(self, case: Case) -> dict[str, float]:
        gaps, found, exact = super().measure(case), case.prediction.extras, case.truth.extras
        if "remainder" in found and "remainder_bound" in exact:
            gaps["remainder_ratio"] = (found["remainder"] / exact["remainder_bound"]).max()
        return gaps
