"""How long and how fast a model trains."""

import math
from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from unitmech.schema import Schema


class Budget(Schema):
    """AdamW with early stopping. `batch_size` is an upper bound, rounded up to 32 rows."""

    epochs: PositiveInt = 100
    patience: PositiveInt = 15
    batch_size: PositiveInt = 256
    learning_rate: PositiveFloat = 1e-3
    weight_decay: NonNegativeFloat = 1e-2
    schedule: Literal["constant", "cosine"] = "constant"
    averaging: float = Field(default=0.0, ge=0, lt=1)
    """Above 0, the weights that are validated and kept are a running mean with this decay."""

    def rate(self, epoch: int) -> float:
        """The learning rate of an epoch, counted from 1."""
        if self.schedule == "constant":
            return self.learning_rate
        return self.learning_rate * (1 + math.cos(math.pi * (epoch - 1) / self.epochs)) / 2
