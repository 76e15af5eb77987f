"""Layers for stacks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from unitmech.models.base import Parameter, Weights

MIN_SCALE = 1e-3


class _Activation(NamedTuple):
    """`backward` overwrites a gradient. It gets the input as `forward` left it."""

    forward: Callable[[Tensor], Tensor]
    backward: Callable[[Tensor, Tensor], Tensor]


# Naming the overload, `.grad_input`, spares a search that costs more than a small kernel.
_ATEN = torch.ops.aten
_ACTIVATIONS = {
    "relu": _Activation(
        torch.relu_, lambda g, x: _ATEN.threshold_backward.grad_input(g, x, 0, grad_input=g)
    ),
    "tanh": _Activation(
        torch.tanh_, lambda g, x: _ATEN.tanh_backward.grad_input(g, x, grad_input=g)
    ),
    "silu": _Activation(
        functional.silu, lambda g, x: _ATEN.silu_backward.grad_input(g, x, grad_input=g)
    ),
    "elu": _Activation(
        functional.elu_,
        lambda g, x: _ATEN.elu_backward.grad_input(g, 1, 1, 1, True, x, grad_input=g),
    ),
}


@dataclass(frozen=True)
class MLP:
    """`widths` runs from the inputs to the outputs, so two widths make one linear layer."""

    name: str
    widths: tuple[int, ...]
    activation: str = "relu"

    def parameters(self) -> dict[str, Parameter]:
        parts = {}
        for depth, (inputs, outputs) in enumerate(pairwise(self.widths)):
            spread = max(inputs, 1) ** -0.5
            parts[f"{self.name}.{depth}.weight"] = Parameter((outputs, inputs), spread)
            parts[f"{self.name}.{depth}.bias"] = Parameter((outputs, 1), spread)
        return parts

    @cached_property
    def _names(self) -> tuple[str, ...]:
        return tuple(self.parameters())

    def __call__(self, weights: Weights, values: Tensor) -> Tensor:
        own = (weights[name] for name in self._names)
        return _Layers.apply(_ACTIVATIONS[self.activation], values, *own)


def linear(weight: Tensor, bias: Tensor, values: Tensor) -> Tensor:
    """Use this for a stack's products, not `bmm`: see `_outer` for the reason."""
    return _Layers.apply(None, values, weight, bias)


def positive(raw: Tensor) -> Tensor:
    """A scale. The floor keeps the likelihood of a tied outcome finite."""
    return functional.softplus(raw) + MIN_SCALE


class _Layers(torch.autograd.Function):
    """All the layers as one autograd node. Its backward pass overwrites it, so runs only once."""

    @staticmethod
    def forward(ctx: Any, activation: _Activation, values: Tensor, *weights: Tensor) -> Tensor:
        kept, matrices, biases = [], weights[::2], weights[1::2]
        outputs, ctx.gradients = _rooms(values, [matrix.shape[1] for matrix in matrices[:-1]])
        for depth, (matrix, bias) in enumerate(zip(matrices, biases, strict=True)):
            inputs = activation.forward(values) if depth else values
            kept += [values, inputs, matrix]
            values = torch.baddbmm(bias, matrix, inputs, out=outputs[depth])
        ctx.activation = activation
        ctx.save_for_backward(*kept)
        return values

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        kept, found = ctx.saved_tensors, []
        for depth in reversed(range(len(kept) // 3)):
            values, inputs, matrix = kept[3 * depth : 3 * depth + 3]
            found += [gradient.sum(2, keepdim=True), _outer(gradient, inputs)]
            if depth:
                gradient = torch.bmm(matrix.mT, gradient, out=ctx.gradients.pop())
                ctx.activation.backward(gradient, values)
            elif ctx.needs_input_grad[1]:
                return None, torch.bmm(matrix.mT, gradient), *reversed(found)
        return None, None, *reversed(found)


def _rooms(inputs: Tensor, hidden: list[int]) -> tuple[list[Tensor | None], list[Tensor]]:
    """Where each layer's output goes, and each hidden layer's gradient.

    One block stays in the cache better than a tensor each. A gradient takes the room of the layer
    above, which the backward pass has left by then. The last output has no room: it is returned.
    """
    if not hidden:
        return [None], []
    models, _, rows = inputs.shape
    block = inputs.new_empty(len(hidden) + 1, models * max(hidden) * rows)

    def room(place: int, width: int) -> Tensor:
        return block[place, : models * width * rows].view(models, width, rows)

    outputs = [room(depth, width) for depth, width in enumerate(hidden)]
    return [*outputs, None], [room(depth + 1, width) for depth, width in enumerate(hidden)]


def _outer(left: Tensor, right: Tensor) -> Tensor:
    """left @ right.mT, with the thinner factor first.

    That order is faster, and BLAS rounds a one-column product differently in a stack of one.
    """
    if right.shape[1] < left.shape[1]:
        return torch.bmm(right, left.mT).mT
    return torch.bmm(left, right.mT)
