"""Regression for smooth structure: random features, drawn along the directions that matter.

A first fit draws its directions by each column's correlations. Each later one draws them from the
average outer product of the last fit's gradients, so they gather where the outcome changes.
"""

from dataclasses import dataclass, replace

import numpy as np

from unitmech.methods.binary.outcome import BOTH_ARMS, DRAWS, FeatureBlocks, OutcomeModel
from unitmech.methods.binary.study import Study, dense_columns, pick
from unitmech.methods.gaussian import FREE, WeightPosterior, regress
from unitmech.rows import Array

_FEATURES = 48
_PASSES = 3
_EARLY_ROWS = 2000
_GROUPS = np.repeat([FREE, 0, FREE, 1], [1, _FEATURES] * 2)
_SPREAD = 1.5
"""Of each direction over the rows, in widths of the hinge's bend."""


@dataclass(frozen=True)
class RandomFeatureRegression(OutcomeModel):
    """The level and the effect are each linear in smooth hinges of `directions @ x + knots`."""

    dense: Array
    directions: Array
    knots: Array
    weights: Array

    def design(self, columns: Array, treatments: Array) -> FeatureBlocks:
        along = self.along(columns)
        return FeatureBlocks.of_features(np.sqrt(1 + along**2) + along / 2, treatments)

    def predict(self, columns: Array, mix: Array, draws: bool = True) -> Array:
        weights = self.weights if draws else self.weights[:, :1]
        return self.design(columns, BOTH_ARMS).project(weights, mix)

    def along(self, columns: Array) -> Array:
        return self.directions @ pick(columns, self.dense) + self.knots[:, None]


def fit_random_features(study: Study) -> list[OutcomeModel]:
    return [_fit(rows, rng) for rows, rng in study.training_sets()]


def _fit(whole: Study, rng: np.random.Generator) -> RandomFeatureRegression:
    dense, early = dense_columns(whole.columns, whole.outcome), whole.take(slice(_EARLY_ROWS))
    columns = pick(early.columns, dense)
    # A rare category may be absent here, and would then move only the held-out rows that have it.
    root = np.diag(_relevance(columns, early) * (np.ptp(columns, axis=1) > 0))
    for remaining in reversed(range(_PASSES)):
        directions = rng.normal(size=(_FEATURES, len(dense))) @ root
        directions *= _SPREAD / (np.std(directions @ columns, axis=1, keepdims=True) + 1e-9)
        knots = _SPREAD * rng.uniform(-1.5, 1.5, _FEATURES)
        model = RandomFeatureRegression(dense, directions, knots, np.empty(0))
        fit = regress(model.moments(early if remaining else whole), _GROUPS)
        if remaining:
            root = _gradient_root(model, fit, early)
    return replace(model, weights=np.column_stack([fit.mean, fit.errors(DRAWS, rng)]))


def _relevance(columns: Array, rows: Study) -> Array:
    """How strongly each column, or its size, goes with the level or the effect."""
    centred = rows.outcome - rows.outcome.mean()
    targets = np.column_stack([centred, 2 * centred * (rows.treatment - rows.treatment.mean())])
    sizes = abs(columns) - abs(columns).mean(1, keepdims=True)
    return np.sqrt(np.sum((columns @ targets) ** 2 + (sizes @ targets) ** 2, 1) ** 0.5)


def _gradient_root(model: RandomFeatureRegression, fit: WeightPosterior, rows: Study) -> Array:
    """A root of the mean outer product of the level's and the effect's gradients."""
    along = model.along(rows.columns)
    slopes = along / np.sqrt(1 + along**2) + 1 / 2
    weights = fit.mean.reshape(2, -1)[:, 1:]
    product = model.directions.T @ (slopes @ slopes.T * (weights.T @ weights)) @ model.directions
    values, vectors = np.linalg.eigh(product)
    return (vectors * np.sqrt(values.clip(0))).T
