"""`DiscoCATE`."""

from collections.abc import Sequence
from typing import Any

from unitmech.errors import InputError
from unitmech.estimators.inputs import RandomState
from unitmech.estimators.treatment import TreatmentEstimator
from unitmech.learners.binary import DiscoCate, EffectLearner
from unitmech.methods.binary.donors import DonorModel
from unitmech.methods.binary.scores import Estimate
from unitmech.rows import Array
from unitmech.schema import validate

MAX_WEIGHTS = 100_000_000


class DiscoCATE(TreatmentEstimator):
    """Averages cross-fitted AIPW scores over training rows whose beliefs are like a unit's.

    Intervals are for that soft population's effect, which need not be the unit's own. After `fit`,
    `scores_` holds the donors' scores, and `route_` the `bandwidth`, or for `route="inversion"`
    the `ridge`, the `condition` and the solved `curve`.
    """

    def __init__(
        self,
        *,
        route: str = "neighbours",
        abduction: str = "gaussian",
        bandwidth: float | None = None,
        categories: Sequence[Any] | str = "auto",
        estimand: str = "auto",
        folds: int = 5,
        random_state: RandomState = None,
    ) -> None:
        self.route = route
        self.abduction = abduction
        self.bandwidth = bandwidth
        self.categories = categories
        self.estimand = estimand
        self.folds = folds
        self.random_state = random_state

    def weights(self, X: Any) -> Array:
        """(rows of X, training rows). Each row sums to one, and `weights @ scores_` is `effect`."""
        evidence = self._encode(X)
        if len(evidence) * len(self.scores_) > MAX_WEIGHTS:
            raise InputError(
                f"the weights of {len(evidence):,} rows on {len(self.scores_):,} donors would be "
                f"too large. Ask for at most {MAX_WEIGHTS // len(self.scores_):,} rows at a time."
            )
        return self.donors_.weights(evidence)

    def effective_sample_size(self, X: Any) -> Array:
        """One over the sum of each row's squared weights."""
        evidence = self._encode(X)
        return self.donors_.estimate(evidence).effective_size

    def _learner(self) -> EffectLearner:
        names = "route", "abduction", "bandwidth", "estimand", "folds"
        return validate(DiscoCate, {name: getattr(self, name) for name in names})

    def _keep(self, predictor: DonorModel) -> None:
        self.donors_, self.model_ = predictor, predictor.effects
        self.route_, self.scores_ = predictor.route, predictor.effects.scores.values

    def _estimate(self, evidence: Array) -> tuple[Estimate, Array]:
        estimate, _, supported = self.donors_.estimate(evidence)
        return estimate, supported
