"""`DoseResponse`: each unit's curve of the outcome against a continuous treatment."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self, cast

import numpy as np
from sklearn.utils.validation import check_is_fitted

from unitmech.errors import InputError
from unitmech.estimators.causal import AverageInference, CausalEstimator, EffectWarning
from unitmech.estimators.validation import (
    RandomState,
    as_seed,
    as_vector,
    check_aligned,
)
from unitmech.laws import Law
from unitmech.laws.beliefs.fitted import FittedBelief
from unitmech.learners.dose_unit import DoseUnit
from unitmech.methods.base import Task
from unitmech.methods.dose.model import Curves, DoseMechanism, DoseModel
from unitmech.methods.dose.support import Support
from unitmech.methods.inference import Estimates, Sample
from unitmech.methods.noise import lacks_variance
from unitmech.rows import Array, Rows
from unitmech.schema import validate

MAX_ANSWERS = 500_000_000

MIN_ROWS = 20
MAX_ROWS = 1_000_000
MAX_CLUSTERS = 50_000
MIN_CLUSTERS = 8
_SAMPLE = 2_000


class SupportWarning(EffectWarning):
    """Some answers lie outside their unit's supported doses."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DoseBelief(FittedBelief[Curves]):
    """A belief about units' curves, which also answers a list of doses at once.

    `doses` is a list that every unit is asked, or (units, doses). `T` is one dose, or one a unit.
    A method that answers outside a unit's support gives a SupportWarning.
    """

    mechanism: DoseMechanism
    flags: Callable[[Array], Array]
    """Whether each unit supports some doses."""

    def curves(self, doses: Any) -> Array:
        """Mean outcomes, shaped (units, doses)."""
        return self.mechanism.mean(self.coordinates, self._checked(as_grid(doses, len(self))))

    def respond(self, doses: Any) -> Law:
        """The law of the outcome at each dose, shaped (units, doses)."""
        return self.mechanism.respond(self.coordinates, self._checked(as_grid(doses, len(self))))

    def predict(self, T: Any) -> Array:
        """Each unit's mean outcome at its dose."""
        return self.mechanism.mean(self.coordinates, self._checked(self._each(T, "T")))[:, 0]

    def effect(self, *, T0: Any, T1: Any) -> Array:
        """Each unit's mean outcome at `T1`, less that at `T0`."""
        return np.diff(self.mechanism.mean(self.coordinates, self.pairs(T0, T1)))[:, 0]

    def pairs(self, T0: Any, T1: Any) -> Array:
        """The two doses of a contrast, shaped (1, 2) or (units, 2)."""
        both = np.hstack(np.broadcast_arrays(self._each(T0, "T0"), self._each(T1, "T1")))
        return self._checked(both, depth=4)

    def marginal_effect(self, T: Any) -> Array:
        """Each unit's exact slope at its dose, in outcome per unit of dose."""
        return self.mechanism.slope(self.coordinates, self._checked(self._each(T, "T")))[:, 0]

    def support(self, doses: Any) -> Array:
        """Whether training rows like each unit were given such doses, shaped (units, doses)."""
        return self.flags(as_grid(doses, len(self)))

    def _encode(self, query: Any) -> Array:
        return np.broadcast_to(self._checked(self._each(query, "T"), depth=4)[:, 0], len(self))

    def _each(self, T: Any, name: str) -> Array:
        return as_doses(T, name, None if np.size(T) == 1 else len(self))[:, None]

    def _checked(self, doses: Array, depth: int = 3) -> Array:
        flags = self.flags(doses)
        if outside := flags.size - np.count_nonzero(flags):
            message = (
                f"{outside:,} of {flags.size:,} doses asked lie outside their unit's support, so "
                "those answers are extrapolated. `support` marks them."
            )
            warnings.warn(message, SupportWarning, stacklevel=depth)
        return doses

    def __repr__(self) -> str:
        return f"DoseBelief(units={len(self)})"


def as_grid(doses: Any, units: int) -> Array:
    """Shaped (1, doses) if all units share them, and otherwise (units, doses)."""
    array = np.asarray(doses, dtype=object if isinstance(doses, list | tuple) else None)
    if array.ndim > 2 or (array.ndim == 2 and len(array) not in (1, units)) or not array.size:
        raise InputError(
            f"doses must be a list of doses, or have a row for each of {units:,} units, but they "
            f"are shaped {array.shape}."
        )
    grid = as_doses(array.ravel(), "doses").reshape(len(np.atleast_2d(array)), -1)
    if units * grid.shape[1] > MAX_ANSWERS:
        raise InputError(
            f"{units:,} units by {grid.shape[1]:,} doses is over the limit of {MAX_ANSWERS:,} "
            "answers. Ask in pieces, or use `predict` for one dose a unit."
        )
    return grid


def as_doses(values: Any, name: str, rows: int | None = None) -> Array:
    """One number, a vector, or a column as EconML takes it."""
    if values is None:
        raise InputError(f"{name} is None. Give a dose, in the units that were fitted.")
    array = np.atleast_1d(values)
    return as_vector(array[:, 0] if array.shape[1:] == (1,) else array, name, rows)


class PopulationEstimate(NamedTuple):
    """`supported` is the share of training units for which the doses asked are supported."""

    estimate: Array
    low: Array
    high: Array
    supported: Array


class DoseResponse(CausalEstimator):
    """Abducts a belief about each unit's curve once, and answers any dose from it.

    Doses and outcomes are in the user's own units. A causal reading needs `X` to be fixed before
    the dose and to hold every confounder. After `fit`, `dose_range_` holds the least and greatest
    dose.

    Parameters
    ----------
    steps
        Of training each of three priors over curves. Past 768 rows, twice as many are taken.
    landmarks
        Up to this many rows the posterior is exact. Past it, it rests on a sample of this size.
    estimand
        `"mean"`, or `"location"`, which pulls wild outcomes in.
    """

    def __init__(
        self,
        *,
        steps: int = 120,
        landmarks: int = 1024,
        estimand: str = "mean",
        random_state: RandomState = None,
    ) -> None:
        self.steps = steps
        self.landmarks = landmarks
        self.estimand = estimand
        self.random_state = random_state

    def fit(
        self,
        Y: Any,
        T: Any,
        *,
        X: Any = None,
        W: Any = None,
        groups: Any = None,
        sample_weight: Any = None,
    ) -> Self:
        """`T` is each row's dose. `X` and `W` are both adjusted for, and curves are given `X`.

        `Y` may have gaps. `groups` labels each row's cluster, and `sample_weight` holds survey
        weights. With no `X` and no `W`, doses must have been randomised.
        """
        check_aligned(Y=Y, T=T, X=X, W=W, groups=groups, sample_weight=sample_weight)
        names = "steps", "landmarks", "estimand"
        learner = validate(DoseUnit, {name: getattr(self, name) for name in names})
        doses, seed = as_doses(T, "T"), as_seed(self.random_state)
        rows, _ = self._read(Y, doses, X, W, groups, sample_weight)
        _check_rows(seen := rows.take(~np.isnan(rows.y)), self.estimand)
        self.model_ = cast(DoseModel, learner.fit(Task(rows, rows.take(slice(0)), seed)))
        sample = rows.take(np.random.default_rng(seed).permutation(len(doses))[:_SAMPLE])
        self.sample_density_ = self.model_.density(self._support, sample.evidence)
        self.dose_range_ = float(seen.query.min()), float(seen.query.max())
        self._caution(self._cautions(rows, sample.query[:, 0]), self._lacks_variance(seen))
        return self

    def abduct(self, X: Any) -> DoseBelief:
        """One abduction a row. Keep the belief to ask it several things."""
        return self._belief(X)

    def curves(self, X: Any, doses: Any) -> Array:
        """Mean outcomes, shaped (units, doses). `doses` is a list, or has a row for each unit."""
        return self.abduct(X).curves(doses)

    def predict_dist(self, X: Any, doses: Any) -> Law:
        """The law of the outcome at each dose, shaped (units, doses)."""
        return self.abduct(X).respond(doses)

    def predict(self, X: Any, T: Any) -> Array:
        """Each row's mean outcome at `T`: one dose, or one a row."""
        return self._belief(X, T=T).predict(T)

    def effect(self, X: Any = None, *, T0: Any = 0, T1: Any = 1) -> Array:
        """Each row's mean outcome at `T1`, less that at `T0`. The defaults are EconML's."""
        return self._belief(X, T0=T0, T1=T1).effect(T0=T0, T1=T1)

    def effect_interval(
        self, X: Any = None, *, T0: Any = 0, T1: Any = 1, alpha: float = 0.05
    ) -> tuple[Array, Array]:
        """For the mean effect among units with each row's covariates."""
        return self._estimate(X, T0, T1).interval(alpha)

    def effect_stderr(self, X: Any = None, *, T0: Any = 0, T1: Any = 1) -> Array:
        return self._estimate(X, T0, T1).error

    def ate(self, X: Any = None, *, T0: Any = 0, T1: Any = 1) -> float:
        """The average effect in the population that `X`, or else the training rows, sample."""
        return float(self._average(X, T0, T1).value)

    def ate_interval(
        self, X: Any = None, *, T0: Any = 0, T1: Any = 1, alpha: float = 0.05
    ) -> tuple[float, float]:
        low, high = self._average(X, T0, T1).interval(alpha)
        return float(low), float(high)

    def marginal_effect(self, T: Any, X: Any = None) -> Array:
        """Each row's exact slope at `T`, in outcome per unit of dose."""
        return self._belief(X, T=T).marginal_effect(T)

    def const_marginal_effect(self, X: Any = None) -> Array:
        """Each row's mean slope over the middle half of the range of doses."""
        start, end = self._middle
        return self.effect(X, T0=start, T1=end) / (end - start)

    def const_marginal_effect_interval(
        self, X: Any = None, *, alpha: float = 0.05
    ) -> tuple[Array, Array]:
        start, end = self._middle
        return self._estimate(X, start, end).times(1 / (end - start)).interval(alpha)

    def const_marginal_ate_inference(self, X: Any = None) -> AverageInference:
        start, end = self._middle
        average = self._average(X, start, end).times(1 / (end - start))
        return AverageInference([average], self.const_marginal_effect(X).std(keepdims=True))

    def support(self, X: Any, doses: Any) -> Array:
        """Whether training rows like each unit were given such doses, shaped (units, doses)."""
        evidence = self._evidence(X)
        grid = as_grid(doses, len(evidence))
        return self._support.flags(self.model_.density(self._support, evidence), grid)

    def population_curve(self, doses: Any, *, alpha: float = 0.05) -> PopulationEstimate:
        """The mean outcome if the population behind the training rows all had each dose.

        The band is pointwise.
        """
        check_is_fitted(self)
        grid = as_doses(doses, "doses")
        band = self.model_.population_curve(grid, alpha)
        return PopulationEstimate(*band, self._sample_flags(grid).mean(0))

    def population_effect(self, *, T0: Any, T1: Any, alpha: float = 0.05) -> PopulationEstimate:
        """The population's curve at `T1`, less that at `T0`. Either may be a list of doses."""
        check_is_fitted(self)
        start, end = as_doses(T0, "T0"), as_doses(T1, "T1")
        if len(start) != len(end) and 1 not in (len(start), len(end)):
            raise InputError(f"T0 has {len(start)} doses and T1 {len(end)}. Give them in pairs.")
        effect = self.model_.average(start, end)
        both = self._sample_flags(start) & self._sample_flags(end)
        return PopulationEstimate(effect.value, *effect.interval(alpha), both.mean(0))

    @property
    def _support(self) -> Support:
        return cast(Support, self.model_.support)

    @property
    def _middle(self) -> Array:
        """The quartiles of the basis's edges, which lie closer together where doses are dense."""
        check_is_fitted(self)
        return np.quantile(self.model_.mechanism.basis.edges, [0.25, 0.75])

    def _estimate(self, X: Any, T0: Any, T1: Any) -> Estimates:
        doses = self._belief(X, T0=T0, T1=T1).pairs(T0, T1)
        evidence = self._evidence(X, T0, T1)
        return self.model_.effects(evidence, *np.broadcast_to(doses, (len(evidence), 2)).T)

    def _average(self, X: Any, T0: Any, T1: Any) -> Estimates:
        check_is_fitted(self)
        if np.size(T0) > 1 or np.size(T1) > 1:
            raise InputError("an average effect takes one T0 and one T1, not one a row.")
        population = None
        if X is not None:
            evidence = self._evidence(X)
            population = self.model_.population_of(evidence, Sample.of(len(evidence)))
        found = self.model_.average(as_doses(T0, "T0"), as_doses(T1, "T1"), population)
        return replace(found, value=found.value[0], error=found.error[0])

    def _belief(self, X: Any, **doses: Any) -> DoseBelief:
        check_aligned(X=X, **doses)
        evidence = self._evidence(X, *doses.values())
        flags = partial(self._support.flags, self.model_.density(self._support, evidence))
        curves = self.model_.abduct(evidence).coordinates
        return DoseBelief(curves, mechanism=self.model_.mechanism, flags=flags)

    def _sample_flags(self, doses: Array) -> Array:
        """Whether each of a sample of the training units supports each dose."""
        return self._support.flags(self.sample_density_, doses[None])

    def _cautions(self, rows: Rows, doses: Array) -> list[str]:
        cautions = []
        if (share := self._sample_flags(doses).mean()) < 0.5:
            cautions.append(
                f"The covariates nearly fix the dose: a typical dose is supported for {share:.0%} "
                "of units. Elsewhere the curves rest on the model, and not on like units."
            )
        if (missing := np.isnan(rows.y)).mean() >= 0.01:
            halves = np.array_split(missing[np.argsort(rows.query[:, 0])], 2)
            cautions.append(
                f"Outcomes are missing in {halves[0].mean():.0%} of the rows with the lower half "
                f"of the doses, and {halves[1].mean():.0%} of the others. Rows with like "
                "covariates and doses stand in for them."
            )
        if self.model_.trimmed and self.estimand == "auto":
            cautions.append(
                f"{self.model_.trimmed:,} outcome(s) lay far from their fitted curve and were "
                "pulled in. If they are real, the curves leave out their extremes."
            )
        return cautions

    def _lacks_variance(self, rows: Rows) -> bool:
        mechanism = self.model_.mechanism
        if self.estimand != "mean" or mechanism.binary:
            return False
        fitted = mechanism.mean(self.model_.abduct(rows.evidence).coordinates, rows.query)[:, 0]
        return lacks_variance((rows.y - fitted) / mechanism.outcome.spread)


def _check_rows(rows: Rows, estimand: str) -> None:
    """Of the rows that have an outcome."""
    if not MIN_ROWS <= len(rows) <= MAX_ROWS:
        raise InputError(
            f"there are {len(rows):,} rows, and a dose response takes from {MIN_ROWS} to "
            f"{MAX_ROWS:,}. Give more rows, or a sample of them."
        )
    if (levels := len(np.unique(rows.query))) < 3:
        raise InputError(
            f"the dose takes {levels} value(s), and a curve needs at least 3. "
            "For two arms, estimate a binary treatment's effect."
        )
    clusters = MIN_CLUSTERS if rows.unit is None else len(np.unique(rows.unit))
    if not MIN_CLUSTERS <= clusters <= MAX_CLUSTERS:
        raise InputError(
            f"there are {clusters:,} clusters, and a dose response takes from {MIN_CLUSTERS} to "
            f"{MAX_CLUSTERS:,}."
        )
    if estimand == "location" and np.mean(rows.y == np.median(rows.y)) >= 0.5:
        raise InputError(
            "half of the outcomes are equal, so their location is that value whatever the dose "
            "does. Estimate the effect on the mean."
        )
