"""A corruption changes the outcomes of training and validation rows, each set on its own."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from unitmech.component import Component
from unitmech.rows import Array


class Corruption(Component, ABC):
    needs_classes: ClassVar[bool] = False
    """Whether it applies only where the outcome is a class."""

    @abstractmethod
    def corrupt(
        self, outcome: Array, count: int, spread: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """The indices of exactly `count` rows, and their new outcomes.

        `spread` is the standard deviation of the clean training outcomes.
        """
