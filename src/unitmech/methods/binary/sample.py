"""The rows of one fit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from unitmech.methods.scaling import Scaling
from unitmech.rows import Array
from unitmech.training.cores import across_cores

_CHUNK = 4096
_MAX_DENSE = 128
_MAX_DEVIATIONS = 12


@dataclass(frozen=True)
class Sample:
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
        for held_out in range(self.fold.max() + 1):
            rng = np.random.default_rng([self.seed, 4, held_out])
            yield self.take(rng.permutation(np.flatnonzero(self.fold != held_out))), rng


def standardise(evidence: Array, scaling: Scaling) -> Array:
    """(columns, rows), clipped so that one wild cell cannot overflow a reader."""
    return np.clip(scaling(evidence).T, -_MAX_DEVIATIONS, _MAX_DEVIATIONS, order="C")


def chunks(rows: int, size: int = _CHUNK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, rows, size)]


def gather(read: Callable[..., Sequence[Array]], *tables: Array, size: int = _CHUNK) -> list[Array]:
    """Each of `read`'s results, joined over chunks of the tables' rows."""
    spans = chunks(len(tables[0]), size)
    parts = across_cores([partial(read, *(table[rows] for table in tables)) for rows in spans])
    return [*map(np.concatenate, zip(*parts, strict=True))]


def dense_columns(columns: Array, target: Array) -> Array:
    """The columns that get a weight of their own: of a wide table, the most correlated."""
    strength = abs(columns @ (target - target.mean()))
    return np.sort(np.argsort(-strength)[:_MAX_DENSE])


def pick(columns: Array, dense: Array) -> Array:
    """The dense columns, without a copy if they are all of them."""
    return columns if len(dense) == len(columns) else columns[dense]
