"""Reading a user's table, whatever its format, and saying what was read."""

import gzip
import struct
import zlib
from collections import Counter
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from unitmech.errors import InputError
from unitmech.tables.cells import interpret
from unitmech.tables.columns import Table, find_column, quoted
from unitmech.tables.layout import lay_out
from unitmech.tables.options import MAX_BYTES, Reading, check_size
from unitmech.tables.records import sheet_records, text_records
from unitmech.tables.summaries import without_summaries

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(path: Path, options: Reading | None = None) -> Table:
    """Columns come as floats, dates or text, with NaN in the gaps. The index is the file's line."""
    try:
        return _read(path, options or Reading())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    finally:
        # Arrow would keep the memory of the text cells, several times the size of the file.
        pa.default_memory_pool().release_unused()


def _read(path: Path, options: Reading) -> Table:
    notes: list[str] = []
    frame, description, separator = _cells(path, options, notes)
    if len(frame) == 0:
        raise InputError("it has no rows of data.")
    frame = _named(frame, notes)
    if dropped := [find_column(frame.columns, name) for name in options.drop]:
        frame = frame.drop(columns=dropped)
        if frame.empty:
            raise InputError("every column is dropped. Drop fewer.")
        notes.append(f"Dropped as asked: {quoted(dropped)}.")
    frame = without_summaries(interpret(frame, options, separator, notes), notes)
    if empty := [name for name in frame if frame[name].isna().all()]:
        frame = frame.drop(columns=empty)
        notes.append(f"Dropped as empty: {quoted(empty)}.")
    frame = frame.dropna(how="all")
    if frame.empty:
        raise InputError("it has no rows of data.")
    summary = f"Read {len(frame):,} rows and {frame.shape[1]:,} columns from {description}."
    return Table(frame, (summary, *notes, *_describe(frame)))


def _cells(path: Path, options: Reading, notes: list[str]) -> tuple[pd.DataFrame, str, str]:
    """The uninterpreted table, the file's format in words, and its separator if it is text."""
    raw = _bytes(path)
    if raw.startswith(b"PAR1"):
        return _stored(raw, "Parquet", notes), "Parquet", ""
    if raw.startswith(b"<stata_dta>") or ".dta" in path.name.lower()[-7:]:
        return _stored(raw, "Stata", notes), "Stata", ""
    source = sheet_records(raw, options.sheet) if raw.startswith(_WORKBOOKS) else text_records(raw)
    return lay_out(source, notes), source.description, source.separator


def _bytes(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        if size <= MAX_BYTES:
            with path.open("rb") as stream:
                packed = stream.peek(2).startswith(b"\x1f\x8b")
                raw = (gzip.GzipFile(fileobj=stream) if packed else stream).read(MAX_BYTES + 1)
            size = len(raw)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("its gzip stream is damaged or cut short. Copy it again.") from None
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}.") from None
    if size > MAX_BYTES:
        raise InputError(f"it is over the limit of {MAX_BYTES // 10**6} MB. Save a sample.")
    if size == 0:
        raise InputError("it is empty.")
    return raw


def _stored(raw: bytes, kind: str, notes: list[str]) -> pd.DataFrame:
    """A table whose file states its types. Stata's labelled values stay numbers."""
    from pyarrow.parquet import read_metadata

    try:
        if kind == "Parquet":
            metadata = read_metadata(pa.BufferReader(raw))
            check_size(metadata.num_rows, metadata.num_columns)
            frame = pd.read_parquet(pa.BufferReader(raw))
        else:
            frame = pd.read_stata(BytesIO(raw), convert_categoricals=False)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, struct.error, StopIteration):
        raise InputError(f"it is not a readable {kind} file. Save or copy it again.") from None
    check_size(*frame.shape)
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    frame.index += 1
    columns = [(str(name), _plain(values)) for name, values in frame.items()]
    if nested := [name for name, values in columns if values is None]:
        notes.append(f"Dropped for holding lists or bytes: {quoted(nested)}.")
    kept = [values.rename(name) for name, values in columns if values is not None]
    return pd.concat(kept, axis=1) if kept else pd.DataFrame()


def _plain(values: pd.Series) -> pd.Series | None:
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object)
    if values.dtype.kind in "biuf":
        return values.astype(float)
    if values.dtype.kind == "m":
        return values.dt.total_seconds()
    if values.dtype.kind == "M":
        return pd.to_datetime(values, utc=True).dt.tz_localize(None)
    if isinstance(next(iter(values.dropna()), ""), dict | list | np.ndarray | bytes):
        return None
    return values.astype("string[pyarrow]")


def _named(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Every column under a name of its own. Margins, with no name and no cells, are not counted."""
    used = [bool(name) or cells.str.strip().str.len().any() for name, cells in frame.items()]
    frame = frame.loc[:, np.array(used, dtype=bool)]
    names = [name or f"column {place}" for place, name in enumerate(frame.columns, 1)]
    if repeated := _repeated(names):
        notes.append(f"Added its position to each repeated name: {quoted(repeated)}.")
    # A name with its position added may be another column's own.
    while repeated:
        names = [f"{name} ({n})" if name in repeated else name for n, name in enumerate(names, 1)]
        repeated = _repeated(names)
    return frame.set_axis(names, axis=1)


def _repeated(names: list[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _describe(frame: pd.DataFrame) -> list[str]:
    gaps = frame.isna().sum()
    groups = {
        "Text": [name for name in frame if frame[name].dtype.kind == "O"],
        "Dates": [name for name in frame if frame[name].dtype.kind == "M"],
        f"Missing cells ({gaps.sum():,})": list(gaps.index[gaps > 0]),
    }
    return [f"{kind}: {quoted(names)}." for kind, names in groups.items() if names]
