"""Which doses each unit could have been given, from an estimate of the dose's density."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from unitmech.errors import CellError
from unitmech.methods.dose.study import DoseStudy, budget_of
from unitmech.methods.folds import Ensemble, FoldPlan, deal_folds, train_folds
from unitmech.models.base import Batch, Model, Parameter, Weights
from unitmech.models.layers import MLP, linear
from unitmech.rows import LEAST_DENSITY, Array
from unitmech.training.inference import infer

# Bounds the loss of a stray dose.
_STRAY = 1e-5

_CELLS = 48
_ROWS_A_CELL = 12
"""A short table gets fewer cells, or one that is empty by chance would pass for a gap."""
_MOST_ROWS = 20_000
_FOLDS = 3
# An estimate smears mass across an edge of the support, so it must clear a higher bar.
_MARGIN = 2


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


@dataclass(frozen=True)
class DoseCells:
    """`stretches` is (stretches, 2): the runs of doses that hold no wide gap."""

    edges: Array
    stretches: Array

    @classmethod
    def fit(cls, doses: Array) -> "DoseCells":
        seen = np.unique(doses)
        low, high = np.quantile(seen, [0.002, 0.998], method="nearest")
        edges = np.linspace(low, high, np.clip(len(doses) // _ROWS_A_CELL, 4, _CELLS) + 1)
        edges[[0, -1]] = seen[[0, -1]]
        # At the least density, a gap this wide would hold two doses on average.
        wide = (high - low) * max(0.04, 2 / (LEAST_DENSITY * len(doses)))
        gaps = np.flatnonzero(np.diff(seen) > wide)
        return cls(edges, np.column_stack([seen[np.r_[0, gaps + 1]], seen[np.r_[gaps, -1]]]))

    def __call__(self, doses: Array) -> Array:
        return np.searchsorted(self.edges[1:-1], doses, side="right")

    def seen(self, doses: Array) -> Array:
        stretch = np.searchsorted(self.stretches[:, 0], doses, side="right") - 1
        return (stretch >= 0) & (doses <= self.stretches[stretch, 1])


@dataclass(frozen=True)
class Support:
    cells: DoseCells
    ensemble: Ensemble[DoseDensity]

    def density(self, evidence: Array) -> Array:
        """Each unit's density in each cell, as a multiple of an even spread's."""
        (each,) = infer(self.ensemble.model.masses, self.ensemble.weights, {"evidence": evidence})
        edges = self.cells.edges
        return each.mean(1) * (np.ptp(edges) / np.diff(edges)).astype(np.float32)

    def flags(self, density: Array, doses: Array) -> Array:
        """`doses` is (1, doses) for a grid, or (units, doses)."""
        dense = np.take_along_axis(density >= _MARGIN * LEAST_DENSITY, self.cells(doses), axis=1)
        return np.asarray(dense & self.cells.seen(doses))


def fit_supports(studies: Sequence[DoseStudy], device: str) -> list[Support | CellError]:
    """Each keeps one bump or two, whichever has the lower loss out of fold."""
    cells = [DoseCells.fit(study.doses) for study in studies]
    plans = [_plan(*pair, bumps) for pair in zip(studies, cells, strict=True) for bumps in (1, 2)]
    results = train_folds(plans, device)
    supports: list[Support | CellError] = []
    for own, *pair in zip(cells, results[::2], results[1::2], strict=True):
        best = min(pair, key=_loss)
        supports.append(best if isinstance(best, CellError) else Support(own, best))
    return supports


def _loss(result: Ensemble[DoseDensity] | CellError) -> float:
    if isinstance(result, CellError):
        return np.inf
    return sum(member.validation_loss for member in result.members)


def _plan(study: DoseStudy, cells: DoseCells, bumps: int) -> FoldPlan[DoseDensity]:
    evidence, doses, seed = study.evidence[:_MOST_ROWS], study.doses[:_MOST_ROWS], study.seed
    rows = len(doses) * (_FOLDS - 1) // _FOLDS
    batch, steps = (128, 240) if rows < 800 else (256, 400)
    budget = budget_of(steps, rows, batch, 0.03)
    columns = {"evidence": evidence, "cell": cells(doses)}
    counts = np.bincount(columns["cell"], minlength=len(cells.edges) - 1)
    start = {"log_widths": np.log(counts + 0.3)[:, None]}
    model = DoseDensity(evidence.shape[1], len(counts), rows, bumps)
    return FoldPlan(model, columns, deal_folds(doses, _FOLDS, seed), seed, budget, start)
