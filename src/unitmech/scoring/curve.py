"""Errors on the hidden grid, against the oracle's law."""

import numpy as np

from unitmech.errors import InputError
from unitmech.laws import Point
from unitmech.scoring.base import Case, Metric

_PROBES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])[:, None, None]


class CurveErrors(Metric):
    """`cdf_error` is the mean gap between the two CDFs at five of the oracle's quantiles."""

    columns = ("curve_error", "curve_error_inside", "curve_error_outside", "cdf_error")
    needs_oracle = True

    def measure(self, case: Case) -> dict[str, float]:
        law, oracle, inside = case.prediction.grid, case.truth.grid, case.truth.supported
        if law is None or oracle is None:
            raise InputError(
                "the `curve` metric needs a hidden grid, and a learner's answers on it."
            )
        gaps = abs(law.location - oracle.location)
        scores = {"curve_error": gaps.mean()}
        if inside is not None:
            regions = {"curve_error_inside": inside, "curve_error_outside": ~inside}
            scores |= {name: gaps[where].mean() for name, where in regions.items() if where.any()}
        if not isinstance(law, Point) and not isinstance(oracle, Point):
            scores["cdf_error"] = abs(law.cdf(oracle.quantile(_PROBES)) - _PROBES).mean()
        return scores
