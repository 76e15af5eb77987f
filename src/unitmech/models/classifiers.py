"""Networks that predict a class. `batch["outcome"]` holds each row's class, as its position."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from unitmech.laws import Categorical, Law
from unitmech.models.base import Batch, LawModel, Parameter, Weights
from unitmech.models.baselines import OneNetwork
from unitmech.models.layers import linear, positive
from unitmech.models.unit import Abduction
from unitmech.rows import Array


def cross_entropy(logits: Tensor, outcome: Tensor) -> Tensor:
    return -logits.log_softmax(1).gather(1, outcome.long())


def from_logits(logits: Array) -> Categorical:
    odds = np.exp(logits - logits.max(-1, keepdims=True), dtype=float)
    return Categorical(odds / odds.sum(-1, keepdims=True))


@dataclass(frozen=True)
class Softmax(OneNetwork):
    classes: int

    @property
    def heads(self) -> int:
        return self.classes

    def outputs(self, weights: Weights, batch: Batch) -> tuple[Tensor]:
        return (self.read(weights, batch),)

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        return cross_entropy(self.read(weights, batch), batch["outcome"])

    def law(self, *outputs: Array) -> Law:
        return from_logits(outputs[0])


@dataclass(frozen=True)
class OneAgainstRest(LawModel):
    """Class k has the score S = b + a.U + c.x + sigma E, for Cauchy coordinates U and noise E.

    S is then Cauchy, and exceeds 0 with probability 1/2 + arctan(location / scale) / pi. Training
    takes each of these as a binary prediction. The law divides them by their sum.
    """

    abduction: Abduction
    queries: int
    classes: int

    def parameters(self) -> dict[str, Parameter]:
        inputs = self.abduction.coordinates + self.queries
        return self.abduction.parameters() | {
            "mechanism.weight": Parameter((self.classes, inputs), inputs**-0.5),
            "mechanism.bias": Parameter((self.classes, 1)),
            "mechanism.noise": Parameter((self.classes, 1), centre=-1.5),
        }

    def outputs(self, weights: Weights, batch: Batch) -> tuple[Tensor, Tensor]:
        belief, weight = self.abduction(weights, batch["evidence"]), weights["mechanism.weight"]
        assert belief.scale is not None
        inputs = torch.cat([belief.location, batch["query"]], dim=1)
        loadings = weight[..., : self.abduction.coordinates].abs()
        return (
            linear(weight, weights["mechanism.bias"], inputs),
            linear(loadings, positive(weights["mechanism.noise"]), belief.scale),
        )

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        location, scale = self.outputs(weights, batch)
        is_class = batch["outcome"] == torch.arange(self.classes, device=scale.device)[:, None]
        # As an angle, the probability keeps its precision far out in the tail.
        angle = torch.atan2(scale, torch.where(is_class, -location, location))
        return -(angle / torch.pi).log().sum(1, keepdim=True)

    def law(self, *outputs: Array) -> Law:
        angles = np.arctan2(outputs[1], -outputs[0], dtype=float)
        return Categorical(angles / angles.sum(-1, keepdims=True))
