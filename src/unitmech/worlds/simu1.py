"""The first simulation of Nie, Ye, Liu and Nicolae (2021): six uniform covariates."""

import numpy as np
from pydantic import Field

from unitmech.rows import Array, Rows
from unitmech.worlds.base import Folders
from unitmech.worlds.dosed import (
    DOSES,
    POPULATION,
    DoseWorld,
    Trial,
    logistic,
    logit_normal_density,
)

_NOISE = 0.5


class Simu1(DoseWorld):
    units: int = Field(500, ge=20, le=1_000_000)
    test_units: int = Field(200, ge=1, le=100_000)

    def trial(self, seed: int, folders: Folders) -> Trial:
        rng = np.random.default_rng(seed)
        evidence = rng.random((self.units + self.test_units, 6))
        centre = _dose_centre(evidence)
        doses = logistic(rng.normal(centre, _NOISE))
        rows = Rows(evidence, doses, rng.normal(_mean(evidence, doses)[:, 0], _NOISE))
        population = _mean(rng.random((POPULATION, 6)), DOSES).mean(0)
        density = logit_normal_density(centre[self.units :], _NOISE)
        return Trial(rows, _mean(evidence[self.units :], DOSES), density, population, _NOISE)


def _dose_centre(evidence: Array) -> Array:
    x1, x2, x3, x4, x5, _ = evidence.T[:, :, None]
    peaks = 10 * np.sin(np.max([x1, x2, x3], 0)) + np.max([x3, x4, x5], 0) ** 3
    rest = np.sin(x3 / 2) * (1 + np.exp(x4 - x3 / 2)) + x3**2 + 2 * np.sin(x4) + 2 * x5 - 6.5
    return np.asarray(peaks / (1 + (x1 + x5) ** 2) + rest)


def _mean(evidence: Array, doses: Array) -> Array:
    x1, _, x3, x4, _, x6 = evidence.T[:, :, None]
    own = 4 * np.maximum(x1, x6) ** 3 * np.sin(x4) / (1 + 2 * x3**2)
    return np.asarray(np.cos(2 * np.pi * (doses - 0.5)) * (doses**2 + own))
