"""A text file or a workbook's sheet as numbered records of text cells."""

import csv
import datetime
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from itertools import islice
from statistics import median_low
from typing import Any, NamedTuple

from unitmech.errors import InputError, suggest
from unitmech.tables.options import check_size

_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "whitespace"}
_SPACED_NUMBERS = re.compile(r"(^| )[-+.,\d]+ +[-+.,\d]+ +[-+.,\d]+( |$)")


class Record(NamedTuple):
    line: int
    cells: list[str]

    def filled(self) -> list[str]:
        return [cell for cell in map(str.strip, self.cells) if cell]

    def at(self, places: list[int]) -> list[str]:
        """Its cells in those columns, as far as it reaches."""
        return [self.cells[place].strip() for place in places if place < len(self.cells)]


@dataclass(frozen=True)
class Records:
    """Empty records are left out. `separator` is empty for a workbook."""

    records: Iterator[Record]
    description: str
    separator: str


def text_records(raw: bytes) -> Records:
    from charset_normalizer import from_bytes

    match = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    data = match.output().removeprefix("\ufeff".encode()) if match else b""
    if not match or data[:100_000].count(b"\0") > len(data[:100_000]) / 5:
        raise InputError("it is not text, a workbook, Parquet or Stata. Save it as UTF-8 CSV.")
    data = data.replace(b"\0", b"")  # Fixed-width exports pad their text with it.
    sample = [line[:100_000] for line in islice(filter(str.strip, _lines(data)), 100)]
    if not sample:
        raise InputError("it is empty.")
    separator, quoting = _dialect(sample)
    width = median_low(
        len(next(_reader([line], separator, quoting, strict=False))) for line in sample
    )
    check_size(max(data.count(b"\n"), data.count(b"\r")) - 1, width)
    description = f"{_SEPARATORS[separator]}-separated text"
    return Records(_parse(_lines(data), separator, quoting), description, separator)


def sheet_records(raw: bytes, wanted: str | None) -> Records:
    from python_calamine import CalamineError, CalamineWorkbook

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
    records = (Record(line, list(map(_spell, row))) for line, row in enumerate(rows, 1))
    return Records((record for record in records if any(record.cells)), description, "")


def _lines(data: bytes) -> Iterator[str]:
    return TextIOWrapper(BytesIO(data), encoding="utf-8", newline=None)


def _dialect(sample: list[str]) -> tuple[str, dict[str, Any]]:
    from clevercsv import Detector

    found = Detector().detect("".join(sample)[:100_000], delimiters=list(_SEPARATORS))
    separator = found.delimiter if found and found.delimiter else ","
    quoting = {
        "quotechar": "'" if found and found.quotechar == "'" else '"',
        "escapechar": "\\" if found and found.escapechar == "\\" else None,
    }
    # Aligned columns often have one tab among the spaces, which then passes for the separator.
    spaced = sum(any(map(_SPACED_NUMBERS.search, line.split("\t"))) for line in sample)
    return " " if separator == "\t" and spaced > len(sample) / 2 else separator, quoting


def _reader(lines: Iterable[str], separator: str, quoting: dict[str, Any], strict: bool) -> Any:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict, **quoting)


def _parse(lines: Iterator[str], separator: str, quoting: dict[str, Any]) -> Iterator[Record]:
    # A space between a closing quote and the separator is padding, not an unpaired quote.
    padding = re.compile(f'" +(?={re.escape(separator)}|$)')
    if separator != " ":
        lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
    reader = _reader(lines, separator, quoting, strict=True)
    start = 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield Record(start, cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {start} has an unpaired quote ({error}). Correct it.") from None


def _spell(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta):
        return str(cell.total_seconds())
    return str(cell).strip()
