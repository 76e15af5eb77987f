"""The cell table, as a gate reads it."""

from collections import Counter
from collections.abc import Sequence
from math import isfinite

from unitmech.evidence.measurements import CellResult
from unitmech.evidence.protocol.design import Cell, Design
from unitmech.evidence.protocol.gatespec import Setting


class IncompleteError(Exception):
    """The cells cannot give the gate its figures. The message says why."""


def cell_name(cell: Cell) -> str:
    return f"{cell.world}/{cell.corruption}/{cell.level:.15g}/{cell.model}/{cell.seed}"


class CellTable:
    def __init__(self, design: Design, results: Sequence[CellResult]) -> None:
        self.design = design
        self._planned = design.cells()
        self._counts = Counter(result.cell for result in results)
        self._results = {result.cell: result for result in results}

    def surplus(self) -> list[str]:
        planned = set(self._planned)
        return [
            f"cell {cell_name(cell)} " + ("is doubled" if cell in planned else "was not planned")
            for cell, count in self._counts.items()
            if count > 1 or cell not in planned
        ]

    def missing(self) -> list[str]:
        absent = (cell for cell in self._planned if cell not in self._results)
        return [f"cell {cell_name(cell)} is missing" for cell in absent]

    def require_complete(self, metric: str) -> None:
        """Every planned cell counts, whether or not the gate reads it."""
        gaps = self.missing()
        for cell in filter(self._results.__contains__, self._planned):
            result = self._results[cell]
            if result.status != "ok":
                gaps.append(f"cell {cell_name(cell)} failed")
            elif not isfinite(result.metrics.get(metric, 0.0)):
                gaps.append(f"{metric} is not finite in cell {cell_name(cell)}")
        if gaps:
            others = f", and {len(gaps) - 1:,} more are not whole" if gaps[1:] else ""
            raise IncompleteError(gaps[0] + others)

    def values(self, metric: str, setting: Setting, model: str) -> list[float]:
        """One value a seed."""
        cells = [Cell(*setting, model, seed) for seed in self.design.seeds]
        for cell in cells:
            if metric not in self._results[cell].metrics:
                raise IncompleteError(f"cell {cell_name(cell)} has no {metric}")
        return [self._results[cell].metrics[metric] for cell in cells]
