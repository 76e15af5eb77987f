"""What takes evidence to the locations of both arms. Rows lie along every array's last axis."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from unitmech.methods.binary.posterior import Moments
from unitmech.methods.binary.sample import Sample, chunks
from unitmech.rows import Array

BOTH_ARMS = np.array([[0.0], [1.0]])
EFFECT = np.array([-1.0, 1.0])
"""The mix of the two arms that is their difference."""


class Design(NamedTuple):
    """Features of rows under some treatments, held in factors so that arms can share them.

    The first are `own`, (features, treatments, rows). Each pair in `scaled` adds a block of
    (features, rows) times a scale of (treatments, rows or 1).
    """

    own: Array
    scaled: Sequence[tuple[Array, Array]]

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


class Reader(ABC):
    """Its last layer is linear in features of the evidence and the arm."""

    @abstractmethod
    def design(self, columns: Array, treatments: Array) -> Design:
        """`treatments` is `BOTH_ARMS`, or one arm a row as (1, rows)."""

    @abstractmethod
    def read(self, columns: Array, mix: Array, draws: bool = True) -> Array:
        """(1 + draws, rows): `mix` of the two arms' locations, then draws of its error."""

    @classmethod
    def read_folds(
        cls, readers: Sequence[Self], columns: Array, mix: Array, draws: bool
    ) -> list[Array]:
        return [reader.read(columns, mix, draws) for reader in readers]

    def moments(self, sample: Sample) -> Moments:
        first, *rest = (
            Moments.of(self.design(part.columns, part.treatment[None]).matrix().T, part.outcome)
            for part in map(sample.take, chunks(len(sample.outcome)))
        )
        return sum(rest, first)
