"""What a row of data looks like, judged from a file's first records."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple, Self

from unitmech.tables.numbers import MISSING_NUMBER, looks_numeric
from unitmech.tables.records import Record

PROSE = re.compile(r"#+(\s|$)")
"""How a comment starts, unlike an identifier such as #12."""


class Count(NamedTuple):
    numbers: int
    words: int


@dataclass(frozen=True)
class Pattern:
    """`width` and `filled` are the usual numbers of cells, and of cells that are not empty."""

    width: float
    filled: float
    numeric: list[int]
    """The columns of numbers or dates."""
    levels: frozenset[tuple[int, str]]
    """The words that recur in a column, each with that column."""

    @classmethod
    def of(cls, head: list[Record]) -> Self:
        below_titles = head[len(head) // 4 :]
        widths = [len(record.cells) for record in below_titles]
        words = Counter(
            (place, cell)
            for record in head
            if not PROSE.match(record.cells[0])
            for place, cell in enumerate(map(str.strip, record.cells))
            if cell.casefold() not in MISSING_NUMBER and not cell.startswith("#")
        )
        return cls(
            median(widths),
            median(len(record.filled()) for record in below_titles),
            [place for place in range(max(widths)) if _is_numeric(below_titles, place)],
            frozenset(key for key, n in words.items() if n > 1 and not looks_numeric(key[1])),
        )

    def count(self, record: Record) -> Count:
        """What it has in the numeric columns."""
        return _count(record.at(self.numeric))

    def is_familiar(self, record: Record) -> bool:
        return not self.levels.isdisjoint(enumerate(map(str.strip, record.cells)))

    def is_remark(self, record: Record, width: int) -> bool:
        """Whether it has neither a row's shape nor anything in common with the rows."""
        numbers, words = self.count(record)
        misshapen = words > 0 or len(record.cells) != width or len(record.filled()) == 1 < width
        return misshapen and not numbers and not self.is_familiar(record)


def _is_numeric(records: list[Record], place: int) -> bool:
    numbers, words = _count([cell for record in records for cell in record.at([place])])
    return numbers > (words if len(records) < 10 else 2 * words)


def _count(cells: list[str]) -> Count:
    present = [cell for cell in cells if cell.casefold() not in MISSING_NUMBER]
    numbers = sum(map(looks_numeric, present))
    return Count(numbers, len(present) - numbers)
