"""From columns of text to numbers, dates or text. A column that is nearly one is refused."""

from typing import NoReturn
from unicodedata import normalize

import numpy as np
import pandas as pd

from unitmech.errors import InputError
from unitmech.tables.dates import look_like_dates, parse_dates, parse_hours
from unitmech.tables.numbers import (
    MISSING_NUMBER,
    MISSING_TEXT,
    Numbers,
    find_sentinels,
    parse_numbers,
)
from unitmech.tables.options import Reading

_MOSTLY = 0.8
_FEW_VALUES = 8
"""So few numbers and a recurring word, as in 1, 2, 3 and "4+", are a scale, and read as text."""


def interpret(
    frame: pd.DataFrame, options: Reading, separator: str, notes: list[str]
) -> pd.DataFrame:
    """`separator` is empty where the file stores numbers as numbers."""
    codes = {code.casefold() for code in options.missing or ()}
    columns: dict[str, pd.Series] = {}
    unsettled: dict[str, tuple[pd.Series, Numbers]] = {}
    marks = set()
    for name in frame:
        if not isinstance(frame[name].dtype, pd.StringDtype):
            columns[name] = frame[name]
            continue
        cells = _without(frame[name].fillna("").str.strip(), MISSING_TEXT | codes)
        values = _without(cells, MISSING_NUMBER)
        numbers = parse_numbers(values) if _worth_parsing(values) else None
        if numbers is None or not _holds_numbers(values, numbers, notes):
            columns[name] = _not_numbers(cells, values, options, name, notes)
        elif numbers.mark is None and (numbers.point != numbers.comma)[numbers.readable].any():
            unsettled[name] = values, numbers
        else:
            marks.add(numbers.mark)
            columns[name] = _read(values, numbers, options.decimal or numbers.mark or ".", notes)
    for name, (values, numbers) in unsettled.items():
        mark = options.decimal or _settle(values, numbers, marks - {None}, separator)
        columns[name] = _read(values, numbers, mark, notes)
    if "," in ({options.decimal} if options.decimal else marks):
        notes.append("Read commas in numbers as decimal marks.")
    full = {name: columns.pop(name).reindex(frame.index) for name in frame}
    return pd.DataFrame({n: _blank_codes(v, n, options, notes) for n, v in full.items()})


def _without(cells: pd.Series, codes: frozenset[str]) -> pd.Series:
    return cells[~cells.str.lower().isin(codes)]


def _worth_parsing(values: pd.Series) -> bool:
    """A look at every 100th cell spares long columns of text the full parse."""
    if len(values) < 5000:
        return len(values) > 0
    return bool(parse_numbers(values[::100]).readable.any())


def _holds_numbers(values: pd.Series, numbers: Numbers, notes: list[str]) -> bool:
    """Whether it is meant to: mostly numbers, or many different ones beside a few codes."""
    share, words = numbers.readable.mean(), values[~numbers.readable]
    if words.empty:
        return True
    few = values[numbers.readable].nunique() <= _FEW_VALUES
    scale = few and words.value_counts().min() > 1
    if not scale and (share >= _MOSTLY or (not few and words.nunique() <= _FEW_VALUES)):
        return True
    if share > 0.25:
        notes.append(
            f"Read {values.name!r} as text, as {1 - share:.0%} of its cells are not numbers in "
            f"one unit, such as {words.iloc[0][:40]!r}."
        )
    return False


def _read(values: pd.Series, numbers: Numbers, mark: str, notes: list[str]) -> pd.Series:
    read = numbers.read(mark)
    if np.isnan(read).any():
        _refuse(values[np.isnan(read)], f"numbers with {mark!r} as the decimal mark")
    if numbers.unit:
        how = "as fractions" if numbers.unit == "%" else f"without {numbers.unit!r}"
        notes.append(f"Read the numbers of {values.name!r} {how}.")
    return pd.Series(read, values.index)


def _settle(values: pd.Series, numbers: Numbers, marks: set[str | None], separator: str) -> str:
    """The decimal mark of a column such as 1,250 and 3,500, which reads both ways."""
    cell = values[(numbers.point != numbers.comma) & numbers.readable].iloc[0]
    if "." in cell and not separator:
        return "."
    if len(marks) == 1:
        return str(*marks)
    dotted = values.str.contains(".", regex=False).all()
    if not marks and (separator == "," or (dotted and separator != ";")):
        return "."
    raise InputError(
        f"column {values.name!r}: the mark in {cell!r} could be decimal or group thousands. "
        "Name the decimal mark with --decimal . or --decimal ,"
    )


def _not_numbers(
    cells: pd.Series, values: pd.Series, options: Reading, name: str, notes: list[str]
) -> pd.Series:
    if len(values) == 0:
        return _text(cells)
    lower = values.str.lower()
    if lower.isin(["true", "false"]).all():
        return (lower == "true").astype(float)
    if (hours := parse_hours(values)) is not None:
        notes.append(f"Read the times of {name!r} as hours.")
        return hours
    if (dated := look_like_dates(values)).mean() >= _MOSTLY:
        dates = parse_dates(values[dated], options.dates, name).reindex(values.index)
        if dates.isna().any():
            _refuse(values[dates.isna()], "dates in one order")
        return dates
    return _text(cells)


def _text(cells: pd.Series) -> pd.Series:
    """Spellings that look alike, such as composed and decomposed accents, become one level."""
    index, distinct = pd.factorize(cells)
    plain = [" ".join(normalize("NFKC", cell).replace("\0", "").split()) for cell in distinct]
    return pd.Series(np.array(plain, dtype=object)[index], cells.index)


def _refuse(faults: pd.Series, expected: str) -> NoReturn:
    raise InputError(
        f"column {faults.name!r} holds {expected}, but line {faults.index[0]} has "
        f"{faults.iloc[0][:40]!r}. Correct it, declare it with --missing, or --drop the column."
    )


def _blank_codes(column: pd.Series, name: str, options: Reading, notes: list[str]) -> pd.Series:
    if column.dtype.kind != "f":
        return column
    column = column.where(np.isfinite(column))
    if options.missing is not None:
        return column.mask(column.isin(pd.to_numeric(list(options.missing), errors="coerce")))
    for code in find_sentinels(column.to_numpy()):
        notes.append(
            f"Took {code:.0f} in {name!r} as missing ({(column == code).sum():,} cells): it lies "
            "far from the other values. --missing NA keeps it."
        )
        column = column.mask(column == code)
    return column
