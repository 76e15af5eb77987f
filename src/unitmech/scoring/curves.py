"""Errors on the hidden grid."""

import numpy as np

from unitmech.errors import InputError
from unitmech.laws import Point
from unitmech.scoring.base import Case, Metric

_PROBES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])[:, None, None]


class CurveErrors(Metric):
    """Errors on the hidden grid, against the oracle's law.

    `cdf_error` is the mean gap between the two CDFs at five of the oracle's quantiles.
    """

    columns = ("curve_error", "curve_error_inside", "curve_error_outside", "cdf_error")
    better = "lower"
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


class OracleGap(Metric):
    """How far a learner's same-unit curves are from the best that the public rows allow.

    The oracle knows the world's parameters, and not a unit's state.

    `oracle_error` is its curve error given the evidence and the factual outcome, and
    `oracle_prior_error` given the evidence alone. `oracle_gap` is the learner's curve error less
    `oracle_error`; `oracle_distance` is the mean gap between their locations.
    """

    columns = ("oracle_error", "oracle_prior_error", "oracle_gap", "oracle_distance")
    better = dict.fromkeys(("oracle_gap", "oracle_distance"), "lower")
    needs_oracle = True

    def measure(self, case: Case) -> dict[str, float]:
        law, actual, extras = case.prediction.grid, case.truth.grid, case.truth.extras
        if law is None or actual is None or "posterior_location" not in extras:
            raise InputError(
                "it needs a world with an oracle posterior, such as `same_unit`, and a learner's "
                "answers on the grid."
            )
        best = extras["posterior_location"]
        own, informed, blind = (
            abs(curves - actual.location).mean()
            for curves in (law.location, best, extras["prior_location"])
        )
        distance = abs(law.location - best).mean()
        return dict(zip(self.columns, (informed, blind, own - informed, distance), strict=True))
