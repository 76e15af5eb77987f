"""Single-index regression: one sparse direction matters, with a link of its own in each arm.

Arm t has location `a_t + b_t (exp(c_t s) - 1) / c_t + (t - 1/2) d.x`, where `s = w.x`. The link is
a line at `c_t = 0`, so this holds additive, multiplicative and saturating responses alike.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import exprel

from unitmech.methods.binary.outcome import BOTH_ARMS, DRAWS, FeatureBlocks, OutcomeModel
from unitmech.methods.binary.study import Study, dense_columns, pick
from unitmech.methods.gaussian import (
    FIRST_NOISE,
    FREE,
    Moments,
    WeightPosterior,
    descend,
    first_precision,
    revise,
    solve,
)
from unitmech.rows import Array

_STEPS = 14
_WHOLE_STEPS = 2
"""The last steps see every row, and the earlier ones at most `_EARLY_ROWS`."""
_EARLY_ROWS = 1500
_FIXED_PRIOR_STEPS = 2
_SCALARS = 5
_LINK = slice(2, _SCALARS)
_MAX_BEND = 8.0
_MAX_DENSE = 64


@dataclass(frozen=True)
class SingleIndexRegression(OutcomeModel):
    """`weights` is (a, a's gap, b's gap, c_0, c_1, w, d). `design` is the Jacobian there."""

    dense: Array
    weights: Array
    draws: Array
    reach: tuple[float, float] = (-np.inf, np.inf)
    """Past these values of the index, the link goes on as a line."""
    limits: tuple[float, float] = (-np.inf, np.inf)
    """Of a prediction. The link can explode in the arm that a few extreme rows did not get."""

    def location(self, columns: Array, treatments: Array) -> Array:
        (index, tilt), arm = self.directions(columns), treatments - 0.5
        level, gap, stretch = self.weights[:3]
        link = self._link(index, treatments).value
        return level + arm * (gap + tilt) + (1 + stretch * arm) * link

    def design(self, columns: Array, treatments: Array) -> FeatureBlocks:
        link, arm = self._link(self.directions(columns)[0], treatments), treatments - 0.5
        slope, dense = 1 + self.weights[2] * arm, pick(columns, self.dense)
        bend, own = slope * link.by_bend, np.ones((_SCALARS, *link.power.shape))
        own[1], own[_LINK] = arm, (arm * link.value, bend * (1 - treatments), bend * treatments)
        return FeatureBlocks(own, [(dense, slope * link.by_index), (dense, arm)])

    def predict(self, columns: Array, mix: Array, draws: bool = True) -> Array:
        location = mix @ self.location(columns, BOTH_ARMS).clip(*self.limits)
        if not draws:
            return location[None]
        errors, most = self.design(columns, BOTH_ARMS).project(self.draws, mix), np.ptp(self.limits)
        return np.vstack([location, errors.clip(-most, most)])

    def directions(self, columns: Array) -> Array:
        """Each row's `w.x` and `d.x`."""
        return self.weights[_SCALARS:].reshape(2, -1) @ pick(columns, self.dense)

    def _link(self, index: Array, treatments: Array) -> "_Link":
        inside = index.clip(*self.reach)
        power = (self.weights[3:5][treatments.astype(int)] * inside).clip(-50, _MAX_BEND)
        return _Link(inside, index - inside, power, exprel(power), np.exp(power))


class _Link(NamedTuple):
    """The link and its derivatives. The index is `inside + beyond`, split at the reach."""

    inside: Array
    beyond: Array
    power: Array
    ratio: Array
    by_index: Array

    @property
    def value(self) -> Array:
        return self.inside * self.ratio + self.by_index * self.beyond

    @property
    def by_bend(self) -> Array:
        flat = abs(self.power) < 1e-5
        change = (self.by_index - self.ratio) / np.where(flat, 1, self.power)
        return self.inside**2 * np.where(flat, 0.5, change)


def fit_single_index(study: Study) -> list[OutcomeModel]:
    return [_fit(rows, rng) for rows, rng in study.training_sets()]


def _fit(whole: Study, rng: np.random.Generator) -> SingleIndexRegression:
    """Gauss-Newton steps to the posterior's mode, with the prior revised along the way."""
    # A rare category may be absent here. As a small constant it would serve the index for an
    # intercept, under a huge weight that explodes in the held-out rows which have it.
    varies = np.ptp(whole.columns, axis=1, keepdims=True) > 0
    whole = replace(whole, columns=whole.columns * varies)
    dense = dense_columns(whole.columns, whole.outcome, _MAX_DENSE)
    groups = np.repeat([FREE, 0, 1, 2], [2, 3, len(dense), len(dense)])
    model = SingleIndexRegression(dense, np.zeros(len(groups)), np.empty(0))
    precision, noise = first_precision(groups), FIRST_NOISE
    for step in range(_STEPS):
        rows = whole if step >= _STEPS - _WHOLE_STEPS else whole.take(slice(_EARLY_ROWS))
        residual = _residual(model, rows)
        moments = _shifted(model.moments(replace(rows, outcome=residual)), model.weights)
        precision[_LINK] = 1
        fit = solve(moments, precision, noise)
        model = _step(model, fit, rows, residual)
        if step >= _FIXED_PRIOR_STEPS:
            precision, noise = revise(moments, fit, groups, sparse=groups == 1)
    reach, limits = (
        _beyond(model.directions(whole.columns)[0], 1 / 4),
        _beyond(whole.outcome, 1 / 2),
    )
    return replace(model, draws=fit.errors(DRAWS, rng), reach=reach, limits=limits)


def _beyond(values: Array, share: float) -> tuple[float, float]:
    margin = share * np.ptp(values)
    return float(values.min() - margin), float(values.max() + margin)


def _residual(model: SingleIndexRegression, rows: Study) -> Array:
    return rows.outcome - model.location(rows.columns, rows.treatment)


def _shifted(moments: Moments, weights: Array) -> Moments:
    """From a regression for the step to one for the weights after it."""
    moved = moments.gram @ weights
    total = moments.total + weights @ (2 * moments.cross + moved)
    return Moments(moments.gram, moments.cross + moved, total, moments.rows)


def _step(
    model: SingleIndexRegression, fit: WeightPosterior, rows: Study, residual: Array
) -> SingleIndexRegression:
    def deviance(weights: Array) -> float:
        moved = _residual(replace(model, weights=weights), rows)
        return moved @ moved / fit.noise

    weights = descend(model.weights, residual @ residual / fit.noise, fit, deviance)[0]
    return replace(model, weights=weights)
