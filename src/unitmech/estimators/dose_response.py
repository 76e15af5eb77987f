"""`DoseResponse`: each unit's curve of the outcome against a continuous treatment."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self, cast

import numpy as np
from sklearn.utils.validation import check_is_fitted

from unitmech.errors import InputError
from unitmech.estimators.base import Estimator
from unitmech.estimators.treatment import EffectWarning
from unitmech.estimators.validation import (
    RandomState,
    as_outcome,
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
from unitmech.rows import Array, Rows
from unitmech.schema import validate

MAX_ANSWERS = 500_000_000

MIN_ROWS = 20
MAX_ROWS = 1_000_000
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
        both = np.hstack(np.broadcast_arrays(self._each(T0, "T0"), self._each(T1, "T1")))
        return np.diff(self.mechanism.mean(self.coordinates, self._checked(both)))[:, 0]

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


class DoseResponse(Estimator):
    """Abducts a belief about each unit's curve once, and answers any dose from it.

    Doses and outcomes are in the user's own units. A causal reading needs `X` to be fixed before
    the dose and to hold every confounder. After `fit`, `dose_range_` holds the least and greatest
    dose, and `cautions_` the sentences of any EffectWarning.

    Parameters
    ----------
    steps
        Of training each of three priors over curves. Past 768 rows, twice as many are taken.
    landmarks
        Up to this many rows the posterior is exact. Past it, it rests on a sample of this size.
    """

    def __init__(
        self, *, steps: int = 120, landmarks: int = 1024, random_state: RandomState = None
    ) -> None:
        self.steps, self.landmarks, self.random_state = steps, landmarks, random_state

    def fit(self, Y: Any, T: Any, *, X: Any = None, W: Any = None) -> Self:
        """`T` is each row's dose. With no `X`, doses must have been randomised."""
        if W is not None:
            raise InputError("W is not taken: a belief rests on every covariate. Join W to X.")
        check_aligned(Y=Y, T=T, X=X)
        learner = validate(DoseUnit, {"steps": self.steps, "landmarks": self.landmarks})
        doses, seed = _checked_doses(T), as_seed(self.random_state)
        outcome, event = as_outcome(Y, "Y", len(doses))
        evidence = self._fit_encoder(np.zeros((len(doses), 1)) if X is None else X)
        if len(evidence) != len(doses):
            raise InputError(
                f"T has {len(doses):,} values for {len(evidence):,} rows of X. Give one a row."
            )
        rows = Rows(evidence, doses[:, None], outcome)
        self.model_ = cast(DoseModel, learner.fit(Task(rows, rows.take(slice(0)), seed)))
        sample = np.random.default_rng(seed).permutation(len(doses))[:_SAMPLE]
        self.sample_density_ = self.model_.density(self._support, evidence[sample])
        self.dose_range_, self.event_ = (float(doses.min()), float(doses.max())), event
        self.has_covariates_ = X is not None
        self.cautions_ = self._cautions(doses[sample])
        for caution in self.cautions_:
            warnings.warn(caution, EffectWarning, stacklevel=2)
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

    def marginal_effect(self, T: Any, X: Any = None) -> Array:
        """Each row's exact slope at `T`, in outcome per unit of dose."""
        return self._belief(X, T=T).marginal_effect(T)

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
        band = self.model_.population_curve(grid, _checked_alpha(alpha))
        return PopulationEstimate(*band, self._sample_flags(grid).mean(0))

    def population_effect(self, *, T0: Any, T1: Any, alpha: float = 0.05) -> PopulationEstimate:
        """The population's curve at `T1`, less that at `T0`. Either may be a list of doses."""
        check_is_fitted(self)
        start, end = as_doses(T0, "T0"), as_doses(T1, "T1")
        if len(start) != len(end) and 1 not in (len(start), len(end)):
            raise InputError(f"T0 has {len(start)} doses and T1 {len(end)}. Give them in pairs.")
        band = self.model_.population_effect(start, end, _checked_alpha(alpha))
        both = self._sample_flags(start) & self._sample_flags(end)
        return PopulationEstimate(*band, both.mean(0))

    @property
    def _support(self) -> Support:
        return cast(Support, self.model_.support)

    def _belief(self, X: Any, **doses: Any) -> DoseBelief:
        """With no `X` all units are alike, and there is one for each of the `doses` given."""
        check_aligned(X=X, **doses)
        evidence = self._evidence(X, max([1, *map(np.size, doses.values())]))
        flags = partial(self._support.flags, self.model_.density(self._support, evidence))
        curves = self.model_.abduct(evidence).coordinates
        return DoseBelief(curves, mechanism=self.model_.mechanism, flags=flags)

    def _evidence(self, X: Any, alike: int = 1) -> Array:
        check_is_fitted(self)
        if X is None and self.has_covariates_:
            raise InputError("X is None, but this model was fitted with covariates. Pass X.")
        return self._encode(np.zeros((alike, 1)) if X is None else X)

    def _sample_flags(self, doses: Array) -> Array:
        """Whether each of a sample of the training units supports each dose."""
        return self._support.flags(self.sample_density_, doses[None])

    def _cautions(self, doses: Array) -> list[str]:
        cautions = []
        if (share := self._sample_flags(doses).mean()) < 0.5:
            cautions.append(
                f"The covariates nearly fix the dose: a typical dose is supported for {share:.0%} "
                "of units. Elsewhere the curves rest on the model, and not on like units."
            )
        if self.model_.trimmed:
            cautions.append(
                f"{self.model_.trimmed:,} outcome(s) lay far from their fitted curve and were "
                "pulled in. If they are real, the curves leave out their extremes."
            )
        return cautions


def _checked_doses(T: Any) -> Array:
    doses = as_doses(T, "T")
    if not MIN_ROWS <= len(doses) <= MAX_ROWS:
        raise InputError(
            f"there are {len(doses):,} rows, and a dose response takes from {MIN_ROWS} to "
            f"{MAX_ROWS:,}. Give more rows, or a sample of them."
        )
    if (levels := len(np.unique(doses))) < 3:
        raise InputError(
            f"the dose takes {levels} value(s), and a curve needs at least 3. "
            "For two arms, estimate a binary treatment's effect."
        )
    return doses


def _checked_alpha(alpha: float) -> float:
    if not 0 < alpha < 1:
        raise InputError(f"alpha must lie between 0 and 1, such as 0.05, not {alpha}.")
    return alpha
