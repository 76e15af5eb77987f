"""The unit model with a mechanism that is nonlinear in the state, reduced by sampling."""

import math
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from unitmech.laws import Mixture, Stable
from unitmech.models.base import Batch, LawModel, Parameter, Weights
from unitmech.models.densities import stable_log_density
from unitmech.models.layers import MLP, positive
from unitmech.models.unit import Abduction
from unitmech.rows import Array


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
    """Gaussian coordinates. A row's likelihood is the mean over `pairs` mirrored pairs of draws."""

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
