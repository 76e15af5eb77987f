"""Mislinked outcomes."""

import numpy as np

from unitmech.corruptions.base import Corruption
from unitmech.errors import InputError
from unitmech.rows import Array


class Shuffle(Corruption):
    """A uniformly random derangement of the chosen rows: none keeps its own outcome."""

    def corrupt(
        self, outcome: Array, count: int, spread: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        if count == 1:
            raise InputError("one row cannot be shuffled. Raise the level, or use more rows.")
        chosen = rng.choice(len(outcome), count, replace=False)
        sources = rng.permutation(chosen)
        while np.any(sources == chosen):
            sources = rng.permutation(chosen)
        return chosen, outcome[sources]
