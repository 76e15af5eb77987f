"""Which doses each unit could have been given, from an estimate of the dose's density."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unitmech.errors import CellError
from unitmech.methods.dose.problem import Problem
from unitmech.methods.folds import Ensemble, FoldPlan, deal_folds, train_folds
from unitmech.models.dose_density import DoseDensity
from unitmech.rows import LEAST_DENSITY, Array
from unitmech.training.batches import batch_bounds
from unitmech.training.budget import Budget
from unitmech.training.inference import infer

_CELLS = 48
_MOST_ROWS = 20_000
_FOLDS = 3
# An estimate smears mass across an edge of the support, so it must clear a higher bar.
_MARGIN = 2


@dataclass(frozen=True)
class DoseCells:
    """`stretches` is (stretches, 2): the runs of doses that hold no wide gap."""

    edges: Array
    stretches: Array

    @classmethod
    def fit(cls, doses: Array) -> "DoseCells":
        seen = np.unique(doses)
        low, high = np.quantile(seen, [0.002, 0.998], method="nearest")
        edges = np.linspace(low, high, _CELLS + 1)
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


def fit_supports(problems: Sequence[Problem], device: str) -> list[Support | CellError]:
    """Each keeps one bump or two, whichever has the lower loss out of fold."""
    cells = [DoseCells.fit(problem.doses) for problem in problems]
    plans = [_plan(*pair, bumps) for pair in zip(problems, cells, strict=True) for bumps in (1, 2)]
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


def _plan(problem: Problem, cells: DoseCells, bumps: int) -> FoldPlan[DoseDensity]:
    evidence, doses, seed = problem.evidence[:_MOST_ROWS], problem.doses[:_MOST_ROWS], problem.seed
    rows = len(doses) * (_FOLDS - 1) // _FOLDS
    batch, steps = (128, 240) if rows < 800 else (256, 400)
    epochs = -(-steps // len(batch_bounds(rows, batch)))
    budget = Budget(
        epochs=epochs,
        patience=epochs,
        batch_size=batch,
        learning_rate=0.03,
        weight_decay=0,
        schedule="cosine",
    )
    columns = {"evidence": evidence, "cell": cells(doses)}
    start = {"log_widths": np.log(np.bincount(columns["cell"], minlength=_CELLS) + 0.3)[:, None]}
    model = DoseDensity(evidence.shape[1], _CELLS, rows, bumps)
    return FoldPlan(model, columns, deal_folds(doses, _FOLDS, seed), seed, budget, start)
