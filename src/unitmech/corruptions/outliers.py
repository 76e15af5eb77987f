"""Gross errors."""

import numpy as np
from pydantic import PositiveFloat

from unitmech.corruptions.base import Corruption
from unitmech.rows import Array


class Outliers(Corruption):
    """Moves half of the chosen outcomes up, and half down, by `size` clean standard deviations."""

    size: PositiveFloat = 5.0

    def corrupt(
        self, outcome: Array, count: int, spread: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        chosen = rng.choice(len(outcome), count, replace=False)
        signs = rng.choice([-1, 1]) * (-1) ** np.arange(count)
        return chosen, outcome[chosen] + signs * self.size * spread
