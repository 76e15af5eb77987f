"""From a file's bytes to its cells: delimited text, workbooks, Parquet and Stata."""

import csv
import datetime
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO, TextIOWrapper
from itertools import islice
from statistics import median_low
from typing import Any

import chardet
import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook

from unitmech.errors import InputError, suggest
from unitmech.tables.columns import quoted
from unitmech.tables.options import check_size

_TEXT = pd.StringDtype("pyarrow")

_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "whitespace"}
_SPACED_NUMBERS = re.compile(r"(^| )[-+.,\d]+ +[-+.,\d]+ +[-+.,\d]+( |$)")


@dataclass(frozen=True)
class Grid:
    """Cells as text, indexed by line and by position. An empty cell is NA."""

    cells: pd.DataFrame
    widths: pd.Series
    """How many cells each line of the file has."""
    description: str
    separator: str = ""
    numeric: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Which cells a workbook stores as numbers."""


def read_text(raw: bytes, encoding: str | None) -> Grid:
    # In a table, Western accents would often pass for Baltic ones.
    known: dict[str, Any] = {
        "encoding_era": chardet.EncodingEra.MODERN_WEB,
        "exclude_encodings": ["cp1257"],
    }
    encoding = encoding or chardet.detect(raw, max_bytes=len(raw), **known)["encoding"]
    if encoding is None:
        raise InputError("it is not text, a workbook, Parquet or Stata. Save it as UTF-8 CSV.")
    try:
        data = raw if encoding == "ascii" and raw.isascii() else raw.decode(encoding).encode()
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{error}. Name its encoding, as in --encoding cp1252.") from None
    # Fixed-width exports pad their text with NUL.
    data = data.removeprefix("\ufeff".encode()).replace(b"\0", b"")
    dialect = _sniff(data)
    description = f"{_SEPARATORS[dialect.delimiter]}-separated text"
    if not re.match("(?i)ascii|utf.?8", encoding):
        description += f" in {encoding} (--encoding names another)"
    try:
        cells, widths = _split(_unpadded(data, dialect.delimiter), dialect)
    except pa.ArrowInvalid:
        raise InputError("a row runs on for megabytes. Look for an unpaired quote.") from None
    return Grid(cells, widths, description, dialect.delimiter)


def _sniff(data: bytes) -> csv.Dialect:
    lines = filter(str.strip, TextIOWrapper(BytesIO(data), "utf-8"))
    sample = [line[:100_000] for line in islice(lines, 100)]
    if not sample:
        raise InputError("it is empty.")
    found = clevercsv.Detector().detect("".join(sample)[:100_000], delimiters=list(_SEPARATORS))
    dialect = csv.excel()
    dialect.delimiter = found.delimiter if found and found.delimiter else ","
    dialect.quotechar = "'" if found and found.quotechar == "'" else '"'
    dialect.escapechar = "\\" if found and found.escapechar == "\\" else None
    # Aligned columns often have one tab among the spaces, which then passes for the separator.
    spaced = sum(any(map(_SPACED_NUMBERS.search, line.split("\t"))) for line in sample)
    if dialect.delimiter == "\t" and spaced > len(sample) / 2:
        dialect.delimiter = " "
    return dialect


def _unpadded(data: bytes, separator: str) -> bytes:
    """Without the spaces that align columns, or that stand between a quote and a separator."""
    if separator == " ":
        return b"\n".join(b" ".join(line.split()) for line in data.splitlines())
    if b'"' not in data:
        return data
    mark = re.escape(separator).encode()
    data = re.sub(b'" +(?=%b|[\r\n]|$)' % mark, b'"', data)
    return re.sub(b'%b +"' % mark, separator.encode() + b'"', data) if b' "' in data else data


def _split(data: bytes, dialect: csv.Dialect) -> tuple[pd.DataFrame, pd.Series]:
    """Arrow parses the lines of the usual width, and hands back the others."""
    sample = list(islice((len(cells) for _, cells in _records(data, dialect) if cells), 100))
    width, most = median_low(sample), max(sample)
    count = (data.count(b"\n") or data.count(b"\r")) + (data[-1] not in b"\r\n")
    check_size(count - 1, width)
    types, ragged = {str(place): pa.large_string() for place in range(width)}, {}

    def set_aside(row: pa.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    table = pa.csv.read_csv(
        pa.BufferReader(data),
        pa.csv.ReadOptions(use_threads=False, block_size=2**23, column_names=list(types)),
        pa.csv.ParseOptions(
            delimiter=dialect.delimiter,
            quote_char=dialect.quotechar,
            escape_char=dialect.escapechar or False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pa.csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True),
    )
    lines = pd.RangeIndex(1, count + 1)
    if len(table) + len(ragged) != count:
        # Some cell spans lines, or a stray quote has swallowed them.
        lines = pd.Index([line for line, _ in _records(data, dialect)])
    cells = table.to_pandas(types_mapper=lambda _: _TEXT).set_axis(range(width), axis=1)
    cells.index = lines.delete(list(ragged))
    widths = pd.Series(width, lines)
    if ragged:
        rows = [next(csv.reader([text[:100_000]], dialect)) for text in ragged.values()]
        widths.iloc[list(ragged)] = [*map(len, rows)]
        # One very long line must not widen the whole table.
        rows = [[*row[:most], *[""] * (most - len(row)), "".join(row[most:])] for row in rows]
        cells = pd.concat([_as_text(pd.DataFrame(rows, lines[list(ragged)])), cells]).sort_index()
    return cells, widths


def _records(data: bytes, dialect: csv.Dialect) -> Iterator[tuple[int, list[str]]]:
    """Each record, with the line on which it starts."""
    reader, start = csv.reader(TextIOWrapper(BytesIO(data), "utf-8"), dialect, strict=True), 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {start} has an unpaired quote ({error}). Correct it.") from None


def _as_text(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.mask(cells == "").astype(_TEXT)


def read_sheet(raw: bytes, wanted: str | None) -> Grid:
    try:
        book = CalamineWorkbook.from_filelike(BytesIO(raw))
        if wanted is not None and wanted not in book.sheet_names:
            raise InputError(f"it has no sheet {wanted!r}. {suggest(wanted, book.sheet_names)}")
        names = book.sheet_names if wanted is None else [wanted]
        merges = not raw.startswith(b"mimetype", 30)  # calamine reads none from OpenDocument
        loaded = (book.get_sheet_by_name(name, load_merged_cells=merges) for name in names)
        sheets = [sheet for sheet in loaded if sheet.height]
    except CalamineError as error:
        raise InputError(f"it is not a readable workbook ({error}). Save it as CSV.") from None
    if not sheets:
        raise InputError("it is empty.")
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    check_size(sheet.height - 1, sheet.width)
    description = f"sheet {sheet.name!r}"
    if len(sheets) > 1:
        description += f", the largest of {len(sheets)} (--sheet picks another)"
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else []:
        # A cell merged down over several rows belongs to each of them.
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    values = pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object)
    widths = pd.Series(values.shape[1], values.index)
    numeric = values.map(lambda cell: isinstance(cell, float))
    return Grid(_as_text(values.map(_spell)), widths, description, numeric=numeric)


def _spell(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return str(cell)


def read_typed(raw: bytes, kind: str, notes: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """A Parquet or Stata file's columns, and their names. Stata's labelled values stay numbers."""
    try:
        if kind == "Parquet":
            metadata = pa.parquet.read_metadata(pa.BufferReader(raw))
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
    names, columns = [*map(str, frame)], [_plain(values) for _, values in frame.items()]
    if nested := [name for name, values in zip(names, columns, strict=True) if values is None]:
        notes.append(f"Dropped for holding lists or bytes: {quoted(nested)}.")
    return pd.DataFrame({n: kept for n, kept in enumerate(columns) if kept is not None}), names


def _plain(values: pd.Series) -> pd.Series | None:
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object)
    if values.dtype.kind == "m":
        return values.dt.total_seconds()
    if values.dtype.kind == "M":
        return pd.to_datetime(values, utc=True).dt.tz_localize(None)
    if isinstance(next(iter(values.dropna()), ""), dict | list | np.ndarray | bytes):
        return None
    long_integers = values.dtype.kind in "iu" and (values > 2**53).any()
    return values.astype(float if values.dtype.kind in "biuf" and not long_integers else _TEXT)
