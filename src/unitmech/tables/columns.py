"""Finding columns by name, and dropping those that cannot inform a model."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from unitmech.errors import InputError, suggest
from unitmech.tables.numbers import parse_numbers

_IDENTIFIER = re.compile(
    r"(?i:(.*[ _.-])?(id|uuid|guid)|id[ _.-].*|index|idx|seqn|no\.?|nr\.?|#|row( ?_?n\w*)?"
    r"|unnamed: \d+)|.*[a-z](Id|ID)"
)


@dataclass(frozen=True)
class Table:
    """`notes` are sentences for the user: what was read, and what was dropped and why."""

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    empty: tuple[str, ...] = ()
    """The columns that were dropped for having no values."""

    def find(self, wanted: str) -> str:
        """As `find_column`, for a column that is needed."""
        name = find_column([*self.frame.columns, *self.empty], wanted)
        if name in self.empty:
            raise InputError(f"every value of column {name!r} is missing. Choose another column.")
        return name


def quoted(names: Sequence[str], most: int = 12) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + rest


def find_column(names: Iterable[str], wanted: str) -> str:
    """The column of that name, but for case and spacing. A headerless file's 'column 9' is '9'."""
    known = list(names)
    if wanted in known:
        return wanted
    for spelling in (wanted, f"column {wanted}"):
        matches = [name for name in known if _folded(name) == _folded(spelling)]
        if len(matches) == 1:
            return matches[0]
    longer = [name for name in known if wanted and _folded(wanted) in _folded(name)]
    hint = f"Did you mean {' or '.join(map(repr, longer[:3]))}?" if longer else None
    raise InputError(f"there is no column {wanted!r}. {hint or suggest(wanted, known)}")


def find_columns(names: Iterable[str], entries: Iterable[str]) -> list[str]:
    """An entry that is no column's name is a list of names, split at commas."""
    known = list(names)
    folded = {*map(_folded, known)}
    lists = ([entry] if _folded(entry) in folded else entry.split(",") for entry in entries)
    return list(dict.fromkeys(find_column(known, name) for listed in lists for name in listed))


def numeric_column(frame: pd.DataFrame, wanted: str, role: str) -> str:
    """As `find_column`, for a column that must hold numbers to serve as `role`."""
    name = find_column(frame.columns, wanted)
    if frame[name].dtype.kind == "f":
        return name
    words = words_in(frame[name])
    example = f" (line {words.index[0]} has {words.iloc[0][:40]!r})" if len(words) else ""
    numeric = list(frame.select_dtypes("float").columns)
    hint = suggest(name, numeric) if numeric else "No column does."
    raise InputError(f"the {role} {name!r} must hold numbers{example}. {hint}")


def words_in(column: pd.Series) -> pd.Series:
    """The cells that are neither numbers nor gaps, as text."""
    cells = column.dropna().astype(str).astype("string[pyarrow]")
    return cells[np.isnan(parse_numbers(cells)[0])]


def informative(frame: pd.DataFrame, keep: Sequence[str] = ()) -> Table:
    """Without constant and identifier columns, other than those in `keep`."""
    constant, identifiers = [], []
    for name in frame.columns.difference(keep, sort=False):
        if frame[name].nunique(dropna=False) <= 1:
            constant.append(name)
        elif _is_identifier(name, frame[name].dropna()):
            identifiers.append(name)
    notes = [f"Dropped as constant: {quoted(constant)}."] if constant else []
    if identifiers:
        notes.append(f"Dropped as identifiers: {quoted(identifiers)}. --keep overrides this.")
    return Table(frame.drop(columns=constant + identifiers), tuple(notes))


def named_like_identifier(name: str) -> bool:
    return _IDENTIFIER.fullmatch(name) is not None


def _is_identifier(name: str, values: pd.Series) -> bool:
    if len(values) < 10 or values.nunique() < 0.95 * len(values) or values.dtype.kind == "M":
        return False
    if values.dtype.kind != "f":
        # Free text is all distinct too, but its words recur.
        return named_like_identifier(name) or values.str.contains(" ").mean() < 0.5
    if (values % 1 != 0).any():
        return False
    counts_rows = values.min() in (0, 1) and np.ptp(values) < 1.1 * len(values)
    unnamed = name == "column 1" and (counts_rows or values.is_monotonic_increasing)
    return (
        named_like_identifier(name) or unnamed or (counts_rows and values.is_monotonic_increasing)
    )


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())
