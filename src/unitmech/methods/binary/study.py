"""The rows of one fit, in the form that the regressions take."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from unitmech.methods.codes import Codes
from unitmech.methods.folds import training_rows
from unitmech.methods.inference import Sample
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array

_MAX_DENSE = 320
_MAX_DEVIATIONS = 12


@dataclass(frozen=True)
class Study:
    """`columns` is the evidence as a `Standardiser` gives it. `outcome` is standardised too.

    `treatment` numbers the arms from 0, the control. Models train on the `used` rows, and answer
    for all. If there are `extenders`, each adds a last column for one fold's models.
    """

    columns: Array
    treatment: Array
    outcome: Array
    fold: Array
    seed: int
    used: Array
    sample: Sample
    extenders: Sequence[Callable[[Array], Array]] = ()

    @classmethod
    def of(cls, columns: Array, treatment: Array, outcome: Array, fold: Array, seed: int) -> Self:
        """Of independent rows that are all used."""
        rows = len(fold)
        return cls(columns, treatment, outcome, fold, seed, np.ones(rows, bool), Sample.of(rows))

    @property
    def arms(self) -> int:
        return int(self.treatment.max()) + 1

    def take(self, rows: Array | slice) -> Self:
        columns = self.columns[:, rows] if isinstance(rows, slice) else self.columns.take(rows, 1)
        parts = {
            name: getattr(self, name)[rows] for name in ("treatment", "outcome", "fold", "used")
        }
        return replace(self, columns=columns, sample=self.sample.take(rows), **parts)

    def against_control(self, arm: int) -> Self:
        """A binary treatment, in which the rows of the other arms are not used."""
        used = self.used & np.isin(self.treatment, (0, arm))
        return replace(self, treatment=1.0 * (self.treatment == arm), used=used)

    def for_fold(self, fold: int) -> Self:
        """With the columns that this fold's models take."""
        return replace(self, columns=self.extenders[fold](self.columns)) if self.extenders else self

    def training_sets(self) -> Iterator[tuple[Self, np.random.Generator]]:
        """For each fold, the used rows outside it in random order, and a random stream."""
        for fold, (rows, rng) in enumerate(training_rows(self.fold, self.seed)):
            yield self.take(rows[self.used[rows]]).for_fold(fold), rng


@dataclass(frozen=True)
class Standardiser:
    """Takes evidence to (columns, rows), clipped so that one wild cell cannot overflow a model."""

    scaling: Scaling
    codes: Codes

    @classmethod
    def fit(cls, evidence: Array, targets: list[Array]) -> Self:
        codes = Codes.find(evidence, targets)
        return cls(Scaling.by_moments(codes(evidence)), codes)

    def __call__(self, evidence: Array) -> Array:
        return np.ascontiguousarray(self.scaling.clipped(_MAX_DEVIATIONS)(self.codes(evidence)).T)


def dense_columns(columns: Array, target: Array, most: int = _MAX_DENSE) -> Array:
    """The columns that get a weight of their own: of a wide table, the most correlated."""
    strength = abs(columns @ (target - target.mean()))
    return np.sort(np.argsort(-strength)[:most])


def pick(columns: Array, dense: Array) -> Array:
    """The dense columns, without a copy if they are all of them."""
    return columns if len(dense) == len(columns) else columns[dense]


def factual(arms: Array, treatment: Array) -> Array:
    """From (..., rows, arms), the arm that each row got."""
    return arms[..., np.arange(len(treatment)), treatment.astype(int)]
