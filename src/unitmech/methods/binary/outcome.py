"""Regressions of the outcome on evidence and arm: what all offer, and the stepwise one.

Rows lie along every array's last axis.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from unitmech.methods.binary.stepwise import Dictionary, Products
from unitmech.methods.binary.study import Study, dense_columns, pick
from unitmech.methods.gaussian import FREE, Moments, regress
from unitmech.methods.parallel import chunks
from unitmech.rows import Array

DRAWS = 16
"""How many draws of its posterior error a fitted model keeps."""
BOTH_ARMS = np.array([[0.0], [1.0]])
EFFECT = np.array([-1.0, 1.0])
"""The mix of the two arms that is their difference."""

_ROUNDS = 16


class FeatureBlocks(NamedTuple):
    """Features of rows under some treatments, held in factors so that arms can share them.

    The first are `own`, (features, treatments, rows). Each pair in `scaled` adds a block of
    (features, rows) times a scale of (treatments, rows or 1).
    """

    own: Array
    scaled: Sequence[tuple[Array, Array]]

    @classmethod
    def of_features(cls, features: Array, treatments: Array) -> Self:
        """A constant and `features`, (features, rows), for the level and again for the effect."""
        arm, block = treatments - 0.5, np.vstack([np.ones(features.shape[1]), features])
        nothing = np.empty((0, len(arm), features.shape[1]))
        return cls(nothing, [(block, np.ones_like(arm)), (block, arm)])

    def matrix(self) -> Array:
        """(features, rows), under the first treatment."""
        blocks = [self.own[:, 0], *(features * scale[0] for features, scale in self.scaled)]
        return np.concatenate(blocks, dtype=float)

    def project(self, weights: Array, mix: Array) -> Array:
        """From weights of (features, outputs) to (outputs, rows), mixed over the treatments."""
        start = len(self.own)
        total = weights[:start].T @ np.einsum("t,ftr->fr", mix, self.own)
        for features, scale in self.scaled:
            if (mixed := mix @ scale).any():
                total += weights[start : start + len(features)].T @ features * mixed
            start += len(features)
        return total


class OutcomeModel(ABC):
    """Takes evidence to both arms' locations. Its last layer is a Bayesian linear regression."""

    @abstractmethod
    def design(self, columns: Array, treatments: Array) -> FeatureBlocks:
        """`treatments` is `BOTH_ARMS`, or one arm a row as (1, rows)."""

    @abstractmethod
    def predict(self, columns: Array, mix: Array, draws: bool = True) -> Array:
        """(1 + draws, rows): `mix` of the two arms' locations, then draws of its error."""

    @classmethod
    def predict_folds(
        cls, models: Sequence[Self], columns: Array, mix: Array, draws: bool
    ) -> list[Array]:
        return [model.predict(columns, mix, draws) for model in models]

    def moments(self, study: Study) -> Moments:
        first, *rest = (
            Moments.of(self.design(part.columns, part.treatment[None]).matrix().T, part.outcome)
            for part in map(study.take, chunks(len(study.outcome)))
        )
        return sum(rest, first)


@dataclass(frozen=True)
class ExtendedRegression(OutcomeModel):
    """A model that was fitted with the further column that `extender` adds."""

    model: OutcomeModel
    extender: Callable[[Array], Array]

    def design(self, columns: Array, treatments: Array) -> FeatureBlocks:
        return self.model.design(self.extender(columns), treatments)

    def predict(self, columns: Array, mix: Array, draws: bool = True) -> Array:
        return self.model.predict(self.extender(columns), mix, draws)


@dataclass(frozen=True)
class StepwiseRegression(OutcomeModel):
    """For sparse structure: a few `chosen` products, beside shrunken linear terms.

    `shared` holds those products without their arms. They and the `dense` columns may each move the
    level and the effect a little, so that what the search left out still shows as uncertainty.
    """

    chosen: Products
    shared: Products
    dense: Array
    weights: Array

    def design(self, columns: Array, treatments: Array) -> FeatureBlocks:
        values, arm = _with_treatments(columns, treatments), treatments - 0.5
        chosen = self.chosen(values)
        own = np.concatenate([np.ones_like(values[-1:]), values[-1:] - 0.5, chosen])
        blocks = self.shared(values[:, 0]), pick(values[:-1, 0], self.dense)
        return FeatureBlocks(own, [*product(blocks, (np.ones_like(arm), arm))])

    def predict(self, columns: Array, mix: Array, draws: bool = True) -> Array:
        weights = self.weights if draws else self.weights[:, :1]
        return self.design(columns, BOTH_ARMS).project(weights, mix)


def fit_stepwise(study: Study) -> list[OutcomeModel]:
    values = _with_treatments(study.for_fold(0).columns, study.treatment[None])[:, 0]
    level_only = len(study.columns) if study.extenders else None
    dictionary = Dictionary(values, armed=True, level_only=level_only)
    return [_fit_fold(dictionary, rows, rng) for rows, rng in study.training_sets()]


def _fit_fold(dictionary: Dictionary, rows: Study, rng: np.random.Generator) -> StepwiseRegression:
    values = _with_treatments(rows.columns, rows.treatment[None])[:, 0]
    terms = [
        term for term in dictionary.search(values, rows.outcome, _ROUNDS) if dictionary.shared(term)
    ]
    shared = list(dict.fromkeys(map(dictionary.shared, terms)))
    dense = dense_columns(rows.columns, rows.outcome)
    products = [Products.of(dictionary.factors, part, values) for part in (terms, shared)]
    model = StepwiseRegression(products[0], products[1], dense, np.empty(0))
    sizes = 2, len(terms), len(shared), len(shared), len(dense), len(dense)
    groups = np.repeat([FREE, 0, 1, 2, 3, 4], sizes)
    fit = regress(model.moments(rows), groups, sparse=groups == 0)
    return replace(model, weights=np.column_stack([fit.mean, fit.errors(DRAWS, rng)]))


def _with_treatments(columns: Array, treatments: Array) -> Array:
    """Values for `Factors`, (columns + 1, treatments, rows). The treatment is the last column."""
    values = np.empty((len(columns) + 1, len(treatments), columns.shape[1]), np.float32)
    values[:-1], values[-1] = columns[:, None], treatments
    return values
