"""A reader for sparse structure: a few searched terms, beside shrunken linear ones."""

from dataclasses import dataclass, replace

import numpy as np

from unitmech.learners.fitted.effects.factors import Products, by_column
from unitmech.learners.fitted.effects.posterior import FREE, regress
from unitmech.learners.fitted.effects.sample import LinearReader, Reader, Sample, dense_columns
from unitmech.learners.fitted.effects.search import Dictionary
from unitmech.rows import Array

_ROUNDS = 16


@dataclass(frozen=True)
class TermReader(LinearReader):
    """`shared` holds the `chosen` terms without their arms.

    Those and the `dense` columns may each move the level and the effect a little, so that what the
    search left out still shows as uncertainty.
    """

    chosen: Products
    shared: Products
    dense: Array
    weights: Array

    def design(self, evidence: Array, treatment: Array) -> Array:
        values, arm = by_column(evidence, treatment), (treatment[:, None] - 0.5).astype(np.float32)
        shared, dense = self.shared(values), values[self.dense].T
        blocks = np.ones_like(arm), arm, self.chosen(values), shared, arm * shared
        return np.hstack([*blocks, dense, arm * dense])

    def arms(self, evidence: Array) -> Array:
        return self.project(evidence, self.weights)


def fit_terms(sample: Sample) -> list[Reader]:
    dictionary = Dictionary(by_column(sample.evidence, sample.treatment), armed=True)
    return [_fit(dictionary, rows, rng) for rows, rng in sample.training_sets()]


def _fit(dictionary: Dictionary, rows: Sample, rng: np.random.Generator) -> TermReader:
    values = by_column(rows.evidence, rows.treatment)
    terms = [
        term for term in dictionary.search(values, rows.outcome, _ROUNDS) if dictionary.shared(term)
    ]
    shared = list(dict.fromkeys(map(dictionary.shared, terms)))
    dense = dense_columns(rows.evidence, rows.outcome)
    products = [Products.of(dictionary.factors, part, values) for part in (terms, shared)]
    reader = TermReader(products[0], products[1], dense, np.empty(0))
    sizes = 2, len(terms), len(shared), len(shared), len(dense), len(dense)
    groups = np.repeat([FREE, 0, 1, 2, 3, 4], sizes)
    fit = regress(reader.moments(rows), groups, sparse=groups == 0)
    return replace(reader, weights=fit.columns(rng))
