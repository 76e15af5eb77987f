"""The base of worlds that simulate a dose between 0 and 1, and know each unit's curve."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from unitmech.laws import gaussian
from unitmech.rows import LEAST_DENSITY, Array, PublicRows, Rows
from unitmech.worlds.base import Draw, Folders, ResultKind, SealedTruth, World

DOSES = 0.01 + np.arange(64) / 64
"""The grid of the published comparisons."""

POPULATION = 20_000
"""A simulator's true population curve is the mean curve of this many further units."""


@dataclass(frozen=True)
class Trial:
    """Labelled rows, of which the last `len(curves)` are for testing.

    `curves` and `density` hold the test units' mean outcomes and dose densities on the grid.
    """

    rows: Rows
    curves: Array
    density: Array
    population: Array
    noise: float


class DoseWorld(World, ABC):
    kind: ClassVar[ResultKind] = "dose"

    @property
    def has_oracle(self) -> bool:
        return True

    @property
    def grid(self) -> Array:
        return DOSES[:, None]

    @abstractmethod
    def trial(self, seed: int, folders: Folders) -> Trial: ...

    def draw(self, seed: int, folders: Folders) -> Draw:
        trial = self.trial(seed, folders)
        public, outcome = publish(trial.rows, len(trial.curves), self.grid)
        oracle, supported = gaussian(trial.curves, trial.noise), trial.density >= LEAST_DENSITY
        truth = SealedTruth(outcome, oracle, supported, {"population": trial.population})
        return Draw(public, truth, {"supported_share": float(supported.mean())})


def publish(rows: Rows, tested: int, grid: Array) -> tuple[PublicRows, Array]:
    """The public side, and the outcomes of the last `tested` rows.

    No rows are set aside for validation, as in the published comparisons.
    """
    train, test = rows.take(slice(-tested)), rows.take(slice(-tested, None))
    public = PublicRows(train, rows.take(slice(0)), Rows(test.evidence, test.query), grid)
    return public, test.y


def logistic(values: Array) -> Array:
    return np.asarray((1 + np.tanh(values / 2)) / 2)


def logit_normal_density(centre: Array, spread: float) -> Array:
    """On the grid, of logistic(Z) for a normal Z. `centre` is (units, 1)."""
    logit = np.log(DOSES / (1 - DOSES))
    return np.asarray(np.exp(gaussian(centre, spread).log_density(logit)) / (DOSES * (1 - DOSES)))
