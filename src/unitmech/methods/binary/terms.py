"""A reader for sparse structure: a few searched terms, beside shrunken linear ones."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from unitmech.methods.binary.factors import Products
from unitmech.methods.binary.posterior import FREE, regress
from unitmech.methods.binary.reader import BOTH_ARMS, Design, Reader
from unitmech.methods.binary.sample import Sample, dense_columns, pick
from unitmech.methods.binary.search import Dictionary
from unitmech.rows import Array

_ROUNDS = 16


@dataclass(frozen=True)
class TermReader(Reader):
    """`shared` holds the `chosen` terms without their arms.

    Those and the `dense` columns may each move the level and the effect a little, so that what the
    search left out still shows as uncertainty.
    """

    chosen: Products
    shared: Products
    dense: Array
    weights: Array

    def design(self, columns: Array, treatments: Array) -> Design:
        values, arm = _with_treatments(columns, treatments), treatments - 0.5
        chosen = self.chosen(values)
        own = np.concatenate([np.ones_like(values[-1:]), values[-1:] - 0.5, chosen])
        blocks = self.shared(values[:, 0]), pick(values[:-1, 0], self.dense)
        return Design(own, [*product(blocks, (np.ones_like(arm), arm))])

    def read(self, columns: Array, mix: Array, draws: bool = True) -> Array:
        weights = self.weights if draws else self.weights[:, :1]
        return self.design(columns, BOTH_ARMS).project(weights, mix)


def fit_terms(sample: Sample) -> list[Reader]:
    dictionary = Dictionary(
        _with_treatments(sample.columns, sample.treatment[None])[:, 0], armed=True
    )
    return [_fit(dictionary, rows, rng) for rows, rng in sample.training_sets()]


def _fit(dictionary: Dictionary, rows: Sample, rng: np.random.Generator) -> TermReader:
    values = _with_treatments(rows.columns, rows.treatment[None])[:, 0]
    terms = [
        term for term in dictionary.search(values, rows.outcome, _ROUNDS) if dictionary.shared(term)
    ]
    shared = list(dict.fromkeys(map(dictionary.shared, terms)))
    dense = dense_columns(rows.columns, rows.outcome)
    products = [Products.of(dictionary.factors, part, values) for part in (terms, shared)]
    reader = TermReader(products[0], products[1], dense, np.empty(0))
    sizes = 2, len(terms), len(shared), len(shared), len(dense), len(dense)
    groups = np.repeat([FREE, 0, 1, 2, 3, 4], sizes)
    fit = regress(reader.moments(rows), groups, sparse=groups == 0)
    return replace(reader, weights=fit.columns(rng))


def _with_treatments(columns: Array, treatments: Array) -> Array:
    """Values for `Factors`, (columns + 1, treatments, rows). The treatment is the last column."""
    values = np.empty((len(columns) + 1, len(treatments), columns.shape[1]), np.float32)
    values[:-1], values[-1] = columns[:, None], treatments
    return values
