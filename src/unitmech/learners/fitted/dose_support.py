"""Which doses each unit could have been given, from an estimate of the dose's density."""

from dataclasses import dataclass

import numpy as np

from unitmech.learners.fitted.folds import Ensemble, FoldPlan, deal_folds
from unitmech.models.dose_density import DoseDensity
from unitmech.rows import LEAST_DENSITY, Array
from unitmech.training.budget import Budget
from unitmech.training.inference import CHUNK, infer

_CELLS = 48
_MOST_ROWS = 20_000
_BATCH = 256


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


def plan_density(
    evidence: Array, doses: Array, cells: DoseCells, seed: int
) -> FoldPlan[DoseDensity]:
    """Rows come in random order, with standardised evidence."""
    evidence, doses = evidence[:_MOST_ROWS], doses[:_MOST_ROWS]
    rows = len(doses) * 3 // 4
    epochs = max(12, 300 // -(-rows // _BATCH))
    budget = Budget(
        epochs=epochs,
        patience=epochs,
        batch_size=_BATCH,
        learning_rate=0.03,
        weight_decay=0,
        schedule="cosine",
    )
    columns = {"evidence": evidence, "cell": cells(doses)}
    model = DoseDensity(evidence.shape[1], _CELLS, rows)
    counts = np.bincount(columns["cell"], minlength=_CELLS)[:, None]
    start = {"log_widths": np.log(counts + 0.3) / 2}
    return FoldPlan(model, columns, deal_folds(doses, 4, seed), seed, budget, start)


@dataclass(frozen=True)
class Support:
    cells: DoseCells
    ensemble: Ensemble[DoseDensity]

    def density(self, evidence: Array) -> Array:
        """Each unit's density in each cell, as a multiple of an even spread's."""
        masses = np.empty((len(evidence), _CELLS), np.float32)
        for start in range(0, len(evidence), CHUNK):
            columns = {"evidence": evidence[start : start + CHUNK]}
            (each,) = infer(self.ensemble.model.masses, self.ensemble.weights, columns)
            masses[start : start + CHUNK] = each.mean(1)
        edges = self.cells.edges
        return masses * (np.ptp(edges) / np.diff(edges)).astype(np.float32)

    def flags(self, density: Array, doses: Array) -> Array:
        """`doses` is (1, doses) for a grid, or (units, doses)."""
        dense = np.take_along_axis(density >= LEAST_DENSITY, self.cells(doses), axis=1)
        return np.asarray(dense & self.cells.seen(doses))
