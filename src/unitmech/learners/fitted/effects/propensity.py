"""The probability of treatment: logistic regression on searched terms and shrunken columns."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from unitmech.learners.fitted.effects.factors import Products, by_column
from unitmech.learners.fitted.effects.posterior import FREE, Moments, first_precision, revise, solve
from unitmech.learners.fitted.effects.sample import Sample, dense_columns
from unitmech.learners.fitted.effects.search import Dictionary
from unitmech.rows import Array

_ROUNDS = 3
_STEPS = 8
_MAX_ROWS = 40_000


@dataclass(frozen=True)
class Propensity:
    terms: Products
    dense: Array
    weights: Array

    def design(self, evidence: Array) -> Array:
        values = by_column(evidence)
        return np.column_stack([np.ones(len(evidence)), self.terms(values), values[self.dense].T])

    def __call__(self, evidence: Array) -> Array:
        return expit(self.design(evidence) @ self.weights)


def fit_propensities(sample: Sample) -> list[Propensity]:
    """One model for each fold, from the rows outside it."""
    dictionary = Dictionary(by_column(sample.evidence), armed=False)
    return [_fit(dictionary, rows.take(slice(_MAX_ROWS))) for rows, _ in sample.training_sets()]


def _fit(dictionary: Dictionary, rows: Sample) -> Propensity:
    values, treatment = by_column(rows.evidence), rows.treatment
    terms = Products.of(dictionary.factors, dictionary.search(values, treatment, _ROUNDS), values)
    model = Propensity(terms, dense_columns(rows.evidence, treatment), np.empty(0))
    groups = np.repeat([FREE, 0, 1], [1, len(terms.terms), len(model.dense)])
    design, precision = model.design(rows.evidence), first_precision(groups) / 4
    odds = np.full(len(treatment), logit(treatment.mean()))
    for _ in range(_STEPS):
        chance = expit(odds)
        root = np.sqrt(chance * (1 - chance) + 1e-6)
        moments = Moments.of(design * root[:, None], odds * root + (treatment - chance) / root)
        fit = solve(moments, precision, 1.0)
        odds, precision = design @ fit.mean, revise(moments, fit, groups, groups == 0)[0]
    return replace(model, weights=fit.mean)
