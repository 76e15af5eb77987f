"""`UnitEffect` and `DiscoCATE`: a binary treatment's effects, in EconML's calling conventions."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from unitmech.errors import CellError, InputError
from unitmech.estimators.base import Estimator
from unitmech.estimators.validation import (
    RandomState,
    as_arms,
    as_labels,
    as_outcome,
    as_seed,
    as_vector,
    check_aligned,
    find_arms,
)
from unitmech.laws import Law
from unitmech.laws.beliefs.fitted import FittedBelief
from unitmech.learners import binary
from unitmech.learners.binary import DiscoCate, EffectLearner
from unitmech.methods.base import Task
from unitmech.methods.binary.aipw import Estimate
from unitmech.methods.binary.model import NOTABLE_SHARE, EffectModel, LevelAndEffect
from unitmech.methods.binary.weighting import DonorModel
from unitmech.methods.scaling import SAFE_SIZE, safe_unit
from unitmech.rows import Array, Rows
from unitmech.schema import validate

MAX_WEIGHTS = 100_000_000


class EffectWarning(UserWarning):
    """Overlap or finite moments fail, so some effects are less sure than usual."""


class TreatmentEstimator(Estimator, ABC):
    """`T0` and `T1` are labels of the treatment, one or one a row: by default control and treated.

    After `fit`, `categories_` holds those two labels, `propensity_` each training row's probability
    of treatment, and `cautions_` the sentences of any EffectWarning.
    """

    categories: Sequence[Any] | str
    random_state: RandomState
    model_: EffectModel
    outcome_unit_ = 1.0
    """What `model_` counts as 1. It differs only for an outcome too large or small to square."""

    @abstractmethod
    def _learner(self) -> EffectLearner: ...

    @abstractmethod
    def _keep(self, predictor: Any) -> None:
        """Store the learner's predictor, and set `model_`."""

    @abstractmethod
    def _estimate(self, evidence: Array) -> tuple[Estimate, Array]:
        """Each row's effect, and whether it has overlap."""

    def _effects(self, evidence: Array) -> tuple[Array, Array]:
        """The same without errors, for an estimator that can skip them."""
        estimate, supported = self._estimate(evidence)
        return estimate.value, supported

    def fit(self, Y: Any, T: Any, *, X: Any = None, W: Any = None, propensity: Any = None) -> Self:
        """`X` is pretreatment only. `propensity` is the known P(treated): one, or one a row."""
        if W is not None:
            raise InputError("W is not taken: a belief rests on every covariate. Join W to X.")
        check_aligned(Y=Y, T=T, X=X, propensity=propensity)
        learner, labels = self._learner(), as_labels(T, "T")
        arms = find_arms(labels, "the treatment", self.categories)
        evidence = self._fit_encoder(np.zeros((len(labels), 1)) if X is None else X)
        treatment = as_arms(labels, arms, "T", len(evidence))
        outcome, event = as_outcome(Y, "Y", len(evidence))
        self.outcome_unit_ = _outcome_unit(outcome)
        known = _known(propensity, len(evidence))
        rows = Rows(evidence, treatment[:, None], outcome / self.outcome_unit_, known)
        task = Task(rows, rows.take(slice(0)), as_seed(self.random_state))
        names = [self.encoder_.columns[source] for source in self.encoder_.sources]
        # The products are small, and NumPy's and SciPy's thread pools would fight over the cores.
        with threadpool_limits(1):
            (fitted,) = learner.fit_many([task], "cpu", names)
        if isinstance(fitted, CellError):
            raise InputError(str(fitted))
        self._keep(fitted)
        self.categories_, self.event_ = arms, event
        self.propensity_, self.cautions_ = self.model_.overlap.propensity, self.model_.cautions
        for caution in self.cautions_:
            warnings.warn(caution, EffectWarning, stacklevel=2)
        return self

    def effect(self, X: Any, *, T0: Any = None, T1: Any = None) -> Array:
        check_aligned(X=X, T0=T0, T1=T1)
        effects, supported = self._effects(self._encode(X))
        _warn_of_gaps(supported, stacklevel=3)
        return effects * self._factor(T0, T1, len(effects))

    def effect_interval(
        self, X: Any, *, T0: Any = None, T1: Any = None, alpha: float = 0.05
    ) -> tuple[Array, Array]:
        return self._contrast(X, T0, T1).interval(alpha)

    def effect_stderr(self, X: Any) -> Array:
        return self._contrast(X, None, None).error

    def ate(self, X: Any = None, *, T0: Any = None, T1: Any = None) -> float:
        """The average effect in the population that `X`, or else the training rows, sample."""
        return float(self._average(X, T0, T1).value)

    def ate_interval(
        self, X: Any = None, *, T0: Any = None, T1: Any = None, alpha: float = 0.05
    ) -> tuple[float, float]:
        low, high = self._average(X, T0, T1).interval(alpha)
        return float(low), float(high)

    def supported(self, X: Any) -> Array:
        """Whether both arms occur among training rows like each of these."""
        evidence = self._encode(X)
        return self.model_.supports(evidence)

    def _contrast(self, X: Any, T0: Any, T1: Any) -> Estimate:
        check_aligned(X=X, T0=T0, T1=T1)
        estimate, supported = self._estimate(self._encode(X))
        _warn_of_gaps(supported, stacklevel=4)
        return estimate.times(self._factor(T0, T1, len(supported)))

    def _average(self, X: Any, T0: Any, T1: Any) -> Estimate:
        check_is_fitted(self)
        if np.ndim(T0) or np.ndim(T1):
            raise InputError("an average effect takes one T0 and one T1, not one a row.")
        evidence = None if X is None else self._encode(X)
        return self.model_.average(evidence).times(self._factor(T0, T1, 1)[0])

    def _factor(self, T0: Any, T1: Any, rows: int) -> Array:
        """What takes the model's effects to this contrast, in the outcome's units."""
        start = np.zeros(rows) if T0 is None else as_arms(T0, self.categories_, "T0", rows)
        end = np.ones(rows) if T1 is None else as_arms(T1, self.categories_, "T1", rows)
        return (end - start) * self.outcome_unit_


def _warn_of_gaps(supported: Array, stacklevel: int) -> None:
    if (missing := np.sum(~supported)) >= NOTABLE_SHARE * len(supported):
        message = (
            f"{missing:,} of {len(supported):,} rows lack overlap, so their effects are "
            "extrapolated. `supported(X)` marks the others."
        )
        warnings.warn(message, EffectWarning, stacklevel=stacklevel)


def _outcome_unit(outcome: Array) -> float:
    largest, typical = abs(outcome).max(), np.median(abs(outcome[outcome != 0]))
    if largest / SAFE_SIZE > typical:
        raise InputError(
            f"Y holds {largest:.3g} beside values near {typical:.3g}. Correct or drop that row."
        )
    return safe_unit(outcome)


def _known(propensity: Any, rows: int) -> dict[str, Array]:
    if propensity is None:
        return {}
    each = np.full(rows, propensity) if np.ndim(propensity) == 0 else propensity
    chance = as_vector(each, "propensity", rows)
    if outside := int(np.sum((chance <= 0) | (chance >= 1))):
        raise InputError(
            f"a propensity must lie strictly between 0 and 1, but {outside:,} do not. A row that "
            "could get only one arm has no overlap: drop it."
        )
    return {"propensity": chance}


class UnitEffect(TreatmentEstimator):
    """Effects of a binary treatment, from one belief a unit that is answered at both arms.

    `categories` is (control, treated). `estimand="mean"` keeps to means even under noise that is
    heavy-tailed on both sides, where `"auto"` turns to locations.
    """

    def __init__(
        self,
        *,
        categories: Sequence[Any] | str = "auto",
        estimand: str = "auto",
        folds: int = 5,
        random_state: RandomState = None,
    ) -> None:
        self.categories = categories
        self.estimand = estimand
        self.folds = folds
        self.random_state = random_state

    def abduct(self, X: Any) -> FittedBelief[LevelAndEffect]:
        """A read-only belief. Its `respond` takes 0 for the control and 1 for the treated."""
        evidence = self._encode(X)
        return replace(self.model_.abduct(evidence), outcome_unit=self.outcome_unit_)

    def predict_dist(self, X: Any, T: Any) -> Law:
        """The outcome's law under the treatment label `T`: one, or one a row."""
        check_aligned(X=X, T=T)
        belief = self.abduct(X)
        return belief.respond(as_arms(T, self.categories_, "T", len(belief)))

    def _learner(self) -> EffectLearner:
        return validate(binary.UnitEffect, {"estimand": self.estimand, "folds": self.folds})

    def _keep(self, predictor: EffectModel) -> None:
        self.model_ = predictor

    def _estimate(self, evidence: Array) -> tuple[Estimate, Array]:
        return self.model_.estimate(evidence)

    def _effects(self, evidence: Array) -> tuple[Array, Array]:
        return self.model_.effects(evidence)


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
        self.route_ = predictor.route
        self.scores_ = predictor.effects.scores.values * self.outcome_unit_

    def _estimate(self, evidence: Array) -> tuple[Estimate, Array]:
        estimate, _, supported = self.donors_.estimate(evidence)
        return estimate, supported
