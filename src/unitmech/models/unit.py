"""The unit model: abduction, then a mechanism that never sees the evidence."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from torch import Tensor

from unitmech.laws import Law, Stable
from unitmech.models.base import Batch, LawModel, Parameter, Weights
from unitmech.models.densities import stable_log_density
from unitmech.models.layers import MLP, linear, positive
from unitmech.rows import Array


class Coordinates(NamedTuple):
    """Independent stable coordinates, each (models, coordinates, rows). A point has no scale."""

    location: Tensor
    scale: Tensor | None = None


@dataclass(frozen=True)
class Abduction:
    inputs: int
    hidden: tuple[int, ...]
    coordinates: int
    point: bool = False
    activation: str = "relu"

    @cached_property
    def encoder(self) -> MLP:
        outputs = self.coordinates if self.point else 2 * self.coordinates
        return MLP("encoder", (self.inputs, *self.hidden, outputs), self.activation)

    def parameters(self) -> dict[str, Parameter]:
        return self.encoder.parameters()

    def __call__(self, weights: Weights, evidence: Tensor) -> Coordinates:
        encoded = self.encoder(weights, evidence)
        if self.point:
            return Coordinates(encoded)
        location, raw_scale = encoded.chunk(2, dim=1)
        return Coordinates(location, positive(raw_scale))


@dataclass(frozen=True)
class Bilinear:
    """y = b0 + b.x + (a + B x).U + sigma E, in closed form for a stable index of 1 or 2."""

    queries: int
    coordinates: int
    alpha: int

    def parameters(self) -> dict[str, Parameter]:
        rows = 1 + self.coordinates
        return {
            "mechanism.weight": Parameter((rows, self.queries), 0.3 / max(self.queries, 1) ** 0.5),
            "mechanism.bias": Parameter((rows, 1), 1 / self.coordinates**0.5),
            "mechanism.noise": Parameter((1, 1), centre=-1.5),
        }

    def coefficients(self, weights: Weights, query: Tensor) -> tuple[Tensor, Tensor]:
        """The intercept b0 + b.x, and the loadings a + B x of the coordinates."""
        both = linear(weights["mechanism.weight"], weights["mechanism.bias"], query)
        intercept, loadings = both.split([1, self.coordinates], dim=1)
        return intercept, loadings

    def noise(self, weights: Weights) -> Tensor:
        return positive(weights["mechanism.noise"])

    def __call__(
        self, weights: Weights, belief: Coordinates, query: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The location and scale of the outcome, each (models, 1, rows)."""
        intercept, loadings = self.coefficients(weights, query)
        location = intercept + (loadings * belief.location).sum(1, keepdim=True)
        noise = self.noise(weights)
        if belief.scale is None:
            return location, noise.expand_as(location)
        spread = loadings * belief.scale
        if self.alpha == 1:
            return location, spread.abs().sum(1, keepdim=True) + noise
        return location, ((spread * spread).sum(1, keepdim=True) + noise * noise).sqrt()


@dataclass(frozen=True)
class UnitModel(LawModel):
    abduction: Abduction
    mechanism: Bilinear

    def parameters(self) -> dict[str, Parameter]:
        return self.abduction.parameters() | self.mechanism.parameters()

    def outputs(self, weights: Weights, batch: Batch) -> tuple[Tensor, Tensor]:
        return self.mechanism(weights, self.abduction(weights, batch["evidence"]), batch["query"])

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        location, scale = self.outputs(weights, batch)
        return -stable_log_density(batch["outcome"], location, scale, self.mechanism.alpha)

    def law(self, *outputs: Array) -> Law:
        return Stable(outputs[0][..., 0], outputs[1][..., 0], self.mechanism.alpha)
