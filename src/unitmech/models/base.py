"""What the stack trainer asks of a model.

A model is a frozen dataclass that holds sizes and no numbers. Its methods take the weights of
many models at once, and must treat the models apart: nothing may reduce over the first axis.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from unitmech.laws import Law
from unitmech.rows import Array

Weights = dict[str, Tensor]
"""Each is (models, *parameter shape)."""

Batch = dict[str, Tensor]
"""Each is (models, features, rows). In training, `share` is each row's share of its batch."""


@dataclass(frozen=True)
class Parameter:
    """Starts uniform within `spread` of `centre`."""

    shape: tuple[int, ...]
    spread: float = 0.0
    centre: float = 0.0


class Model(ABC):
    @property
    def noise_width(self) -> int:
        """How many standard normal values a row `batch["noise"]` holds, from its own stream."""
        return 0

    @property
    def carried(self) -> tuple[str, ...]:
        """Weights that no step descends. `objective` leaves their next values in the batch."""
        return ()

    @abstractmethod
    def parameters(self) -> dict[str, Parameter]: ...

    @abstractmethod
    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        """Each row's loss, (models, 1, rows). Early stopping watches its mean."""

    def objective(self, weights: Weights, batch: Batch) -> Tensor:
        """What a step descends, (models,). Override it to add a penalty."""
        return batch_mean(self.loss(weights, batch), batch)

    def initial(self, rng: np.random.Generator) -> dict[str, Array]:
        return {
            name: part.centre + part.spread * rng.uniform(-1, 1, part.shape)
            for name, part in self.parameters().items()
        }

    @property
    def size(self) -> int:
        return sum(int(np.prod(part.shape)) for part in self.parameters().values())


class LawModel(Model, ABC):
    """Predicts a law for `batch["outcome"]` from `batch["evidence"]` and `batch["query"]`."""

    @abstractmethod
    def outputs(self, weights: Weights, batch: Batch) -> tuple[Tensor, ...]:
        """The law's parameters, each (models, features, rows)."""

    @abstractmethod
    def law(self, *outputs: Array) -> Law:
        """The law that `outputs` stand for, once each is laid out as (..., features)."""


def batch_mean(values: Tensor, batch: Batch) -> Tensor:
    """The weighted mean of (models, 1, rows) over the rows that are not padding."""
    return (values * batch["share"]).sum(2)[:, 0]
