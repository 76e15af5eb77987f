"""Finding the table among a file's lines: below titles and a header, above totals and notes."""

import re
from collections import Counter
from statistics import median, mode
from typing import NamedTuple

import numpy as np
import pandas as pd

from unitmech.errors import InputError
from unitmech.tables.formats import Grid
from unitmech.tables.numbers import MISSING, looks_numeric

_SAMPLE = 200
_PROSE = re.compile(r"#+(\s|$)")
"""How a comment starts, unlike an identifier such as #12."""
_SUMMARY = re.compile(
    r"(grand |sub-?)?(totals?|sum|summe|gesamt|totale|totaal|mean|average|avg|median)( of .*)?:?",
    re.IGNORECASE,
)
_CLOSE = 1e-3
"""The relative gap that rounded cells may leave between a summary and its column."""


class _Line(NamedTuple):
    number: int
    cells: list[str]

    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def at(self, places: list[int]) -> list[str]:
        return [self.cells[place] for place in places if place < len(self.cells)]


class _TypicalRow:
    """What a row of data looks like, judged from a file's first lines."""

    def __init__(self, head: list[_Line]) -> None:
        rows = head[len(head) // 4 :]
        widths, lead = [len(row.cells) for row in rows], 1 if len(rows) < 10 else 2
        self.width, self.filled = median(widths), median(len(row.filled()) for row in rows)
        counts = [_count([c for row in rows for c in row.at([n])]) for n in range(max(widths))]
        self.numeric = [n for n, (numbers, words) in enumerate(counts) if numbers > lead * words]
        cells = Counter(
            (place, cell)
            for line in head
            if not _PROSE.match(line.cells[0])
            for place, cell in enumerate(line.cells)
            if cell not in MISSING and not cell.startswith("#")
        )
        self.levels = {key for key, n in cells.items() if n > 1 and not looks_numeric(key[1])}

    def count(self, line: _Line) -> tuple[int, int]:
        """How many numbers, and how many words, it has in the columns of numbers or dates."""
        return _count(line.at(self.numeric))

    def shares_level(self, line: _Line) -> bool:
        """Whether it has a word that recurs in its column."""
        return not self.levels.isdisjoint(enumerate(line.cells))

    def is_remark(self, line: _Line, width: int) -> bool:
        """Whether it has neither a row's shape nor anything in common with the rows."""
        numbers, words = self.count(line)
        misshapen = words > 0 or len(line.cells) != width or len(line.filled()) == 1 < width
        return misshapen and not numbers and not self.shares_level(line)


def _count(cells: list[str]) -> tuple[int, int]:
    present = [cell for cell in cells if cell not in MISSING]
    numbers = sum(map(looks_numeric, present))
    return numbers, len(present) - numbers


def find_table(grid: Grid, notes: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """The table's cells, and its columns' names. An unnamed column's name is empty."""

    def lines(rows: pd.DataFrame) -> list[_Line]:
        cells = zip(rows.index, rows.to_numpy(object, na_value=""), strict=True)
        return [_Line(n, [cell.strip() for cell in row[: grid.widths[n]]]) for n, row in cells]

    blank = _blank_rows(grid.cells)
    cells = grid.cells.drop(blank) if len(blank) else grid.cells
    if not (head := lines(cells.iloc[:_SAMPLE])):
        raise InputError("it is empty.")
    typical = _TypicalRow(head)
    header, start = _find_header(head, typical)
    names = _names(header, head[start:], grid.separator)
    body, width = cells.iloc[start:], len(names)
    # Comments, subtotals and a repeated header are known by their first cell.
    named = next((place for place, name in enumerate(names) if name), 0)
    odd = body[0].str.contains(r"(?i)^\s*(?:#(?:\D|\d+ |$)|subtotal$)", na=False)
    if header is not None:
        odd |= (body[named] == header.filled()[0]).fillna(False)
    within = [line.number for line in lines(body[odd]) if _interrupts(line, names, typical)]
    body = body.drop(within) if within else body
    tail, end = lines(body.iloc[-_SAMPLE:]), len(body)
    while tail and _is_footer(tail.pop(), width, typical):
        end -= 1
    if header is None:
        notes.append("Found no header: the columns are named 'column 1', 'column 2' and so on.")
    above = [line.number for line in head[:start] if line is not header]
    if skipped := [*above, *sorted([*within, *body.index[end:]])]:
        listed = ", ".join(map(str, skipped[:8])) + (", ..." if len(skipped) > 8 else "")
        notes.append(f"Skipped what is not data (titles, units, totals, notes): line {listed}.")
    return _rectangular(body.iloc[:end], width, grid, notes), names


def _blank_rows(cells: pd.DataFrame) -> pd.Index:
    for place in cells:
        if not (blank := cells[place].str.isspace().fillna(True)).all():
            cells = cells[blank]
    return cells.index


def _find_header(head: list[_Line], typical: _TypicalRow) -> tuple[_Line | None, int]:
    """The header, if there is one, and the index of the first line of data."""
    wide = [n for n, line in enumerate(head) if len(line.filled()) >= 0.75 * typical.filled]
    if not typical.numeric:
        return head[wide[0]], wide[0] + 1
    numbers, words = zip(*map(typical.count, head), strict=True)
    first = next((n for n in wide if numbers[n] and not words[n]), len(head))
    candidates = [n for n in range(first) if _could_be_header(head[n], typical)]
    if not candidates:
        if first < len(head) and _counts_up(head[first].at(typical.numeric)):
            return head[first], first + 1
        data = (n for n in range(first) if numbers[n] > words[n] or typical.shares_level(head[n]))
        return None, next(data, first)
    best = max(candidates, key=lambda n: _header_rank(head[n], typical))
    below = best + 1
    units = below < first and words[below] > 0 == numbers[below]
    return head[best], below + (units and not typical.shares_level(head[below]))


def _could_be_header(line: _Line, typical: _TypicalRow) -> bool:
    """Names can be numbers, such as wavelengths, but unlike a row with a typo they are in order."""
    numbers, words = typical.count(line)
    # pandas and R leave the first name empty, above their row labels.
    if not words or len(line.filled()) + (not line.cells[0]) <= typical.filled / 2:
        return False
    steps = np.diff(pd.Series(pd.to_numeric(line.cells, errors="coerce")).dropna())
    return words >= numbers or bool((steps > 0).all() or (steps < 0).all())


def _header_rank(line: _Line, typical: _TypicalRow) -> tuple[float, ...]:
    """A comment may hold as many separators as the header, and a row of units repeats itself."""
    comment = line.cells[0].startswith("#")
    misfit = max(0, abs(len(line.cells) - typical.width) - 1)
    return -misfit, not comment, len(set(line.filled())), line.number * (1 if comment else -1)


def _counts_up(cells: list[str]) -> bool:
    """Whether these numbers name the columns, as 0, 1, 2 or as successive years do."""
    cells = list(filter(None, cells))
    if len(cells) < 3 or not re.fullmatch(r"0|(19|20)\d\d", cells[0]):
        return False
    return cells == [str(int(cells[0]) + step) for step in range(len(cells))]


def _names(header: _Line | None, body: list[_Line], separator: str) -> list[str]:
    usual = mode([len(line.cells) for line in body] or [0])
    if header is None:
        return [""] * usual
    names = [" ".join(cell.split()) for cell in header.cells]
    if names[0].startswith("#") and (names[0] != "#" or len(names) == usual + 1):
        # numpy writes its header as a comment.
        names[0] = names[0].lstrip("# ")
        if len(names) == usual + 1 and not names[0]:
            del names[0]
    if usual == len(names) + 1 and _has_row_names([r.cells for r in body if len(r.cells) == usual]):
        return ["", *names]
    if separator == " " and body and len(names) != usual:
        raise InputError(
            f"the header on line {header.number} has {len(names)} names for {usual} columns. "
            "Quote names that hold spaces, or separate the columns with tabs or commas."
        )
    return names


def _has_row_names(rows: list[list[str]]) -> bool:
    """R writes no header above its row names. A trailing separator also adds a field."""
    labels = [cells[0] for cells in rows]
    plain = all(label.isdigit() or not looks_numeric(label) for label in labels)
    return plain and len(set(labels)) == len(labels) and any(cells[-1] for cells in rows)


def _interrupts(line: _Line, names: list[str], typical: _TypicalRow) -> bool:
    first, width = line.cells[0], len(names)
    prose = _PROSE.match(first) is not None and len(line.cells) != width
    comment = prose or (first.startswith("#") and typical.is_remark(line, width))
    return comment or line.cells == names or first.casefold() == "subtotal"


def _is_footer(line: _Line, width: int, typical: _TypicalRow) -> bool:
    """A word such as Total is no value of a numeric column. In a text column it may be one."""
    labelled = any(map(_SUMMARY.fullmatch, line.at(typical.numeric)))
    return (labelled and not typical.shares_level(line)) or typical.is_remark(line, width)


def _rectangular(body: pd.DataFrame, width: int, grid: Grid, notes: list[str]) -> pd.DataFrame:
    """Some programs leave out a row's trailing empty cells. Any other ragged row is refused."""
    widths = grid.widths.reindex(body.index)
    long, short = body.index[widths > width], body.index[widths < width]
    faults = long.difference(_blank_rows(body.loc[long].iloc[:, width:]))
    if len(short):
        writes_empty_cells = body[width - 1][widths >= width].isna().any() or grid.separator == " "
        if writes_empty_cells or short[0] == body.index[-1]:
            faults = faults.union(short)
        notes.append(
            f"Took the absent last cells of {len(short):,} short rows as missing, "
            f"first on line {short[0]}."
        )
    if len(faults):
        raise InputError(
            f"line {faults[0]} has {widths[faults[0]]} cells, but the table has {width} columns. "
            "Quote cells that hold the separator, and complete or remove broken rows."
        )
    return body.iloc[:, :width]


def without_totals(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Without last rows of sums, means or medians. A row goes only if its numbers bear that out."""
    numeric = [name for name in frame if frame[name].dtype.kind == "f"]
    end = len(frame)
    while end > 1 and frame.iloc[end - 1][numeric].notna().any() and _label(frame, end - 1):
        end -= 1
    for row in range(end, len(frame)):
        if not _summarises(frame[numeric].iloc[row].dropna(), frame.iloc[:end]):
            raise InputError(
                f"line {frame.index[row]} is labelled {_label(frame, row)!r}, but its numbers are "
                "not the sums, means or medians of the rows above. Delete it, or if it is data, "
                "move it up."
            )
    if end == len(frame) > 5 and _ends_in_sums([frame[name].to_numpy() for name in numeric]):
        end -= 1
    notes += [f"Skipped line {line}: it sums up the rows above." for line in frame.index[end:]]
    return frame.iloc[:end]


def _label(frame: pd.DataFrame, row: int) -> str | None:
    """Its word for a summary, unless some of its text is a value that earlier rows have too."""
    text = {name: cell for name, cell in frame.iloc[row].items() if isinstance(cell, str)}
    label = next(filter(_SUMMARY.fullmatch, text.values()), None)
    seen = (frame[name].iloc[:row].eq(cell).any() for name, cell in text.items())
    return None if label is None or any(seen) else label


def _summarises(row: pd.Series, above: pd.DataFrame) -> bool:
    """Whether most of its numbers are a sum, mean or median, to however many decimals."""
    exact = above[row.index].agg(["sum", "mean", "median"]).to_numpy()
    rounded = np.concatenate([exact, *(exact.round(decimals) for decimals in range(6))])
    return np.isclose(row.to_numpy(), rounded, rtol=_CLOSE, atol=0).any(0).mean() > 0.5


def _ends_in_sums(columns: list[np.ndarray]) -> bool:
    """With no label to go by, a sum must also lie far beyond every cell of its column."""
    far = [cells for cells in columns if abs(cells[-1]) / 2 > np.fmax.reduce(abs(cells[:-1]))]
    sums = (np.isclose(cells[-1], np.nansum(cells[:-1]), rtol=_CLOSE, atol=0) for cells in far)
    return bool(far) and all(sums)
