"""Reading a user's table, whatever its format, and saying what was read."""

import gzip
import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from unitmech.errors import InputError, at
from unitmech.tables.cells import interpret
from unitmech.tables.columns import Table, find_columns, quoted
from unitmech.tables.formats import Grid, read_sheet, read_text, read_typed
from unitmech.tables.layout import find_table, without_totals
from unitmech.tables.options import MAX_BYTES, Reading

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(path: Path, options: Reading | None = None) -> Table:
    """Columns come as floats, dates or text, with NaN in the gaps. The index is the file's line."""
    try:
        with at(str(path)):
            return _read(path, options or Reading())
    finally:
        # Arrow would keep the memory of the text cells, several times the size of the file.
        pa.default_memory_pool().release_unused()


def read_grid(path: Path, options: Reading, notes: list[str]) -> Grid:
    """The table's rows under its columns' names, before any text is taken for a number."""
    raw = _bytes(path)
    stata = raw.startswith(b"<stata_dta>") or ".dta" in path.name.lower()[-7:]
    if stata or raw.startswith(b"PAR1"):
        frame, names = read_typed(raw, kind := "Stata" if stata else "Parquet", notes)
        grid = Grid(frame, pd.Series(), kind)
    else:
        workbook = raw.startswith(_WORKBOOKS)
        grid = read_sheet(raw, options.sheet) if workbook else read_text(raw, options.encoding)
        frame, names = find_table(grid, notes)
    if frame.empty:
        raise InputError("it has no rows of data.")
    named = _distinct_names(frame, names, notes)
    if dropped := find_columns(named.values(), options.drop):
        named = {place: name for place, name in named.items() if name not in dropped}
        if not named:
            raise InputError("every column is dropped. Drop fewer.")
        notes.append(f"Dropped as asked: {quoted(dropped)}.")
    cells, numeric = frame[list(named)].rename(columns=named), grid.numeric.rename(columns=named)
    return replace(grid, cells=cells, numeric=numeric)


def _read(path: Path, options: Reading) -> Table:
    notes: list[str] = []
    grid = read_grid(path, options, notes)
    frame = without_totals(interpret(grid, options, notes), notes)
    gaps = frame.isna()
    if empty := list(frame.columns[gaps.all()]):
        frame, gaps = frame.drop(columns=empty), gaps.drop(columns=empty)
        notes.append(f"Dropped as empty: {quoted(empty)}.")
    if (unused := gaps.all(axis=1)).any():
        frame, gaps = frame[~unused], gaps[~unused]
    if frame.empty:
        raise InputError("it has no rows of data.")
    summary = f"Read {len(frame):,} rows and {frame.shape[1]:,} columns from {grid.description}."
    return Table(frame, (summary, *notes, *_describe(frame, gaps.sum())), tuple(empty))


def _bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            packed = stream.peek(2).startswith(b"\x1f\x8b")
            raw = (gzip.GzipFile(fileobj=stream) if packed else stream).read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("its gzip stream is damaged or cut short. Copy it again.") from None
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}.") from None
    if len(raw) > MAX_BYTES:
        raise InputError(f"it is over the limit of {MAX_BYTES // 10**6} MB. Save a sample.")
    if not raw:
        raise InputError("it is empty.")
    return raw


def _distinct_names(frame: pd.DataFrame, names: list[str], notes: list[str]) -> dict[int, str]:
    """A name of its own for each column. Margins, with no name and no cells, get none."""
    used = [place for place in frame if names[place] or frame[place].notna().any()]
    names = [names[place] or f"column {n}" for n, place in enumerate(used, 1)]
    # A name with its position added may be another column's own.
    while repeated := [name for name, count in Counter(names).items() if count > 1]:
        notes.append(f"Added its position to each repeated name: {quoted(repeated)}.")
        names = [f"{name} ({n})" if name in repeated else name for n, name in enumerate(names, 1)]
    return dict(zip(used, names, strict=True))


def _describe(frame: pd.DataFrame, gaps: pd.Series) -> list[str]:
    groups = {
        "Text": [name for name in frame if frame[name].dtype.kind == "O"],
        "Dates": [name for name in frame if frame[name].dtype.kind == "M"],
        f"Missing cells ({gaps.sum():,})": list(gaps.index[gaps > 0]),
    }
    return [f"{kind}: {quoted(names)}." for kind, names in groups.items() if names]
