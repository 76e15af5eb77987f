"""The cell table: as `cells.csv` stores it, and as a gate reads it.

The file has the fixed columns, one column a metric, then `parameters` and `note`.
"""

import csv
import io
import re
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from math import isfinite

from unitmech.errors import InputError
from unitmech.evidence.measurements import CellResult
from unitmech.evidence.protocol.design import Cell, Design
from unitmech.evidence.protocol.gates import Aggregate, Setting

DIGITS = 6
AGGREGATES: dict[Aggregate, Callable[[Sequence[float]], float]] = {
    "mean": statistics.fmean,
    "median": statistics.median,
    "geometric_mean": statistics.geometric_mean,
    "min": min,
    "max": max,
}

_FIRST = ["world", "corruption", "level", "model", "seed", "status", "epochs", "best_epoch"]
_LAST = ["parameters", "note"]
_MAX_NOTE = 500
# A spreadsheet runs text that starts with one of these. A leading quote stops it.
_FORMULA = ("=", "+", "-", "@", "\t", "\r", "'")
_ABSOLUTE_PATH = re.compile(r"""(?<![\w.)\]])/(?:[^/\s'"][^/'"\n]*/)+""")


def shorten(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")


def without_paths(text: str) -> str:
    """An error's message may name this machine's folders, which no ledger may hold."""
    return _ABSOLUTE_PATH.sub("", text)


def as_stored(design: Design, cells: Sequence[CellResult]) -> list[CellResult]:
    """A gate's metric keeps every bit, so that the gate recomputes. The others are shortened."""
    exact = {gate.metric for gate in design.gates}

    def stored(result: CellResult) -> CellResult:
        metrics = {k: v if k in exact else shorten(v) for k, v in result.metrics.items()}
        note = " ".join(without_paths(result.note).split())[:_MAX_NOTE]
        return result.model_copy(update={"metrics": metrics, "note": note})

    return sorted(map(stored, cells), key=lambda result: result.cell)


def write_cells(cells: Sequence[CellResult]) -> str:
    metrics = sorted({name for result in cells for name in result.metrics})
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_guarded, [*_FIRST, *metrics, *_LAST]))
    for result in cells:
        first = [*result.cell, result.status, result.epochs, result.best_epoch]
        row = [*first, *map(result.metrics.get, metrics), result.parameters, result.note]
        writer.writerow(map(_guarded, row))
    return stream.getvalue()


def read_cells(data: bytes, where: str) -> list[CellResult]:
    try:
        header, *rows = csv.reader(io.StringIO(data.decode(), newline=""))
        if header[: len(_FIRST)] != _FIRST or header[-len(_LAST) :] != _LAST:
            raise ValueError("its header is not that of a cell table")
        metrics = [name.removeprefix("'") for name in header[len(_FIRST) : -len(_LAST)]]
        return [_cell(row, metrics) for row in rows]
    except (ValueError, csv.Error) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{where} is damaged ({cause}). Restore it from git.") from None


def _guarded(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA) else value


def _cell(row: list[str], metrics: list[str]) -> CellResult:
    if len(row) != len(_FIRST) + len(metrics) + len(_LAST):
        raise ValueError("a row has the wrong number of fields")
    *cell, status, epochs, best_epoch = (text.removeprefix("'") for text in row[: len(_FIRST)])
    *values, parameters, note = row[len(_FIRST) :]
    fields = {
        "cell": cell,
        "status": status,
        "epochs": epochs or None,
        "best_epoch": best_epoch or None,
        "parameters": parameters or None,
        "note": note.removeprefix("'"),
        "metrics": {name: float(text) for name, text in zip(metrics, values, strict=True) if text},
    }
    return CellResult.model_validate(fields)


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
        self._gaps: dict[str, list[str]] = {}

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
        if metric not in self._gaps:
            self._gaps[metric] = self._gaps_in(metric)
        if gaps := self._gaps[metric]:
            others = f", and {len(gaps) - 1:,} more are not whole" if gaps[1:] else ""
            raise IncompleteError(gaps[0] + others)

    def _gaps_in(self, metric: str) -> list[str]:
        gaps = self.missing()
        for cell in filter(self._results.__contains__, self._planned):
            result = self._results[cell]
            if result.status != "ok":
                gaps.append(f"cell {cell_name(cell)} failed")
            elif not isfinite(result.metrics.get(metric, 0.0)):
                gaps.append(f"{metric} is not finite in cell {cell_name(cell)}")
        return gaps

    def values(self, metric: str, setting: Setting, model: str) -> list[float]:
        """One value a seed."""
        cells = [Cell(*setting, model, seed) for seed in self.design.seeds]
        for cell in cells:
            if metric not in self._results[cell].metrics:
                raise IncompleteError(f"cell {cell_name(cell)} has no {metric}")
        return [self._results[cell].metrics[metric] for cell in cells]
