"""Networks with no latent belief."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from unitmech.laws import Law, Mixture, Point, Stable, cauchy
from unitmech.models.base import Batch, LawModel, Parameter, Weights
from unitmech.models.densities import stable_log_density
from unitmech.models.layers import MLP, positive
from unitmech.rows import Array

POINT_LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "squared": lambda guess, outcome: (guess - outcome).square(),
    "absolute": lambda guess, outcome: (guess - outcome).abs(),
    "huber": lambda guess, outcome: functional.huber_loss(guess, outcome, reduction="none"),
    "log1p": lambda guess, outcome: (guess - outcome).square().log1p(),
}


@dataclass(frozen=True)
class OneNetwork(LawModel, ABC):
    evidence: int
    queries: int
    hidden: tuple[int, ...]
    activation: str

    @property
    def inputs(self) -> int:
        return self.evidence + self.queries

    @property
    @abstractmethod
    def heads(self) -> int: ...

    @cached_property
    def network(self) -> MLP:
        return MLP("network", (self.inputs, *self.hidden, self.heads), self.activation)

    def parameters(self) -> dict[str, Parameter]:
        return self.network.parameters()

    def read(self, weights: Weights, batch: Batch) -> Tensor:
        return self.network(weights, torch.cat([batch["evidence"], batch["query"]], dim=1))


@dataclass(frozen=True)
class DirectLaw(OneNetwork):
    """Evidence and query give a location and a scale."""

    alpha: int

    @property
    def heads(self) -> int:
        return 2

    def outputs(self, weights: Weights, batch: Batch) -> tuple[Tensor, Tensor]:
        location, raw_scale = self.read(weights, batch).chunk(2, dim=1)
        return location, positive(raw_scale)

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        return -stable_log_density(batch["outcome"], *self.outputs(weights, batch), self.alpha)

    def law(self, *outputs: Array) -> Law:
        return Stable(outputs[0][..., 0], outputs[1][..., 0], self.alpha)


@dataclass(frozen=True)
class VaryingCoefficientLaw(DirectLaw):
    """The evidence alone gives an intercept, slopes in the query, and a scale."""

    @property
    def inputs(self) -> int:
        return self.evidence

    @property
    def heads(self) -> int:
        return 2 + self.queries

    def outputs(self, weights: Weights, batch: Batch) -> tuple[Tensor, Tensor]:
        heads = self.network(weights, batch["evidence"])
        intercept, raw_scale, slopes = heads.split([1, 1, self.queries], dim=1)
        return intercept + (slopes * batch["query"]).sum(1, keepdim=True), positive(raw_scale)


@dataclass(frozen=True)
class DirectPoint(OneNetwork):
    """A point prediction, under one of POINT_LOSSES."""

    criterion: str

    @property
    def heads(self) -> int:
        return 1

    def outputs(self, weights: Weights, batch: Batch) -> tuple[Tensor]:
        return (self.read(weights, batch),)

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        return POINT_LOSSES[self.criterion](self.read(weights, batch), batch["outcome"])

    def law(self, *outputs: Array) -> Law:
        return Point(outputs[0][..., 0])


@dataclass(frozen=True)
class CauchyMixture(OneNetwork):
    """Cauchy experts and their gate, on shared hidden layers."""

    experts: int

    @property
    def heads(self) -> int:
        return 3 * self.experts

    def outputs(self, weights: Weights, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        location, raw_scale, gate = self.read(weights, batch).chunk(3, dim=1)
        return location, positive(raw_scale), gate.log_softmax(1)

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        location, scale, log_gate = self.outputs(weights, batch)
        each = stable_log_density(batch["outcome"], location, scale, 1)
        return -(log_gate + each).logsumexp(1, keepdim=True)

    def law(self, *outputs: Array) -> Law:
        gate = np.exp(outputs[2], dtype=float)
        return Mixture(cauchy(outputs[0], outputs[1]), gate / gate.sum(-1, keepdims=True))
