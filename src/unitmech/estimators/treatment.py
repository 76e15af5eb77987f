"""What `UnitEffect` and `DiscoCATE` share: effects of arms, in EconML's conventions."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from unitmech.errors import CellError, InputError
from unitmech.estimators.arms import as_arms, find_arms
from unitmech.estimators.causal import AverageInference, CausalEstimator, EffectWarning
from unitmech.estimators.validation import (
    RandomState,
    as_labels,
    as_seed,
    as_table,
    as_vector,
    check_aligned,
    fit_encoder,
)
from unitmech.learners.binary import EffectLearner
from unitmech.methods.base import Task
from unitmech.methods.binary.averages import TreatmentModel
from unitmech.methods.binary.heterogeneity import Qini, project, qini
from unitmech.methods.binary.model import NOTABLE_SHARE
from unitmech.methods.inference import Estimates, TwoMeans
from unitmech.methods.scaling import SAFE_SIZE, safe_unit
from unitmech.rows import Array

_Answer = Callable[[int, Array], tuple[Estimates, Array]]
"""From a treated arm and evidence, each row's effect against the control, and its overlap."""


class TreatmentEstimator(CausalEstimator, ABC):
    """`T0` and `T1` are labels of the treatment, one or one a row: by default control and treated.

    After `fit`, `categories_` holds the labels, the control's first, and `propensity_` each
    training row's probability of treatment, or with several arms, of each arm.
    """

    categories: Sequence[Any] | str
    estimand: str
    random_state: RandomState
    model_: TreatmentModel
    outcome_unit_ = 1.0
    """What `model_` counts as 1. It differs only for an outcome too large or small to square."""

    @abstractmethod
    def _learner(self) -> EffectLearner: ...

    @abstractmethod
    def _estimate(self, arm: int, evidence: Array) -> tuple[Estimates, Array]: ...

    @abstractmethod
    def _effects(self, arm: int, evidence: Array) -> tuple[Estimates, Array]:
        """The same, but its errors are not read, so it need not compute them."""

    def _keep(self, predictors: list[Any]) -> None:
        """Store what the learner makes of each treated arm's model, if that is more than it."""

    def fit(
        self,
        Y: Any,
        T: Any,
        *,
        X: Any = None,
        W: Any = None,
        propensity: Any = None,
        groups: Any = None,
        sample_weight: Any = None,
    ) -> Self:
        """`X` and `W` are pretreatment only. Both are adjusted for, and effects are given `X`.

        `Y` may have gaps. `propensity` is the known P(treated): one, or one a row. `groups` labels
        each row's cluster, and `sample_weight` holds survey weights.
        """
        check_aligned(
            Y=Y, T=T, X=X, W=W, propensity=propensity, groups=groups, sample_weight=sample_weight
        )
        learner, labels = self._learner(), as_labels(T, "T")
        arms = find_arms(labels, "the treatment", self.categories)
        treatment = as_arms(labels, arms, "T", len(labels)).astype(float)
        rows, names = self._read(Y, treatment, X, W, groups, sample_weight)
        self.outcome_unit_ = _outcome_unit(rows.y[~np.isnan(rows.y)])
        known = rows.known | _known(propensity, len(rows), len(arms))
        rows = replace(rows, outcome=rows.y / self.outcome_unit_, known=known)
        task = Task(rows, rows.take(slice(0)), as_seed(self.random_state))
        # The products are small, and NumPy's and SciPy's thread pools would fight over the cores.
        with threadpool_limits(1):
            (model,) = learner.fit_arms([task], "cpu", names)
            if isinstance(model, CellError):
                raise InputError(str(model))
            self._keep([learner.predictor(contrast, task) for contrast in model.contrasts])
        self.model_, self.categories_ = model, arms
        self.propensity_ = model.scores.propensity[:, 1 if len(arms) == 2 else slice(None)]
        turned = self.estimand == "auto" and self.estimand_ == "location"
        self._caution(model.cautions + [_TURNED] * turned, model.lacks_variance)
        return self

    @property
    def estimand_(self) -> str:
        """What effects are differences of: `mean`, `probability` or `location`."""
        mechanism = self.model_.contrasts[0].mechanism
        return "probability" if mechanism.binary else "location" if mechanism.freedom else "mean"

    def effect(self, X: Any = None, *, T0: Any = None, T1: Any = None) -> Array:
        return self._contrast(self._effects, X, T0, T1).value

    def effect_interval(
        self, X: Any = None, *, T0: Any = None, T1: Any = None, alpha: float = 0.05
    ) -> tuple[Array, Array]:
        return self._contrast(self._estimate, X, T0, T1).interval(alpha)

    def effect_stderr(self, X: Any = None, *, T0: Any = None, T1: Any = None) -> Array:
        return self._contrast(self._estimate, X, T0, T1).error

    def supported(self, X: Any) -> Array:
        """Whether every arm occurs among training rows like each of these."""
        evidence = self._evidence(X)
        return np.all([model.supports(evidence) for model in self.model_.contrasts], axis=0)

    def ate(self, X: Any = None, *, T0: Any = None, T1: Any = None) -> float:
        """The average effect in the population that `X`, or else the training rows, sample."""
        return float(self._average(X, T0, T1).value * self.outcome_unit_)

    def ate_stderr(self, X: Any = None, *, T0: Any = None, T1: Any = None) -> float:
        return float(self._average(X, T0, T1).error * self.outcome_unit_)

    def ate_interval(
        self, X: Any = None, *, T0: Any = None, T1: Any = None, alpha: float = 0.05
    ) -> tuple[float, float]:
        low, high = self._average(X, T0, T1).interval(alpha)
        return float(low * self.outcome_unit_), float(high * self.outcome_unit_)

    def risk_ratio(self, X: Any = None, *, T0: Any = None, T1: Any = None) -> float:
        """The ratio of the two probabilities whose difference is `ate`."""
        return self._risks(X, T0, T1).ratio()[0]

    def risk_ratio_interval(
        self, X: Any = None, *, T0: Any = None, T1: Any = None, alpha: float = 0.05
    ) -> tuple[float, float]:
        return self._risks(X, T0, T1).ratio(alpha)[1:]

    def arm_means(self, *, alpha: float = 0.05) -> pd.DataFrame:
        """The mean outcome if the training rows' population all had each arm."""
        check_is_fitted(self)
        rows = []
        for arm in range(len(self.categories_)):
            found = self.model_.scores.compare((arm, arm))
            (low, _), (high, _) = found.mean_intervals(alpha)
            rows.append([found.means[0], np.sqrt(found.covariance[0, 0]), low, high])
        return pd.DataFrame(rows, self.categories_, _COLUMNS) * self.outcome_unit_

    def best_linear_projection(
        self, features: Any, *, T1: Any = None, alpha: float = 0.05
    ) -> pd.DataFrame:
        """The line in `features`, which has a row for each training row, nearest to the effect.

        A column that earlier ones determine, as the last level of a category, is left out.
        """
        arm, table = self._treated(T1), as_table(features, "features")
        if len(table) != (rows := len(self.model_.scores.treatment)):
            raise InputError(f"features has {len(table):,} rows. Give the {rows:,} training rows'.")
        encoder = fit_encoder(table, "features")
        fit, kept = project(self.model_.scores, arm, encoder.transform(table))
        found = fit.coefficients.times(self.outcome_unit_)
        values = np.column_stack([found.value, found.error, *found.interval(alpha), found.p_value])
        names = ["(intercept)", *(encoder.names[place] for place in kept)]
        return pd.DataFrame(values, names, [*_COLUMNS, "p_value"])

    def heterogeneity(self, *, T1: Any = None) -> Qini:
        """The Qini curve of the training rows, and the test that their effects differ."""
        arm, unit = self._treated(T1), self.outcome_unit_
        model = self.model_.contrasts[arm - 1]
        found = qini(model.scores, arm, model.held_out / model.outcome.spread)
        return found._replace(gain=found.gain.times(unit), area=found.area.times(unit))

    def robustness_value(self, *, T1: Any = None, alpha: float = 0.05) -> tuple[float, float]:
        """How strong a hidden confounder must be to move the average, or its interval, to zero.

        Each is the share of residual variation that it must explain, in outcome and treatment.
        """
        arm = self._treated(T1)
        scores, average = self.model_.scores, self.model_.average((0, arm))
        nearest = float(np.clip(0, *average.interval(alpha)))
        return scores.robustness(float(average.value), arm), scores.robustness(nearest, arm)

    def const_marginal_effect(self, X: Any = None) -> Array:
        """Each arm's effect against the control, shaped (rows, arms - 1)."""
        check_is_fitted(self)
        return np.column_stack([self.effect(X, T1=label) for label in self.categories_[1:]])

    def const_marginal_effect_interval(
        self, X: Any = None, *, alpha: float = 0.05
    ) -> tuple[Array, Array]:
        check_is_fitted(self)
        each = [self.effect_interval(X, T1=label, alpha=alpha) for label in self.categories_[1:]]
        low, high = np.stack(each, axis=-1)
        return low, high

    def marginal_effect(self, T: Any, X: Any = None) -> Array:
        """As `const_marginal_effect`, since arms have no slope."""
        effects = self.const_marginal_effect(X)
        return effects.repeat(np.size(T), axis=0) if X is None else effects

    def const_marginal_ate(self, X: Any = None) -> Array:
        check_is_fitted(self)
        return np.array([self.ate(X, T1=label) for label in self.categories_[1:]])

    def const_marginal_ate_inference(self, X: Any = None) -> AverageInference:
        spread = (self.const_marginal_effect(X) / self.outcome_unit_).std(0) * self.outcome_unit_
        averages = [self._average(X, None, label) for label in self.categories_[1:]]
        return AverageInference(averages, spread, self.outcome_unit_)

    def _arms(self, T0: Any, T1: Any, rows: int) -> tuple[Array, Array]:
        check_is_fitted(self)
        control, *treated = labels = self.categories_
        if T1 is None and len(treated) > 1:
            raise InputError(f"there are several treated arms. Give T1 as one of {treated}.")
        start = as_arms(control if T0 is None else T0, labels, "T0", rows)
        return start, as_arms(treated[0] if T1 is None else T1, labels, "T1", rows)

    def _pair(self, T0: Any, T1: Any) -> tuple[int, int]:
        if np.ndim(T0) or np.ndim(T1):
            raise InputError("an average effect takes one T0 and one T1, not one a row.")
        start, end = self._arms(T0, T1, 1)
        return int(start[0]), int(end[0])

    def _treated(self, T1: Any) -> int:
        if not (arm := self._pair(None, T1)[1]):
            raise InputError(f"T1 is {T1!r}, the control. Give a treated arm.")
        return arm

    def _contrast(self, answer: _Answer, X: Any, T0: Any, T1: Any) -> Estimates:
        """Between two treated arms, the errors of their effects against the control add."""
        check_aligned(X=X, T0=T0, T1=T1)
        evidence = self._evidence(X, T0, T1)
        start, end = self._arms(T0, T1, rows := len(evidence))
        total = Estimates(np.zeros(rows), np.zeros(rows), limit=self.model_.contrasts[0].limit)
        supported = np.ones(rows, bool)
        for arm in np.setdiff1d([start, end], 0):
            (own, overlap), sign = answer(arm, evidence), 1.0 * (end == arm) - (start == arm)
            value = (total.value + sign * own.value).clip(-total.limit, total.limit)
            freedom = np.minimum(total.freedom, own.freedom)
            total = replace(total, value=value, freedom=freedom).widened(sign * own.error)
            supported &= overlap | (sign == 0)
        if (missing := np.sum(~supported)) >= NOTABLE_SHARE * rows:
            message = (
                f"{missing:,} of {rows:,} rows lack overlap, so their effects are extrapolated. "
                "`supported(X)` marks the others."
            )
            warnings.warn(message, EffectWarning, stacklevel=3)
        return total.times(self.outcome_unit_)

    def _average(self, X: Any, T0: Any, T1: Any) -> TwoMeans | Estimates:
        start, end = self._pair(T0, T1)
        if start == end:
            return Estimates(np.zeros(()), np.zeros(()))
        with threadpool_limits(1):
            return self.model_.average((start, end), None if X is None else self._encode(X))

    def _risks(self, X: Any, T0: Any, T1: Any) -> TwoMeans:
        average = self._average(X, T0, T1)
        if self.estimand_ != "probability":
            raise InputError("a risk ratio needs an outcome of 0 and 1, or of two words.")
        if not isinstance(average, TwoMeans):
            raise InputError("a risk ratio needs two arms, and more rows of each that are like X.")
        return average


_COLUMNS = ["estimate", "stderr", "low", "high"]
_TURNED = (
    "The outcome is heavy-tailed on both sides, so effects are differences of locations. They "
    "equal those of means only if the noise is symmetric and has a mean."
)


def _outcome_unit(outcome: Array) -> float:
    largest, typical = abs(outcome).max(), np.median(abs(outcome[outcome != 0]))
    if largest / SAFE_SIZE > typical:
        raise InputError(
            f"Y holds {largest:.3g} beside values near {typical:.3g}. Correct or drop that row."
        )
    return safe_unit(outcome)


def _known(propensity: Any, rows: int, arms: int) -> dict[str, Array]:
    """Each row's probability of each treated arm.

    It is given as one for every treated arm, or as one for each arm: for all rows, or row by row.
    """
    if propensity is None:
        return {}
    if np.shape(propensity) in ((arms,), (rows, arms)):
        each = as_vector(np.ravel(propensity), "propensity").reshape(-1, arms)
        if not np.allclose(each.sum(1), 1, atol=0.02):
            raise InputError("the propensities of a row's arms must sum to 1.")
        chance = (each / each.sum(1, keepdims=True))[:, 1:]
    else:
        column = np.full(rows, propensity) if np.ndim(propensity) == 0 else propensity
        chance = as_vector(column, "propensity", rows)[:, None]
    chance = np.broadcast_to(chance, (rows, arms - 1))
    if outside := int(np.sum((chance.min(1) <= 0) | (chance.sum(1) >= 1))):
        raise InputError(
            f"every arm's propensity must lie strictly between 0 and 1, but in {outside:,} rows "
            "one does not. A row that could not get an arm has no overlap: drop it."
        )
    return {"propensity": chance}
