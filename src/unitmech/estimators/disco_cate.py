"""`DiscoCATE`: effects as weighted averages of like units' scores."""

from collections.abc import Sequence
from typing import Any

from unitmech.errors import InputError
from unitmech.estimators.treatment import TreatmentEstimator
from unitmech.estimators.validation import RandomState
from unitmech.learners.binary import DiscoCate, EffectLearner
from unitmech.methods.binary.weighting import DonorModel
from unitmech.methods.inference import Estimates
from unitmech.rows import Array
from unitmech.schema import validate

MAX_WEIGHTS = 100_000_000


class DiscoCATE(TreatmentEstimator):
    """Averages cross-fitted AIPW scores over training rows whose beliefs are like a unit's.

    After `fit`, `scores_` holds the donors' scores, and `route_` the `bandwidth`, or for
    `route="inversion"` the `ridge`, the `condition` and the solved `curve`. With several treated
    arms, each is a list with an entry for each.
    """

    donors_: list[DonorModel]
    route_: Any
    scores_: Any

    def __init__(
        self,
        *,
        route: str = "neighbours",
        abduction: str = "gaussian",
        bandwidth: float | None = None,
        categories: Sequence[Any] | str = "auto",
        estimand: str = "mean",
        folds: int = 5,
        splits: int | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.route = route
        self.abduction = abduction
        self.bandwidth = bandwidth
        self.categories = categories
        self.estimand = estimand
        self.folds = folds
        self.splits = splits
        self.random_state = random_state

    def soft_population_interval(
        self, X: Any = None, *, T0: Any = None, T1: Any = None, alpha: float = 0.05
    ) -> tuple[Array, Array]:
        """For the weighted mean of the donors' true effects, which need not be the row's own."""
        return self._contrast(self._effects, X, T0, T1).interval(alpha)

    def soft_population_stderr(self, X: Any = None, *, T0: Any = None, T1: Any = None) -> Array:
        return self._contrast(self._effects, X, T0, T1).error

    def weights(self, X: Any, *, T1: Any = None) -> Array:
        """(rows of X, training rows). Each row sums to one, and `weights @ scores_` is `effect`."""
        evidence, donors = self._evidence(X), len(self.model_.scores.treatment)
        if len(evidence) * donors > MAX_WEIGHTS:
            raise InputError(
                f"the weights of {len(evidence):,} rows on {donors:,} donors would be too large. "
                f"Ask for at most {MAX_WEIGHTS // donors:,} rows at a time."
            )
        return self.donors_[self._treated(T1) - 1].weights(evidence)

    def effective_sample_size(self, X: Any, *, T1: Any = None) -> Array:
        """One over the sum of each row's squared weights."""
        evidence = self._evidence(X)
        return self.donors_[self._treated(T1) - 1].estimate(evidence).effective_size

    def _learner(self) -> EffectLearner:
        names = "route", "abduction", "bandwidth", "estimand", "folds", "splits"
        return validate(DiscoCate, {name: getattr(self, name) for name in names})

    def _keep(self, predictors: list[DonorModel]) -> None:
        self.donors_, routes = predictors, [each.route for each in predictors]
        models = (each.effects for each in predictors)
        scores = [model.scores.values(model.arm) * self.outcome_unit_ for model in models]
        self.route_, self.scores_ = (routes, scores) if len(routes) > 1 else (routes[0], scores[0])

    def _estimate(self, arm: int, evidence: Array) -> tuple[Estimates, Array]:
        donors = self.donors_[arm - 1]
        own, supported = donors.effects.estimate(evidence)
        return donors.estimate(evidence).for_units(own), supported

    def _effects(self, arm: int, evidence: Array) -> tuple[Estimates, Array]:
        soft, _, supported = self.donors_[arm - 1].estimate(evidence)
        return soft, supported
