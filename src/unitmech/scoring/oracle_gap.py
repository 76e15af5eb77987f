"""How far a learner's same-unit curves are from the best that the public rows allow."""

from unitmech.errors import InputError
from unitmech.scoring.base import Case, Metric


class OracleGap(Metric):
    """The oracle knows the world's parameters, and not a unit's state.

    `oracle_error` is its curve error given the evidence and the factual outcome, and
    `oracle_prior_error` given the evidence alone. `oracle_gap` is the learner's curve error less
    `oracle_error`; `oracle_distance` is the mean gap between their locations.
    """

    columns = ("oracle_error", "oracle_prior_error", "oracle_gap", "oracle_distance")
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
