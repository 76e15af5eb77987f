"""`cells.csv`: the fixed columns, one column a metric, then `parameters` and `note`."""

import csv
import io
import re
from collections.abc import Sequence

from unitmech.errors import InputError
from unitmech.evidence.measurements import CellResult
from unitmech.evidence.protocol.design import Design

DIGITS = 6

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
