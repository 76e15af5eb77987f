"""Errors on the hidden grid."""

import numpy as np

from unitmech.errors import InputError
from unitmech.laws import Law, Point
from unitmech.scoring.base import Case, Metric

_PROBES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])[:, None, None]
_DRAWS = 32


class CurveErrors(Metric):
    """Errors on the hidden grid, against the oracle's law.

    `cdf_error` is the mean gap between the two CDFs at five of the oracle's quantiles.
    """

    columns = ("curve_error", "curve_error_inside", "curve_error_outside", "cdf_error")
    better = "lower"
    needs_oracle = True

    def measure(self, case: Case) -> dict[str, float]:
        (law, oracle), inside = _grids(case), case.truth.supported
        gaps = abs(law.location - oracle.location)
        scores = {"curve_error": gaps.mean()}
        if inside is not None:
            regions = {"curve_error_inside": inside, "curve_error_outside": ~inside}
            scores |= {name: gaps[where].mean() for name, where in regions.items() if where.any()}
        if not isinstance(law, Point) and not isinstance(oracle, Point):
            scores["cdf_error"] = abs(law.cdf(oracle.quantile(_PROBES)) - _PROBES).mean()
        return scores


class CurveIntervals(Metric):
    """How a learner's 90% intervals on the hidden grid follow the oracle's, and its own errors.

    `grid_coverage` is their mean probability under the oracle's law, and `width_ratio` the
    geometric mean of their widths over the oracle's. `outside_width` is that ratio outside the
    factual support over the ratio inside it, and `outside_error` is the same for the curve error.
    """

    columns = ("grid_coverage", "width_ratio", "outside_width", "outside_error")
    needs_oracle = True

    def measure(self, case: Case) -> dict[str, float]:
        (law, oracle), inside = _grids(case), case.truth.supported
        if isinstance(law, Point) or isinstance(oracle, Point):
            return {}
        (low, high), (least, most) = law.interval(0.9), oracle.interval(0.9)
        ratios, gaps = np.log((high - low) / (most - least)), abs(law.location - oracle.location)
        coverage = np.mean(oracle.cdf(high) - oracle.cdf(low))
        scores = {"grid_coverage": coverage, "width_ratio": np.exp(ratios.mean())}
        if inside is not None and inside.any() and not inside.all():
            scores["outside_width"] = np.exp(ratios[~inside].mean() - ratios[inside].mean())
            scores["outside_error"] = gaps[~inside].mean() / gaps[inside].mean()
        return scores


class JointScore(Metric):
    """The energy score of a unit's outcomes at all queries together, about their own mean.

    So it scores how a unit's outcomes differ between queries, which depends on how they are
    coupled. A learner's `extras` may hold `joint_draws`, shaped (draws, units, queries). Otherwise
    its answers at the queries count as independent.
    """

    columns = ("energy_score",)
    better = "lower"
    unstable = columns
    needs_oracle = True

    def measure(self, case: Case) -> dict[str, float]:
        law, actual = _grids(case)
        draws = case.prediction.extras.get("joint_draws")
        draws = law.sample(_DRAWS, 0) if draws is None else draws
        draws, events = (
            part - part.mean(-1, keepdims=True) for part in (draws, actual.sample(1, 1))
        )
        misses, spreads = draws - events, np.diff(draws, axis=0)
        miss, spread = (np.sqrt(np.mean(part**2, -1)).mean() for part in (misses, spreads))
        return {"energy_score": float(miss - spread / 2)}


class UnitCurveError(Metric):
    """The median gap between a learner's locations and the curve of each test unit's own state."""

    columns = ("unit_curve_error",)
    better = "lower"
    needs_oracle = True

    def measure(self, case: Case) -> dict[str, float]:
        if "unit_curves" not in case.truth.extras:
            raise InputError(
                "it needs a world that seals units' states, as `random_treatment` does."
            )
        gaps = _grids(case)[0].location - case.truth.extras["unit_curves"]
        return {"unit_curve_error": float(np.median(abs(gaps)))}


def _grids(case: Case) -> tuple[Law, Law]:
    law, oracle = case.prediction.grid, case.truth.grid
    if law is None or oracle is None:
        raise InputError("this metric needs a hidden grid, and a learner's answers on it.")
    return law, oracle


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
