"""The rows of one fit, in the form that the regressions take."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from unitmech.methods.folds import training_rows
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array

_MAX_DENSE = 128
_MAX_DEVIATIONS = 12


@dataclass(frozen=True)
class Study:
    """`columns` is the evidence as `standardise` gives it. `outcome` is standardised too."""

    columns: Array
    treatment: Array
    outcome: Array
    fold: Array
    seed: int

    def take(self, rows: Array | slice) -> Self:
        parts = self.treatment[rows], self.outcome[rows], self.fold[rows]
        columns = self.columns[:, rows] if isinstance(rows, slice) else self.columns.take(rows, 1)
        return type(self)(columns, *parts, self.seed)

    def training_sets(self) -> Iterator[tuple[Self, np.random.Generator]]:
        """For each fold, the rows outside it in random order, and a random stream."""
        return ((self.take(rows), rng) for rows, rng in training_rows(self.fold, self.seed))


def standardise(evidence: Array, scaling: Scaling) -> Array:
    """(columns, rows), clipped so that one wild cell cannot overflow a model."""
    return np.ascontiguousarray(scaling.clipped(_MAX_DEVIATIONS)(evidence).T)


def dense_columns(columns: Array, target: Array) -> Array:
    """The columns that get a weight of their own: of a wide table, the most correlated."""
    strength = abs(columns @ (target - target.mean()))
    return np.sort(np.argsort(-strength)[:_MAX_DENSE])


def pick(columns: Array, dense: Array) -> Array:
    """The dense columns, without a copy if they are all of them."""
    return columns if len(dense) == len(columns) else columns[dense]


def factual(arms: Array, treatment: Array) -> Array:
    """From (..., rows, 2), the arm that each row got."""
    return np.where(treatment, arms[..., 1], arms[..., 0])
