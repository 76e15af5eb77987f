"""A corruption changes the outcomes of training and validation rows, each set on its own."""

from abc import ABC, abstractmethod

import numpy as np

from unitmech.component import Component
from unitmech.rows import Array


class Corruption(Component, ABC):
    @abstractmethod
    def corrupt(
        self, outcome: Array, count: int, spread: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """The indices of exactly `count` rows, and their new outcomes.

        `spread` is the standard deviation of the clean training outcomes.
        """
