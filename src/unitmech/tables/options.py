"""What a user can say about a file where it is ambiguous, and how large a table may be."""

from typing import Literal

from unitmech.errors import InputError
from unitmech.schema import Schema

MAX_BYTES = 600_000_000
MIN_ROWS = 50
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 25_000_000


class Reading(Schema):
    drop: tuple[str, ...] = ()
    """Columns to leave out. Their cells are never interpreted."""
    keep: tuple[str, ...] = ()
    """Columns to use as they are, although they look like identifiers or hold a code like -999."""
    encoding: str | None = None
    sheet: str | None = None
    """A workbook's sheet. The default is the largest."""
    decimal: Literal[".", ","] | None = None
    dates: Literal["dmy", "mdy"] | None = None
    missing: tuple[str, ...] | None = None
    """Codes for a missing cell, each as CODE or COLUMN=CODE. An empty list says there are none."""


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows by {columns:,} columns is over the limit of {MAX_ROWS:,} rows, "
            f"{MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. Save a sample or fewer columns."
        )
