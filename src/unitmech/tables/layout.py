"""Finding the table among a file's records: below titles and a header, above totals and notes."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from statistics import median

import numpy as np
import pandas as pd
import pyarrow as pa

from unitmech.errors import InputError
from unitmech.tables.numbers import MISSING_NUMBER, looks_numeric
from unitmech.tables.records import Record, Records

_SAMPLE = 200
_CHUNK_CELLS = 200_000
_TOTAL = re.compile(
    r"(grand |sub-?)?(totals?|sum|summe|gesamt|totale|totaal|mean|average|avg|median)( of .*)?:?",
    re.IGNORECASE,
)


def lay_out(source: Records, notes: list[str]) -> pd.DataFrame:
    """The table's cells as stripped text, indexed by line. An unnamed column's name is empty."""
    head = list(islice(source.records, _SAMPLE))
    if not head:
        raise InputError("it is empty.")
    numeric = _numeric_columns(head)
    header, start = _find_header(head, numeric)
    names = _names(header, head[start:], source.separator)
    skipped = [record.line for record in head[:start] if record is not header]
    body = _body(chain(head[start:], source.records), names, numeric, skipped)
    frame = _frame(_rectangular(body, len(names), source.separator, notes), len(names))
    frame.columns = names
    if header is None:
        notes.append("Found no header: the columns are named 'column 1', 'column 2' and so on.")
    if skipped:
        lines = ", ".join(map(str, skipped[:8])) + (", ..." if len(skipped) > 8 else "")
        notes.append(f"Skipped what is not data (titles, units, totals, notes): line {lines}.")
    return frame


def _filled(record: Record) -> list[str]:
    return [cell.strip() for cell in record.cells if cell.strip()]


def _numeric_columns(head: list[Record]) -> list[int]:
    """The columns of numbers or dates, judged where no title is likely."""
    body = head[len(head) // 4 :]
    found = []
    for place in range(max(len(record.cells) for record in body)):
        counts = [_count(record, [place]) for record in body]
        numbers, words = map(sum, zip(*counts, strict=True))
        if numbers > 2 * words or (numbers > words and len(body) < 10):
            found.append(place)
    return found


def _count(record: Record, numeric: list[int]) -> tuple[int, int]:
    """How many numbers and how many words it has in the numeric columns."""
    cells = [record.cells[place].strip() for place in numeric if place < len(record.cells)]
    present = [cell for cell in cells if cell.casefold() not in MISSING_NUMBER]
    numbers = sum(map(looks_numeric, present))
    return numbers, len(present) - numbers


def _find_header(head: list[Record], numeric: list[int]) -> tuple[Record | None, int]:
    """The header, if there is one, and the index of the first record of data."""
    usual = median(len(_filled(record)) for record in head[len(head) // 4 :])
    wide = [n for n, record in enumerate(head) if len(_filled(record)) >= 0.75 * usual]
    if not numeric:
        return head[wide[0]], wide[0] + 1
    counts = [_count(record, numeric) for record in head]
    first = next((n for n in wide if counts[n][0] and not counts[n][1]), len(head))
    # pandas and R leave the first name empty, above their row labels.
    named = [len(_filled(record)) + (not record.cells[0]) for record in head[:first]]
    above = [n for n in range(first) if named[n] > usual / 2 and _is_naming(head[n], numeric)]
    if not above:
        if first < len(head) and _counts_up(head[first], numeric):
            return head[first], first + 1
        return None, next((n for n in range(first) if counts[n][0] > counts[n][1]), first)
    # A comment may hold as many separators as the header, and a row of units repeats itself.
    width = median(len(record.cells) for record in head[len(head) // 4 :])
    best = max(
        above,
        key=lambda n: (
            -max(0, abs(len(head[n].cells) - width) - 1),
            not head[n].cells[0].startswith("#"),
            len(set(_filled(head[n]))),
            n if head[n].cells[0].startswith("#") else -n,
        ),
    )
    units = best + 1 < first and counts[best + 1][1] and not counts[best + 1][0]
    return head[best], best + 1 + bool(units)


def _is_naming(record: Record, numeric: list[int]) -> bool:
    """Names can be numbers, such as wavelengths, but unlike a row with a typo they are in order."""
    numbers, words = _count(record, numeric)
    if words == 0 or words >= numbers:
        return words > 0
    steps = np.diff(pd.Series(pd.to_numeric(record.cells, errors="coerce")).dropna())
    return bool((steps > 0).all() or (steps < 0).all())


def _counts_up(record: Record, numeric: list[int]) -> bool:
    """Whether its numbers name the columns, as 0, 1, 2 or as successive years do."""
    cells = [record.cells[place].strip() for place in numeric if place < len(record.cells)]
    cells = list(filter(None, cells))
    if len(cells) < 3 or not re.fullmatch(r"0|(19|20)\d\d", cells[0]):
        return False
    return cells == [str(int(cells[0]) + step) for step in range(len(cells))]


def _names(header: Record | None, body: list[Record], separator: str) -> list[str]:
    widths = [len(record.cells) for record in body] or [0]
    usual = max(set(widths), key=widths.count)
    if header is None:
        return [""] * usual
    names = [" ".join(cell.split()) for cell in header.cells]
    if names[0].startswith("#") and (names[0] != "#" or len(names) == usual + 1):
        # numpy writes its header as a comment.
        names[0] = names[0].lstrip("# ")
        names = names[len(names) == usual + 1 and not names[0] :]
    if usual == len(names) + 1 and _has_row_names(body, usual):
        return ["", *names]
    if separator == " " and body and len(names) != usual:
        raise InputError(
            f"the header on line {header.line} has {len(names)} names for {usual} columns. "
            "Quote names that hold spaces, or separate the columns with tabs or commas."
        )
    return names


def _has_row_names(body: list[Record], width: int) -> bool:
    """R writes no header above its row names. A trailing separator also adds a field."""
    whole = [record.cells for record in body if len(record.cells) == width]
    labels = [cells[0] for cells in whole]
    plain = all(label.isdigit() or not looks_numeric(label) for label in labels)
    return plain and len(set(labels)) == len(labels) and any(cells[-1] for cells in whole)


def _body(
    records: Iterator[Record], names: list[str], numeric: list[int], skipped: list[int]
) -> Iterator[Record]:
    """The records of data. The latest are held back, since they may turn out to be a footer."""
    held: list[Record] = []
    recent: list[Record] = []
    for record in records:
        cells = record.cells
        comment = cells[0].startswith("#") and _is_comment(record, len(names), numeric)
        if comment or cells == names or cells[0].casefold() == "subtotal":
            skipped.append(record.line)
            continue
        recent.append(record)
        if len(recent) == 2 * _SAMPLE:
            yield from recent[:_SAMPLE]
            del recent[:_SAMPLE]
    while recent and _is_footer(recent[-1], recent[:-1], len(names), numeric):
        held.append(recent.pop())
    skipped.extend(record.line for record in reversed(held))
    yield from recent


def _is_comment(record: Record, width: int, numeric: list[int]) -> bool:
    numbers, _ = _count(record, numeric)
    return len(record.cells) != width or (bool(numeric) and not numbers)


def _is_footer(record: Record, earlier: list[Record], width: int, numeric: list[int]) -> bool:
    filled = _filled(record)
    labels = {cell for cell in filled if _TOTAL.fullmatch(cell)}
    if labels and not any(labels.intersection(_filled(other)) for other in earlier):
        return True
    numbers, words = _count(record, numeric)
    sparse = len(filled) <= max(1, width // 3) or len(record.cells) != width
    return bool(numeric) and not numbers and (sparse or words > 0)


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
        for column, cells in zip(
            columns, zip(*(r.cells for r in chunk), strict=False), strict=False
        ):
            column.append(pa.array(cells, pa.string()))
    texts = (pd.arrays.ArrowStringArray(pa.chunked_array(c, pa.string())) for c in columns)
    return pd.DataFrame(dict(enumerate(texts)), index=np.array(lines, dtype=int))
