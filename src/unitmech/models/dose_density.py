"""The probability that a unit's dose falls in each of some cells."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import softplus

from unitmech.models.base import Batch, Model, Parameter, Weights
from unitmech.models.layers import MLP, linear

# Bounds the loss of a stray dose.
_STRAY = 1e-5


@dataclass(frozen=True)
class DoseDensity(Model):
    """One or two bumps that move with the evidence, on a learned monotone scale of the dose.

    A bump is a box with soft sides, from nearly logistic to nearly uniform. A cell to which the
    scale gives no width is a gap that no unit enters. A batch's `cell` is the dose's cell.
    """

    inputs: int
    cells: int
    rows: int
    bumps: int

    @cached_property
    def encoder(self) -> MLP:
        return MLP("encoder", (self.inputs, 16, 2 * self.bumps))

    def parameters(self) -> dict[str, Parameter]:
        return self.encoder.parameters() | {
            "linear.weight": Parameter((2, self.inputs)),
            "linear.bias": Parameter((2, 1)),
            "log_widths": Parameter((self.cells, 1)),
            "log_sharpness": Parameter((1, 1)),
        }

    def masses(self, weights: Weights, batch: Batch) -> tuple[Tensor]:
        """Shaped (models, cells, rows)."""
        centres, log_width, shares = self._bumps(weights, batch["evidence"])
        widths = weights["log_widths"].exp()
        edges = torch.cat([torch.zeros_like(widths[:, :1]), widths.cumsum(1)], 1)
        edges = (2 * edges / edges[:, -1:] - 1)[:, None]
        sharpness = (2 * weights["log_sharpness"] + 1.2).clamp(-1, 4).exp()[:, None]
        gap = (edges - centres[:, :, None]) * (sharpness * (-log_width).exp()[:, None])
        below = softplus(gap + sharpness) - softplus(gap - sharpness)
        masses = (below.diff(dim=2).relu() * shares[:, :, None]).sum(1) + 1e-12
        return (masses / masses.sum(1, True),)

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        return -(self.masses(weights, batch)[0].gather(1, batch["cell"].long()) + _STRAY).log()

    def objective(self, weights: Weights, batch: Batch) -> Tensor:
        fans = torch.cat([weights["encoder.0.weight"], weights["linear.weight"]], 1)
        gates = 10 * (1 + 3 * (fans.square().sum(1) + 1e-8).sqrt()).log().sum(1)
        outputs = weights["encoder.1.weight"].square().sum((1, 2)) / 2
        rough = (weights["log_widths"].diff(dim=1).square() + 1e-3).sqrt().sum((1, 2))
        return super().objective(weights, batch) + (gates + outputs + rough) / self.rows

    def _bumps(self, weights: Weights, evidence: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Their centres, their common log width and their unnormalised shares."""
        encoded = self.encoder(weights, evidence)
        plain = linear(weights["linear.weight"], weights["linear.bias"], evidence)
        shift, stretch = (plain + encoded[:, :2]).chunk(2, 1)
        centre, log_width = 0.3 * shift, (0.2 * stretch - 0.35 * self.bumps).clamp(-4, 2)
        if self.bumps == 1:
            return centre, log_width, torch.ones_like(centre)
        # They start apart: two bumps in one place have no gradient that would part them.
        apart, odds = 0.4 + 0.3 * encoded[:, 2:3], encoded[:, 3:].clamp(-10, 10)
        centres = torch.cat([centre - apart, centre + apart], 1)
        return centres, log_width, torch.cat([odds, -odds], 1).exp()
