"""A reader for one direction that matters: a sparse index, bent differently in each arm.

Arm t has location `a_t + b_t (exp(c_t s) - 1) / c_t + (t - 1/2) d.x`, where `s = w.x`. The link is
a line at `c_t = 0`, so this holds additive, multiplicative and saturating responses alike.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import exprel

from unitmech.learners.fitted.effects.posterior import (
    FREE,
    Moments,
    Posterior,
    first_precision,
    revise,
    solve,
)
from unitmech.learners.fitted.effects.sample import LinearReader, Reader, Sample, dense_columns
from unitmech.rows import Array

_STEPS = 14
_WHOLE_STEPS = 2
"""The last steps see every row, and the earlier ones at most `_EARLY_ROWS`."""
_EARLY_ROWS = 3000
_LINK = slice(2, 5)
_MAX_BEND = 8.0


@dataclass(frozen=True)
class IndexReader(LinearReader):
    """`weights` is (a, a's gap, b's gap, c_0, c_1, w, d). `design` is the Jacobian there."""

    dense: Array
    weights: Array
    draws: Array
    reach: tuple[float, float] = (-np.inf, np.inf)
    """Past these values of the index, the link goes on as a line."""

    def location(self, evidence: Array, treatment: Array) -> Array:
        evidence, arm = evidence[:, self.dense], treatment - 0.5
        level, gap, stretch = self.weights[:3]
        tilt = evidence @ self.weights[5 + len(self.dense) :]
        return level + arm * (gap + tilt) + (1 + stretch * arm) * self._link(evidence, treatment)[0]

    def design(self, evidence: Array, treatment: Array) -> Array:
        evidence, arm = evidence[:, self.dense], treatment - 0.5
        value, by_index, by_bend = self._link(evidence, treatment)
        slope = 1 + self.weights[2] * arm
        bends = slope * by_bend * (1 - treatment), slope * by_bend * treatment
        directions = evidence * (slope * by_index)[:, None], evidence * arm[:, None]
        return np.column_stack([np.ones_like(arm), arm, arm * value, *bends, *directions])

    def arms(self, evidence: Array) -> Array:
        both = [self.location(evidence, np.full(len(evidence), arm)) for arm in (0.0, 1.0)]
        return np.dstack([np.column_stack(both), self.project(evidence, self.draws)])

    def index(self, dense_evidence: Array) -> Array:
        return dense_evidence @ self.weights[5 : 5 + len(self.dense)]

    def _link(self, dense_evidence: Array, treatment: Array) -> tuple[Array, Array, Array]:
        """Its value, and its derivatives in the index and in the bend."""
        index = self.index(dense_evidence)
        inside = index.clip(*self.reach)
        power = (self.weights[3:5][treatment.astype(int)] * inside).clip(-50, _MAX_BEND)
        growth, ratio = np.exp(power), exprel(power)
        flat = abs(power) < 1e-5
        by_bend = inside**2 * np.where(flat, 0.5, (growth - ratio) / np.where(flat, 1, power))
        return inside * ratio + growth * (index - inside), growth, by_bend


def fit_index(sample: Sample) -> list[Reader]:
    return [_fit(rows, rng) for rows, rng in sample.training_sets()]


def _fit(whole: Sample, rng: np.random.Generator) -> IndexReader:
    """Gauss-Newton steps to the posterior's mode, with the prior revised along the way."""
    dense = dense_columns(whole.evidence, whole.outcome)
    groups = np.repeat([FREE, 0, 1, 2], [2, 3, len(dense), len(dense)])
    reader = IndexReader(dense, np.zeros(len(groups)), np.empty(0))
    precision, noise = first_precision(groups), 0.25
    for step in range(_STEPS):
        rows = whole if step >= _STEPS - _WHOLE_STEPS else whole.take(slice(_EARLY_ROWS))
        residual = rows.outcome - reader.location(rows.evidence, rows.treatment)
        moments = _shifted(reader.moments(replace(rows, outcome=residual)), reader.weights)
        precision[_LINK] = 1
        fit = solve(moments, precision, noise)
        reader = _descend(reader, fit, rows, residual)
        if step >= 2:
            precision, noise = revise(moments, fit, groups, sparse=groups == 1)
    index = reader.index(whole.evidence[:, dense])
    margin = np.ptp(index) / 4
    reach = float(index.min() - margin), float(index.max() + margin)
    return replace(reader, draws=fit.columns(rng)[:, 1:], reach=reach)


def _shifted(moments: Moments, weights: Array) -> Moments:
    """From a regression for the step to one for the weights after it."""
    moved = moments.gram @ weights
    total = moments.total + weights @ (2 * moments.cross + moved)
    return Moments(moments.gram, moments.cross + moved, total, moments.rows)


def _descend(reader: IndexReader, fit: Posterior, rows: Sample, residual: Array) -> IndexReader:
    """The longest halved step toward the linearised mode that raises the posterior."""

    def energy(weights: Array, gaps: Array) -> float:
        return gaps @ gaps / fit.noise + fit.precision @ weights**2

    before = energy(reader.weights, residual)
    for halvings in range(8):
        moved = replace(reader, weights=reader.weights + (fit.mean - reader.weights) / 2**halvings)
        gaps = rows.outcome - moved.location(rows.evidence, rows.treatment)
        if energy(moved.weights, gaps) <= before:
            return moved
    return reader
