"""The News simulator of Nie and others (2021), on word counts or any other covariates."""

import numpy as np

from unitmech.rows import Array, Rows
from unitmech.worlds.dosed import DOSES, Trial
from unitmech.worlds.dosed_table import DosedTable, unit_length

_NOISE = 0.5**0.5


class WordDoses(DosedTable):
    def stand_in(self, units: int, rng: np.random.Generator) -> Array:
        """Counts of 60 words, in documents that mix 8 topics."""
        topics, shares = rng.dirichlet(np.full(60, 0.3), 8), rng.dirichlet(np.full(8, 0.5), units)
        return rng.poisson(150 * shares @ topics).astype(float)

    def simulate(self, covariates: Array, rng: np.random.Generator) -> Trial:
        from scipy.stats import beta

        largest = np.abs(covariates).max(0)
        evidence = covariates / np.where(largest > 0, largest, 1)
        directions = unit_length(rng.standard_normal((3, evidence.shape[1])))
        first, second, third = (directions @ evidence.T)[:, :, None]
        ratio = second / np.where(third == 0, 1e-9, third)
        own = np.exp(np.minimum(np.log(2), 0.3 * (np.pi * ratio - 1))) + 20 * first
        lean = np.abs(2 * ratio) + 1e-4
        doses = rng.beta(2, lean)
        rows = Rows(evidence, doses, rng.normal(own * _shape(doses), _NOISE)[:, 0])
        curves, density = own * _shape(DOSES), beta.pdf(DOSES, 2, lean[self.units :])
        return Trial(rows, curves[self.units :], density, curves.mean(0), _NOISE)


def _shape(doses: Array) -> Array:
    return np.asarray(8 * (doses - 0.5) ** 2 * np.sin(np.pi * doses / 2))
