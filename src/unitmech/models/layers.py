"""Layers for stacks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional

from unitmech.models.base import Parameter, Weights

MIN_SCALE = 1e-3

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu_,
    "elu": functional.elu_,
    "silu": functional.silu,
    "tanh": torch.tanh_,
}


@dataclass(frozen=True)
class Linear:
    name: str
    inputs: int
    outputs: int

    def parameters(self) -> dict[str, Parameter]:
        spread = max(self.inputs, 1) ** -0.5
        return {
            f"{self.name}.weight": Parameter((self.outputs, self.inputs), spread),
            f"{self.name}.bias": Parameter((self.outputs, 1), spread),
        }

    def __call__(self, weights: Weights, values: Tensor) -> Tensor:
        weight, bias = weights[f"{self.name}.weight"], weights[f"{self.name}.bias"]
        if self.inputs == 1:
            # BLAS rounds this shape's gradient differently in a stack of one.
            return bias + weight * values
        return torch.baddbmm(bias, weight, values)


@dataclass(frozen=True)
class MLP:
    """`widths` runs from the inputs to the outputs. The last layer is linear."""

    name: str
    widths: tuple[int, ...]
    activation: str = "relu"

    @cached_property
    def layers(self) -> list[Linear]:
        return [Linear(f"{self.name}.{i}", *pair) for i, pair in enumerate(pairwise(self.widths))]

    def parameters(self) -> dict[str, Parameter]:
        return {name: part for layer in self.layers for name, part in layer.parameters().items()}

    def __call__(self, weights: Weights, values: Tensor) -> Tensor:
        for layer in self.layers[:-1]:
            values = _ACTIVATIONS[self.activation](layer(weights, values))
        return self.layers[-1](weights, values)


def positive(raw: Tensor) -> Tensor:
    """A scale. The floor keeps the likelihood of a tied outcome finite."""
    return functional.softplus(raw) + MIN_SCALE
