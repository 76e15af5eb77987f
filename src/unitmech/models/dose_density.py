"""The probability that a unit's dose falls in each of some cells."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from unitmech.models.base import Batch, Model, Parameter, Weights
from unitmech.models.layers import MLP, linear

_STRAY = 1e-5
import os
GL=float(os.environ.get('GL',4));L2=float(os.environ.get('L2',1));RO=float(os.environ.get('RO',4));ACT=os.environ.get('ACT','tanh');WS=float(os.environ.get('WS',.2));SH=float(os.environ.get('SH',2))


@dataclass(frozen=True)
class DoseDensity(Model):
    """Two bumps that move with the evidence, on a learned monotone scale of the dose.

    A bump is a box with soft sides, from nearly logistic to nearly uniform. A cell to which the
    scale gives no width is a gap that no unit enters. A batch's `cell` is the dose's cell.
    """

    inputs: int
    cells: int
    rows: int

    @cached_property
    def encoder(self) -> MLP:
        return MLP("encoder", (self.inputs, 16, 4), ACT)

    def parameters(self) -> dict[str, Parameter]:
        return self.encoder.parameters() | {
            "linear.weight": Parameter((2, self.inputs)),
            "linear.bias": Parameter((2, 1)),
            "log_widths": Parameter((self.cells, 1)),
            "log_sharpness": Parameter((1, 1)),
        }

    def masses(self, weights: Weights, batch: Batch) -> tuple[Tensor]:
        """Shaped (models, cells, rows)."""
        evidence = batch["evidence"]
        bent, stretch, split, odds = self.encoder(weights, evidence).chunk(4, 1)
        plain = linear(weights["linear.weight"], weights["linear.bias"], evidence)
        centre, log_width = 0.3 * (plain[:, :1] + bent), WS * (plain[:, 1:] + stretch) - 0.4
        centres = centre + torch.cat([-split, split], 1) * 0.3
        shares = torch.cat([odds, -odds], 1).clamp(-10, 10).exp()

        widths = (2 * weights["log_widths"]).exp()
        edges = torch.cat([torch.zeros_like(widths[:, :1]), widths.cumsum(1)], 1)
        edges = (2 * edges / edges[:, -1:] - 1)[:, None]
        sharpness = (2 * weights["log_sharpness"] + 1.2).clamp(-1, 4).exp()[:, None]
        gap = (edges - centres[:, :, None]) * (sharpness * (-log_width.clamp(-4, 2)).exp()[:, None])
        below = _ramp(gap + sharpness) - _ramp(gap - sharpness)
        masses = (below.diff(dim=2).relu() * shares[:, :, None]).sum(1) + 1e-12
        return (masses / masses.sum(1, True),)

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        return -(self.masses(weights, batch)[0].gather(1, batch["cell"].long()) + _STRAY).log()

    def objective(self, weights: Weights, batch: Batch) -> Tensor:
        fans = torch.cat([weights["encoder.0.weight"], weights["linear.weight"]], 1)
        inputs = (fans.square().sum(1) + 1e-8).sqrt().sum(1)
        outputs = weights["encoder.1.weight"].square().sum((1, 2))
        rough = (weights["log_widths"].diff(dim=1).square() + 1e-3).sqrt().sum((1, 2))
        return super().objective(weights, batch) + (GL * inputs + L2*outputs + RO * rough) / self.rows


def _ramp(values: Tensor) -> Tensor:
    return torch.nn.functional.softplus(values)
