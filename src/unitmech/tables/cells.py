"""From columns of text to numbers, dates or text. A column that is nearly one is refused."""

import shlex
from typing import NoReturn
from unicodedata import normalize

import numpy as np
import pandas as pd

from unitmech.errors import InputError
from unitmech.tables import dates, numbers
from unitmech.tables.columns import find_column, find_columns, quoted
from unitmech.tables.formats import Grid
from unitmech.tables.options import Reading

_MOSTLY = 0.8
_FEW_VALUES = 8
"""So few numbers and a recurring word, as in 1, 2, 3 and "4+", are a scale, and read as text."""


def interpret(grid: Grid, options: Reading, notes: list[str]) -> pd.DataFrame:
    """A cell that a workbook stores as a number shows no decimal mark, and is read under either."""
    frame, stored = grid.cells, grid.numeric
    codes = _declared(options.missing or (), list(frame))
    options = options.model_copy(update={"keep": find_columns(frame, options.keep)})
    columns, marks, unclear = dict(frame.items()), set(), {}
    for name in [name for name in frame if frame[name].dtype == "string"]:
        cells = frame[name].dropna()
        written = cells[~stored[name][cells.index]] if name in stored else cells
        mark = options.decimal or numbers.decimal_mark(written)
        if mark == "," and len(written) < len(cells):
            cells = cells.mask(stored[name], cells.str.replace(".", ","))
        columns[name], numeric = _column(cells, mark or ".", codes[name], options, notes)
        if numeric and mark:
            marks.add(mark)
        elif numeric and len(dotted := written[written.str.contains("[.,][0-9]")]):
            unclear[name] = dotted[dotted.index.isin(columns[name].index)].str.strip()
    for name, cells in unclear.items():
        if len(cells) and _settle(cells, len(columns[name]), marks, grid.separator, notes) == ",":
            columns[name].loc[cells.index] = numbers.parse_numbers(cells, ",")[0]
    if "," in marks:
        notes.append("Read commas in numbers as decimal marks.")
    for name in [name for name, column in columns.items() if column.dtype.kind == "f"]:
        declared = pd.to_numeric([code.replace(",", ".") for code in codes[name]], errors="coerce")
        if (gaps := np.isin(columns[name], [np.inf, -np.inf, *declared])).any():
            columns[name] = columns[name].mask(gaps)
        if name not in options.keep and options.missing != () and len(columns[name]):
            _check_sentinel(columns[name], name, notes)
    return pd.DataFrame(columns, frame.index, copy=False)


def _declared(entries: tuple[str, ...], names: list[str]) -> dict[str, list[str]]:
    """Each column's codes for a missing cell."""
    codes: dict[str, list[str]] = {name: [] for name in names}
    for column, equals, code in (entry.partition("=") for entry in entries):
        for name in [find_column(names, column)] if column and code else names:
            codes[name].append(code if column and code else column + equals + code)
    return codes


def _column(
    cells: pd.Series, mark: str, codes: list[str], options: Reading, notes: list[str]
) -> tuple[pd.Series, bool]:
    """Its values, without the gaps, and whether they were written as numbers."""
    # A float would lose the last digits of a long identifier.
    if len(cells) and cells[:1000].str.fullmatch("[0-9]{17,}").all():
        return _text(cells, notes), False
    if (bare := numbers.bare_numbers(cells, mark)) is not None:
        return pd.Series(bare, cells.index, copy=True), True
    cells = cells.str.strip()
    gaps = cells.isin(numbers.MISSING | (blank := numbers.in_any_case(["", *codes])))
    values, spelled = cells[~gaps], cells[gaps][~cells[gaps].isin(blank)]
    if values.empty and spelled.nunique() <= 1:
        return values.astype(float), False
    numeric = (read := _numbers(values, mark, cells.name in options.keep, notes)) is not None
    if not numeric and len(values):
        read = _times_or_truths(values, options, notes)
    if read is None:
        return _text(pd.concat([values, spelled]).sort_index(), notes), False
    if len(spelled):
        notes.append(f"Took {quoted(sorted(spelled.unique()))} in {cells.name!r} as missing.")
    return read, numeric


def _numbers(cells: pd.Series, mark: str, kept: bool, notes: list[str]) -> pd.Series | None:
    """If it is meant to hold numbers: mostly those, or many different ones beside a few words."""
    if np.isnan(numbers.parse_numbers(cells[:: 1 + len(cells) // 1000], mark)[0]).all():
        return None
    values, unit = numbers.parse_numbers(cells, mark)
    if len(words := cells[np.isnan(values)]):
        share, few = len(words) / len(cells), pd.Series(values).nunique() <= _FEW_VALUES
        text = kept or (few and words.value_counts().min() > 1)
        if not text and (1 - share >= _MOSTLY or (not few and words.nunique() <= _FEW_VALUES)):
            _refuse(words, f"numbers with {mark!r} as the decimal mark (--keep reads it as text)")
        if share < 0.75:
            notes.append(
                f"Read {cells.name!r} as text, as {share:.0%} of its cells are not numbers in "
                f"one unit, such as {words.iloc[0][:40]!r}."
            )
        return None
    if unit:
        how = "as fractions" if unit == "%" else f"without {unit!r}"
        notes.append(f"Read the numbers of {cells.name!r} {how}.")
    return pd.Series(values, cells.index, copy=True)


def _settle(cells: pd.Series, total: int, marks: set[str], separator: str, notes: list[str]) -> str:
    """The decimal mark of a column that does not show it. `cells` are those such as 1,250."""
    if len(marks) == 1:
        return str(*marks)
    cell, dotted = cells.iloc[0], cells.str.contains(".", regex=False).sum() == total
    if marks or not (separator == "," or (dotted and separator != ";")):
        raise InputError(
            f"column {cells.name!r}: the mark in {cell!r} could be decimal or group thousands. "
            "Name the decimal mark with --decimal . or --decimal ,"
        )
    if separator != "," or "," in cell:
        notes.append(f"Read {cell!r} with '.' as the decimal mark. --decimal , overrides this.")
    return "."


def _times_or_truths(cells: pd.Series, options: Reading, notes: list[str]) -> pd.Series | None:
    """Each spelling is read once, and keeps its first line for messages."""
    index = pd.factorize(cells)[0]
    distinct = cells[np.diff(np.maximum.accumulate(index), prepend=-1) > 0]
    if distinct.str.fullmatch("(?i)(true|false)").all():
        read = (distinct.str.lower() == "true").astype(float)
    elif (dated := dates.look_like_dates(distinct)).to_numpy(bool)[index].mean() >= _MOSTLY:
        read = dates.parse_dates(distinct[dated], options.dates).reindex(distinct.index)
        if read.isna().any():
            _refuse(distinct[read.isna()], "dates in one order")
    elif (timed := dates.look_like_times(distinct)).to_numpy(bool)[index].mean() >= _MOSTLY:
        read = dates.parse_times(distinct) if timed.all() else _refuse(distinct[~timed], "times")
        notes.append(f"Read {cells.name!r} as times: {cells.iloc[0]} is {read.iloc[0]:.4g}.")
    else:
        return None
    return read.take(index).set_axis(cells.index)


def _text(cells: pd.Series, notes: list[str]) -> pd.Series:
    """Spellings that look alike, such as composed and decomposed accents, become one level."""
    index, distinct = pd.factorize(cells)
    levels, odd = np.array(distinct, object), np.asarray(distinct.str.contains("[^ -~]|  "), bool)
    levels[odd] = [" ".join(normalize("NFKC", x).replace("\0", "").split()) for x in levels[odd]]
    for kept in distinct[distinct.isin(["NA", "N/A", "#N/A", "NaN", "nan", "NULL", "?"])]:
        option = shlex.quote(f"{cells.name}={kept}")
        notes.append(f"Kept {kept!r} in {cells.name!r} as a value. --missing {option} blanks it.")
    few = pd.Index(levels[:100]).unique()
    if len(alike := few[few.str.casefold().str.rstrip(".").duplicated(keep=False)]):
        notes.append(f"Kept {quoted(list(alike), 4)} in {cells.name!r} as different values.")
    return pd.Series(levels[index], cells.index, object)


def _refuse(faults: pd.Series, expected: str) -> NoReturn:
    raise InputError(
        f"column {faults.name!r} holds {expected}, but line {faults.index[0]} has "
        f"{faults.iloc[0][:40]!r}. Correct it, declare it with --missing, or --drop the column."
    )


def _check_sentinel(column: pd.Series, name: str, notes: list[str]) -> None:
    """A code that is repeated stops the reading. A single one may be an outlier, and stays."""
    if found := numbers.find_sentinel(column.to_numpy()):
        code, count = f"{found[0]:.15g}", (column == found[0]).sum()
        advice = f"If it marks a gap, use --missing {shlex.quote(f'{name}={code}')}."
        if count > 1:
            raise InputError(
                f"column {name!r} has {code} in {count:,} cells, but {found[1]}. {advice} If it "
                f"is a real value, use --keep {shlex.quote(name)}."
            )
        notes.append(f"Kept one {code} in {name!r}, although {found[1]}. {advice}")
