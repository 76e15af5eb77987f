"""Finding the table among a file's records: below titles and a header, above totals and notes."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from unitmech.errors import InputError
from unitmech.tables.header import column_names, find_header
from unitmech.tables.pattern import PROSE, Pattern
from unitmech.tables.records import Record, Records
from unitmech.tables.summaries import SUMMARY

_SAMPLE = 200
_CHUNK_CELLS = 200_000


def lay_out(source: Records, notes: list[str]) -> pd.DataFrame:
    """The table's cells as text, indexed by line. An unnamed column's name is empty."""
    head = list(islice(source.records, _SAMPLE))
    if not head:
        raise InputError("it is empty.")
    pattern = Pattern.of(head)
    header, start = find_header(head, pattern)
    names = column_names(header, head[start:], source.separator)
    skipped = [record.line for record in head[:start] if record is not header]
    body = _body(chain(head[start:], source.records), names, pattern, skipped)
    frame = _frame(_rectangular(body, len(names), source.separator, notes), len(names))
    frame.columns = names
    if header is None:
        notes.append("Found no header: the columns are named 'column 1', 'column 2' and so on.")
    if skipped:
        lines = ", ".join(map(str, skipped[:8])) + (", ..." if len(skipped) > 8 else "")
        notes.append(f"Skipped what is not data (titles, units, totals, notes): line {lines}.")
    return frame


def _body(
    records: Iterator[Record], names: list[str], pattern: Pattern, skipped: list[int]
) -> Iterator[Record]:
    """The records of data. The latest are held back, since they may turn out to be a footer."""
    recent: list[Record] = []
    for record in records:
        cells = record.cells
        comment = cells[0].startswith("#") and _is_comment(record, len(names), pattern)
        if comment or cells == names or cells[0].casefold() == "subtotal":
            skipped.append(record.line)
            continue
        recent.append(record)
        if len(recent) == 2 * _SAMPLE:
            yield from recent[:_SAMPLE]
            del recent[:_SAMPLE]
    while recent and _is_footer(recent[-1], len(names), pattern):
        skipped.append(recent.pop().line)
    skipped.sort()
    yield from recent


def _is_comment(record: Record, width: int, pattern: Pattern) -> bool:
    prose = PROSE.match(record.cells[0]) is not None and len(record.cells) != width
    return prose or pattern.is_remark(record, width)


def _is_footer(record: Record, width: int, pattern: Pattern) -> bool:
    """A word such as Total is no value of a numeric column. In a text column it may be one."""
    labelled = any(map(SUMMARY.fullmatch, record.at(pattern.numeric)))
    return (labelled and not pattern.is_familiar(record)) or pattern.is_remark(record, width)


def _rectangular(
    records: Iterator[Record], width: int, separator: str, notes: list[str]
) -> Iterator[Record]:
    """Some programs leave out a row's trailing empty cells. Any other ragged row is refused."""
    short: list[Record] = []
    writes_empty_cells, last = separator == " ", None
    for last in records:
        cells = last.cells
        if len(cells) > width and "".join(cells[width:]).strip():
            raise _ragged(last, width)
        if len(cells) < width:
            short.append(Record(last.line, cells[:]))
            cells.extend([""] * (width - len(cells)))
        elif not cells[width - 1]:
            writes_empty_cells = True
        yield last
    if short and last and (writes_empty_cells or short[0].line == last.line):
        raise _ragged(short[0], width)
    if short:
        notes.append(
            f"Took the absent last cells of {len(short):,} short rows as missing, "
            f"first on line {short[0].line}."
        )


def _ragged(record: Record, width: int) -> InputError:
    return InputError(
        f"line {record.line} has {len(record.cells)} cells, but the table has {width} columns. "
        "Quote cells that hold the separator, and complete or remove broken rows."
    )


def _frame(records: Iterator[Record], width: int) -> pd.DataFrame:
    """Cells move into Arrow a chunk at a time: Python's strings take eight times the memory."""
    lines: list[int] = []
    columns: list[list[pa.Array]] = [[] for _ in range(width)]
    while chunk := list(islice(records, max(1, _CHUNK_CELLS // max(1, width)))):
        lines.extend(record.line for record in chunk)
        transposed = zip(*(record.cells for record in chunk), strict=False)
        for column, cells in zip(columns, transposed, strict=False):
            column.append(pa.array(cells, pa.string()))
    texts = (pd.arrays.ArrowStringArray(pa.chunked_array(c, pa.string())) for c in columns)
    return pd.DataFrame(dict(enumerate(texts)), index=np.array(lines, dtype=int))
