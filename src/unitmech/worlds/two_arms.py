"""The bases of worlds with a binary treatment."""

from abc import ABC
from typing import ClassVar

import numpy as np

from unitmech.laws import Law
from unitmech.rows import Array, PublicRows, Rows
from unitmech.worlds.base import Draw, Folders, SealedTruth, Source, World
from unitmech.worlds.sources import catalogued


class TwoArmWorld(World, ABC):
    kind = "treatment"

    @property
    def has_oracle(self) -> bool:
        return True


class TwoArmDataset(TwoArmWorld, ABC):
    dataset: ClassVar[str]

    def sources(self, folders: Folders) -> list[Source]:
        return [catalogued(self.dataset)]

    def prepare(self, folders: Folders) -> None:
        from unitmech.tables.fetching import fetch

        fetch(self.dataset, folders.data)


def split(rows: Rows, test: Array, seed: int) -> tuple[PublicRows, Array]:
    """The public rows, and the places in `rows` of the training and then the validation rows."""
    labelled = np.random.default_rng([seed, 1]).permutation(np.setdiff1d(range(len(rows)), test))
    train, validation = (rows.take(part) for part in np.split(labelled, [len(labelled) * 4 // 5]))
    sealed = Rows(rows.evidence[test], rows.query[test], None, rows.take(test).known)
    return PublicRows(train, validation, sealed, np.array([[0.0], [1.0]])), labelled


def seal(rows: Rows, oracle: Law, test: Array, seed: int, average: float | None = None) -> Draw:
    """`oracle` is every row's law under both arms.

    `average` is the population's effect. Without it, that of the labelled rows is the truth.
    """
    public, labelled = split(rows, test, seed)
    effects = np.diff(oracle.location[labelled])[:, 0]
    average = effects.mean() if average is None else average
    extras = {"donor_effects": effects, "average": np.array([average])}
    truth = SealedTruth(rows.y[test], oracle[test], extras=extras)
    return Draw(public, truth, {"treated_share": float(rows.query.mean())})
