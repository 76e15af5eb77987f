"""The unit model for tables: columns are embedded before abduction, and tails can be heavy."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from unitmech.models.base import Batch, Parameter, Weights, batch_mean
from unitmech.models.densities import stable_log_density, student_log_density
from unitmech.models.unit import Coordinates, UnitModel

GATE = "embedding.gate"
GATE_PACE = 3.0
"""A column's factor is exp(GATE_PACE * gate), so that it moves faster than the other weights."""


def ramps(rank: Tensor, count: int) -> Tensor:
    """From ranks (..., rows) to (..., count, rows): piecewise-linear steps, each of mean zero."""
    start = torch.arange(count, device=rank.device)[:, None]
    return (rank.unsqueeze(-2) * count - start).clamp_(0, 1).sub_(1 - (start + 0.5) / max(count, 1))


@dataclass(frozen=True)
class TabularUnit(UnitModel):
    """`batch["evidence"]` holds the columns' values and then their ranks.

    A Gaussian law is trained as a Student-t of `freedom` degrees: belief and noise share one random
    scale. `batch["floor"]` is the least scale, so that the law cannot collapse on tied outcomes.
    """

    columns: int
    steps: int
    freedom: float

    def parameters(self) -> dict[str, Parameter]:
        return super().parameters() | {GATE: Parameter((self.columns, 1))}

    def abduct(self, weights: Weights, batch: Batch) -> Coordinates:
        value, rank = batch["evidence"].chunk(2, dim=1)
        embedded = torch.cat([value[:, :, None], ramps(rank, self.steps)], dim=2)
        gate = (GATE_PACE * weights[GATE]).exp()
        return self.abduction(weights, (embedded * gate[..., None]).flatten(1, 2))

    def outputs(self, weights: Weights, batch: Batch) -> tuple[Tensor, Tensor]:
        return self.mechanism(weights, self.abduct(weights, batch), batch["query"])

    def log_density(self, batch: Batch, location: Tensor, scale: Tensor) -> Tensor:
        if self.mechanism.alpha == 1:
            return stable_log_density(batch["outcome"], location, scale + batch["floor"], 1)
        deviation = torch.hypot(math.sqrt(2) * scale, batch["floor"])
        return student_log_density(batch["outcome"], location, deviation, self.freedom)

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        return -self.log_density(batch, *self.outputs(weights, batch))

    def objective(self, weights: Weights, batch: Batch) -> Tensor:
        """Rows count in proportion to their scale, as in beta-NLL (Seitzer et al., 2022).

        The plain likelihood gives up on a hard region by widening its scale there.
        """
        location, scale = self.outputs(weights, batch)
        loss = -self.log_density(batch, location, scale)
        return batch_mean(loss * scale.detach(), batch) / batch_mean(scale.detach(), batch)
