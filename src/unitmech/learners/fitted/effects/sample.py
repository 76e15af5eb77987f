"""The rows of one fit, and what reads them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from unitmech.learners.fitted.effects.posterior import Moments
from unitmech.rows import Array

_CHUNK = 4096
_MAX_DENSE = 128


@dataclass(frozen=True)
class Sample:
    """`evidence` and `outcome` are standardised, and `treatment` is 0 or 1."""

    evidence: Array
    treatment: Array
    outcome: Array
    fold: Array
    seed: int

    def take(self, rows: Array | slice) -> Self:
        parts = self.evidence, self.treatment, self.outcome, self.fold
        evidence, treatment, outcome, fold = (part[rows] for part in parts)
        return type(self)(evidence, treatment, outcome, fold, self.seed)

    def training_sets(self) -> Iterator[tuple[Self, np.random.Generator]]:
        """For each fold, the rows outside it in random order, and a random stream."""
        for held_out in range(self.fold.max() + 1):
            rng = np.random.default_rng([self.seed, 4, held_out])
            yield self.take(rng.permutation(np.flatnonzero(self.fold != held_out))), rng


class Reader(ABC):
    """One fitted way from evidence to the locations of both arms."""

    @abstractmethod
    def arms(self, evidence: Array) -> Array:
        """(rows, 2, 1 + draws): each arm's location, then posterior draws of its error."""


class LinearReader(Reader, ABC):
    """Its last layer is linear in features of the evidence and the arm."""

    @abstractmethod
    def design(self, evidence: Array, treatment: Array) -> Array: ...

    def moments(self, sample: Sample) -> Moments:
        first, *rest = (
            Moments.of(self.design(part.evidence, part.treatment), part.outcome)
            for part in map(sample.take, chunks(len(sample.outcome)))
        )
        return sum(rest, first)

    def project(self, evidence: Array, weights: Array) -> Array:
        arms = (np.full(len(evidence), arm) for arm in (0.0, 1.0))
        return np.stack([self.design(evidence, arm) @ weights for arm in arms], axis=1)


def chunks(rows: int, size: int = _CHUNK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, rows, size)]


def dense_columns(evidence: Array, target: Array) -> Array:
    """The columns that get a weight of their own: of a wide table, the most correlated."""
    strength = abs((target - target.mean()) @ evidence)
    return np.sort(np.argsort(-strength)[:_MAX_DENSE])
