"""A point unit model for a binary treatment, with penalties for small samples."""

from dataclasses import dataclass
from functools import cached_property

from torch import Tensor
from torch.nn import functional

from unitmech.models.base import Batch, Model, Parameter, Weights, batch_mean
from unitmech.models.layers import MLP, linear


@dataclass(frozen=True)
class TwoArms(Model):
    """Abducts a level and an effect; the outcome is `level + arm * effect`, with `arm` = ±1/2.

    The penalties act as priors, so they fall with `rows`. One switches whole inputs off, and
    another draws the effect toward a constant.
    """

    inputs: int
    hidden: tuple[int, ...]
    rows: int

    @cached_property
    def body(self) -> MLP:
        return MLP("body", (self.inputs, *self.hidden), "silu")

    def parameters(self) -> dict[str, Parameter]:
        width = self.hidden[-1]
        head = {"head.weight": Parameter((2, width), width**-0.5), "head.bias": Parameter((2, 1))}
        return self.body.parameters() | head

    def read(self, weights: Weights, batch: Batch) -> tuple[Tensor, Tensor]:
        """The level and effect, and the features that they are linear in."""
        features = functional.silu(self.body(weights, batch["evidence"]))
        return linear(weights["head.weight"], weights["head.bias"], features), features

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        level, effect = self.read(weights, batch)[0].chunk(2, dim=1)
        return (level + batch["arm"] * effect - batch["outcome"]) ** 2

    def objective(self, weights: Weights, batch: Batch) -> Tensor:
        first, *later, head = (part.square() for name, part in weights.items() if "weight" in name)
        inputs = (first.sum(1) + 1e-8).sqrt().sum(1)
        ridge = 3 * sum(part.sum((1, 2)) for part in (*later, head)) + 12 * head[:, 1].sum(1)
        # The logarithm profiles out the noise, so one set of penalties serves any signal strength.
        fit = (batch_mean(self.loss(weights, batch), batch) + 1e-4).log()
        return fit + 0.9 * inputs / self.rows**0.5 + ridge / self.rows
