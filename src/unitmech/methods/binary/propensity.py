"""The probability of treatment: logistic regression on searched terms and shrunken columns."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_expit, logit

from unitmech.methods.binary.factors import Products
from unitmech.methods.binary.posterior import (
    FREE,
    Moments,
    descend,
    first_precision,
    revise,
    solve,
)
from unitmech.methods.binary.sample import Sample, dense_columns, pick
from unitmech.methods.binary.search import Dictionary
from unitmech.rows import Array

_ROUNDS = 3
_STEPS = 8
_MAX_ROWS = 40_000
_MAX_ODDS = 12
_BLENDS = np.array([np.linspace(1, 0, 11), np.linspace(0, 1, 11)])


@dataclass(frozen=True)
class Propensity:
    terms: Products
    dense: Array
    weights: Array

    def design(self, values: Array) -> Array:
        """(features, rows), from standardised columns in float32."""
        blocks = np.ones(values.shape[1]), self.terms(values), pick(values, self.dense)
        return np.vstack(blocks)

    def odds(self, values: Array) -> Array:
        """Their logarithm."""
        return self.weights.T @ self.design(values)


def fit_propensities(sample: Sample) -> tuple[list[Propensity], Array]:
    """One model for each fold, from the rows outside it, and each row's out-of-fold probability.

    Fits without and with the searched terms are blended as the held-out rows ask, or chance
    patterns in a small arm would pass for a lack of overlap.
    """
    sample = replace(sample, columns=sample.columns.astype(np.float32))
    dictionary = Dictionary(sample.columns, armed=False)
    pairs = [_pair(dictionary, rows.take(slice(_MAX_ROWS))) for rows, _ in sample.training_sets()]
    odds = np.empty((len(sample.fold), _BLENDS.shape[1]))
    for fold, pair in enumerate(pairs):
        own = np.flatnonzero(sample.fold == fold)
        odds[own] = pair.odds(sample.take(own).columns).T @ _BLENDS
    odds = odds.clip(-_MAX_ODDS, _MAX_ODDS)
    best = log_expit(odds.T * (2 * sample.treatment - 1)).sum(1).argmax()
    models = [replace(pair, weights=pair.weights @ _BLENDS[:, best]) for pair in pairs]
    return models, expit(odds[:, best])


def _pair(dictionary: Dictionary, rows: Sample) -> Propensity:
    """Its weights have two columns: without the searched terms, and with them."""
    values, treatment = rows.columns, rows.treatment
    terms = Products.of(dictionary.factors, dictionary.search(values, treatment, _ROUNDS), values)
    model = Propensity(terms, dense_columns(values, treatment), np.empty(0))
    groups = np.repeat([FREE, 0, 1], [1, len(terms.terms), len(model.dense)])
    design, plain, weights = model.design(values), groups != 0, np.zeros((len(groups), 2))
    weights[plain, 0] = _logistic(design[plain], treatment, groups[plain])
    weights[:, 1] = _logistic(design, treatment, groups) if terms.terms else weights[:, 0]
    return replace(model, weights=weights)


def _logistic(design: Array, treatment: Array, groups: Array) -> Array:
    """Newton's method, with the prior revised at each step."""

    def deviance(weights: Array) -> float:
        return -2 * log_expit(weights @ design * (2 * treatment - 1)).sum()

    weights = np.where(groups == FREE, logit(treatment.mean()), 0)
    precision, misfit = first_precision(groups) / 4, deviance(weights)
    for _ in range(_STEPS):
        chance = expit(odds := weights @ design)
        root = np.sqrt(chance * (1 - chance) + 1e-6)
        moments = Moments.of((design * root).T, odds * root + (treatment - chance) / root)
        fit = solve(moments, precision, 1.0)
        weights, misfit = descend(weights, misfit, fit, deviance)
        precision = revise(moments, replace(fit, mean=weights), groups, groups == 0)[0]
    return weights
