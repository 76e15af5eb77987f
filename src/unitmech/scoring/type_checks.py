"""Posteriors and attributions over finite types, against the exact ones."""

from unitmech.scoring.base import Case
from unitmech.scoring.exact import ExactGaps


class TypeChecks(ExactGaps):
    """`bounds_excess` is how far a true attribution lies outside the bounds; negative inside."""

    columns = (
        "posterior_gap",
        "exact_update_gap",
        "sampled_update_gap",
        "law_gap",
        "attribution_gap",
        "bounds_excess",
    )

    def measure(self, case: Case) -> dict[str, float]:
        gaps = super().measure(case)
        if "attribution_gap" in gaps and "bounds" in case.prediction.extras:
            (low, high), exact = case.prediction.extras["bounds"], case.truth.extras["attribution"]
            gaps["bounds_excess"] = max((low - exact).max(), (exact - high).max())
        return gaps
