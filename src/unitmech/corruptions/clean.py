"""The arm that changes nothing."""

import numpy as np

from unitmech.corruptions.base import Corruption
from unitmech.errors import InputError
from unitmech.rows import Array


class Clean(Corruption):
    def corrupt(
        self, outcome: Array, count: int, spread: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        if count:
            raise InputError("`clean` changes no row, so its only level is 0.")
        return np.empty(0, int), np.empty(0)
