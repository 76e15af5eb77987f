"""Finding a table's header below any titles, and the names that it gives."""

import re

import numpy as np
import pandas as pd

from unitmech.errors import InputError
from unitmech.tables.numbers import looks_numeric
from unitmech.tables.pattern import Pattern
from unitmech.tables.records import Record


def find_header(head: list[Record], pattern: Pattern) -> tuple[Record | None, int]:
    """The header, if there is one, and the index of the first record of data."""
    wide = [n for n, record in enumerate(head) if len(record.filled()) >= 0.75 * pattern.filled]
    if not pattern.numeric:
        return head[wide[0]], wide[0] + 1
    counts = [pattern.count(record) for record in head]
    first = next((n for n in wide if counts[n].numbers and not counts[n].words), len(head))
    candidates = [n for n in range(first) if _is_naming(head[n], pattern)]
    if not candidates:
        if first < len(head) and _counts_up(head[first], pattern):
            return head[first], first + 1
        return None, next((n for n in range(first) if _holds_data(head[n], pattern)), first)
    best = max(candidates, key=lambda n: _merit(head[n], pattern))
    units = best + 1 < first and _gives_units(head[best + 1], pattern)
    return head[best], best + 1 + units


def column_names(header: Record | None, body: list[Record], separator: str) -> list[str]:
    """An unnamed column's name is empty."""
    widths = [len(record.cells) for record in body] or [0]
    usual = max(set(widths), key=widths.count)
    if header is None:
        return [""] * usual
    names = [" ".join(cell.split()) for cell in header.cells]
    if names[0].startswith("#") and (names[0] != "#" or len(names) == usual + 1):
        # numpy writes its header as a comment.
        names[0] = names[0].lstrip("# ")
        if len(names) == usual + 1 and not names[0]:
            del names[0]
    if usual == len(names) + 1 and _has_row_names(body, usual):
        return ["", *names]
    if separator == " " and body and len(names) != usual:
        raise InputError(
            f"the header on line {header.line} has {len(names)} names for {usual} columns. "
            "Quote names that hold spaces, or separate the columns with tabs or commas."
        )
    return names


def _is_naming(record: Record, pattern: Pattern) -> bool:
    """Names can be numbers, such as wavelengths, but unlike a row with a typo they are in order."""
    numbers, words = pattern.count(record)
    # pandas and R leave the first name empty, above their row labels.
    named = len(record.filled()) + (not record.cells[0])
    if not words or named <= pattern.filled / 2:
        return False
    steps = np.diff(pd.Series(pd.to_numeric(record.cells, errors="coerce")).dropna())
    return words >= numbers or bool((steps > 0).all() or (steps < 0).all())


def _merit(record: Record, pattern: Pattern) -> tuple[float, ...]:
    """A comment may hold as many separators as the header, and a row of units repeats itself."""
    comment = record.cells[0].startswith("#")
    misfit = max(0, abs(len(record.cells) - pattern.width) - 1)
    return -misfit, not comment, len(set(record.filled())), record.line * (1 if comment else -1)


def _holds_data(record: Record, pattern: Pattern) -> bool:
    numbers, words = pattern.count(record)
    return numbers > words or pattern.is_familiar(record)


def _gives_units(record: Record, pattern: Pattern) -> bool:
    numbers, words = pattern.count(record)
    return words > 0 and not numbers and not pattern.is_familiar(record)


def _counts_up(record: Record, pattern: Pattern) -> bool:
    """Whether its numbers name the columns, as 0, 1, 2 or as successive years do."""
    cells = list(filter(None, record.at(pattern.numeric)))
    if len(cells) < 3 or not re.fullmatch(r"0|(19|20)\d\d", cells[0]):
        return False
    return cells == [str(int(cells[0]) + step) for step in range(len(cells))]


def _has_row_names(body: list[Record], width: int) -> bool:
    """R writes no header above its row names. A trailing separator also adds a field."""
    whole = [record.cells for record in body if len(record.cells) == width]
    labels = [cells[0] for cells in whole]
    plain = all(label.isdigit() or not looks_numeric(label) for label in labels)
    return plain and len(set(labels)) == len(labels) and any(cells[-1] for cells in whole)
