"""The unit model: abduction, then a mechanism that never sees the evidence."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from unitmech.laws import Law, Mixture, Stable
from unitmech.models.base import Batch, LawModel, Parameter, Weights, batch_mean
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


@dataclass(frozen=True)
class PinnedUnitModel(UnitModel):
    """A penalty fixes the source density, the mixture of the rows' latent laws, in place and size.

    The likelihood leaves each coordinate's shift and scale free. The penalty spends that freedom
    on a median of 0 and a MAD of 1, and says nothing else of the mixture's shape.
    """

    penalty: float

    def objective(self, weights: Weights, batch: Batch) -> Tensor:
        belief, alpha = self.abduction(weights, batch["evidence"]), self.mechanism.alpha
        assert belief.scale is not None
        location, scale = self.mechanism(weights, belief, batch["query"])
        fit = batch_mean(-stable_log_density(batch["outcome"], location, scale, alpha), batch)
        gaps = source_gaps(belief.location, belief.scale, alpha) * batch["share"]
        # Less its diagonal, the square of a batch's mean gap is unbiased. With it, the penalty
        # would also reward making all rows' laws alike.
        squares = gaps.sum(2).square() - gaps.square().sum(2)
        return fit + self.penalty * squares.sum(1)


def source_gaps(location: Tensor, scale: Tensor, alpha: int) -> Tensor:
    """Each row's mass below 0, and within 1 of 0, less a half: (models, 2 coordinates, rows)."""

    def centred_cdf(value: float) -> Tensor:
        standard = (value - location) / scale
        return standard.atan() / math.pi if alpha == 1 else (standard / 2).erf() / 2

    return torch.cat([centred_cdf(0), centred_cdf(1) - centred_cdf(-1) - 0.5], dim=1)


@dataclass(frozen=True)
class Nonlinear:
    """y = network(u, x) + Gaussian noise, whose standard deviation is learned unless declared."""

    queries: int
    coordinates: int
    hidden: tuple[int, ...]
    event_noise: float | None = None

    @cached_property
    def network(self) -> MLP:
        return MLP("mechanism", (self.coordinates + self.queries, *self.hidden, 1), "tanh")

    def parameters(self) -> dict[str, Parameter]:
        learned = {} if self.event_noise else {"mechanism.noise": Parameter((1, 1), centre=-1.5)}
        return self.network.parameters() | learned

    def __call__(self, weights: Weights, state: Tensor, query: Tensor) -> tuple[Tensor, Tensor]:
        """The outcome's location and stable scale in a known state, each (models, 1, rows)."""
        location = self.network(weights, torch.cat([state, query], dim=1))
        if self.event_noise:
            scale = location.new_tensor(self.event_noise / math.sqrt(2))
        else:
            scale = positive(weights["mechanism.noise"])
        return location, scale.expand_as(location)


@dataclass(frozen=True)
class SampledUnitModel(LawModel):
    """Gaussian coordinates under a nonlinear mechanism, which is reduced by sampling.

    A row's likelihood is the mean over `pairs` mirrored pairs of draws.
    """

    abduction: Abduction
    mechanism: Nonlinear
    pairs: int

    @property
    def noise_width(self) -> int:
        return self.abduction.coordinates * self.pairs

    def parameters(self) -> dict[str, Parameter]:
        return self.abduction.parameters() | self.mechanism.parameters()

    def outputs(self, weights: Weights, batch: Batch) -> tuple[Tensor, ...]:
        """The outcome's location and scale in each drawn state, (models, draws, rows)."""
        centre, scale = self.abduction(weights, batch["evidence"])
        assert scale is not None
        normal = batch["noise"].unflatten(1, (-1, self.pairs))
        # (models, coordinates, draws, rows), with the draws then laid end to end as rows.
        states = torch.addcmul(
            centre[:, :, None], math.sqrt(2) * scale[:, :, None], torch.cat([normal, -normal], 2)
        )
        draws = 2 * self.pairs
        outputs = self.mechanism(weights, states.flatten(2), batch["query"].repeat(1, 1, draws))
        return tuple(part[:, 0].unflatten(1, (draws, -1)) for part in outputs)

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        location, scale = self.outputs(weights, batch)
        each = stable_log_density(batch["outcome"], location, scale, 2)
        return math.log(2 * self.pairs) - each.logsumexp(1, keepdim=True)

    def law(self, *outputs: Array) -> Mixture:
        return Mixture(Stable(outputs[0], outputs[1], 2), 1 / outputs[0].shape[-1])
