"""Numbers as people write them: decimal commas, grouped digits, units and codes for a gap."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from unitmech.rows import Array


def in_any_case(words: Iterable[str]) -> frozenset[str]:
    return frozenset(w for word in words for w in (word, word.lower(), word.upper(), word.title()))


MISSING = in_any_case(
    {"", "NA", "N/A", "n.a.", "#N/A", "<NA>", "NaN", "NaT", "null", "\\N", "?", "*", "-", "--"}
    | {"---", "\u2013", "\u2014", ".", "..", "...", "inf", "+inf", "-inf", "infinity", "-infinity"}
    | {"#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV"}
    | {"none", "missing", "unknown", "n.d.", "nd", "k.A.", "tbd", "Not available"}
)
"""Gaps among numbers or dates. Among text, each of these may be an answer."""

_SPACE = " \u00a0\u202f\u2009"
_CURRENCY = "[$€£¥₹₩₽]|R\\$|US\\$|USD|EUR|GBP|CHF"
_UNIT = f"{_CURRENCY}|%|°?[A-Za-zµ][A-Za-z/²³]{{0,5}}|°"
_WITH_UNIT = (
    f"^'?(?P<open>[-\u2212\u2013+(]?)(?P<before>(?:{_CURRENCY})?)[{_SPACE}]?(?P<sign>[-\u2212+(]?)"
    f"(?P<digits>[.,]?[0-9](?:[0-9.,'\u2019{_SPACE}]*[0-9.])?(?:[eE][-+]?[0-9]+)?)"
    f"[{_SPACE}]?(?P<after>(?:{_UNIT})?)(?P<close>[-)]?)$"
)
_NUMBER_OR_DATE = re.compile(f"{_WITH_UNIT}|\\d{{1,4}}[-/.:]\\d\\d?[-/.:]\\d.*|\\d+:\\d\\d")


def looks_numeric(cell: str) -> bool:
    """Whether it is a number, a date or a time, and so not a column's name."""
    return _NUMBER_OR_DATE.fullmatch(cell) is not None


def decimal_mark(cells: pd.Series) -> str | None:
    """The mark that reads more of the cells than the other does."""
    for part in (cells[:1000], cells):
        marked = part.str.contains(".", regex=False) | part.str.contains(",", regex=False)
        digits = part[marked].str.replace("^[^0-9.,]+|[^0-9]+$", "", regex=True)
        point, comma = (digits.str.fullmatch(_pattern(mark)).sum() for mark in ".,")
        if point != comma:
            return "." if point > comma else ","
    return None


def bare_numbers(cells: pd.Series, mark: str) -> Array | None:
    """The quick reading, for cells that hold nothing but digits, a sign and the mark."""
    text = pa.chunked_array(pa.array(cells))
    if mark == ",":
        text = pa.chunked_array([*map(_with_marks_swapped, text.chunks)], text.type)
    try:
        text[:1000].cast(pa.float64())  # A long cast is slow to fail.
        return text.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _with_marks_swapped(text: pa.Array) -> pa.Array:
    *layout, characters = text.buffers()
    swapped = pa.py_buffer(bytes(characters or b"").translate(bytes.maketrans(b".,", b",.")))
    return pa.Array.from_buffers(text.type, len(text), [*layout, swapped], offset=text.offset)


def parse_numbers(cells: pd.Series, mark: str = ".") -> tuple[Array, str]:
    """The numbers, with NaN where a cell is none, and their unit. `cells` holds no gaps."""
    if (numbers := bare_numbers(cells, mark)) is not None:
        return numbers, ""
    index, distinct = pd.factorize(cells)
    found = pc.extract_regex(pa.array(distinct), _WITH_UNIT)
    names = re.compile(_WITH_UNIT).groupindex
    parts = {n: pd.Series(pc.struct_field(found, n), dtype=cells.dtype).fillna("") for n in names}
    units = (parts["before"] + parts["after"]).take(index)
    unit = str(units[units != ""].mode().iloc[0]) if (units != "").any() else ""
    # A bare number beside "5k" or "5%" is on another scale; beside "$5" it is not.
    bare = [""] if re.fullmatch(_CURRENCY, unit) else []
    if (units == unit).mean() < 0.5 and not bare:
        unit = ""
    scale = np.where(units.isin([unit, *bare]), 100 if unit == "%" else 1, np.nan)
    signs = parts["open"] + parts["sign"] + parts["close"]
    negative = signs.isin(["-", "\u2212", "\u2013", "()"])
    sign = np.select([negative, signs.isin(["", "+"])], [-1, 1], np.nan)
    digits = parts["digits"].where(parts["digits"].str.fullmatch(_pattern(mark)))
    values = bare_numbers(digits.str.replace(f"[^-+0-9eE{mark}]", "", regex=True), mark)
    return (sign * values)[index] / scale, unit


def find_sentinel(values: Array) -> tuple[float, str] | None:
    """The commonest value such as -999 that cannot be a measurement, and the reason."""
    if not any(map(_is_code_like, (np.fmin.reduce(values), np.fmax.reduce(values)))):
        return None
    distinct = pd.Series(values).value_counts().index
    coded = np.array([*map(_is_code_like, distinct)])
    rest = np.sort(distinct[~coded])
    if not len(rest):
        return None
    for code in distinct[coded]:
        # -1 is a real value of many short scales, and of any column that reaches 0.
        if code < 0 <= rest[0] and (code != -1 or (rest[0] > 0 and len(rest) > 10)):
            return code, "its other values are never negative"
        if code != -1 and len(rest) > 1 and abs(code) / 10 > abs(rest).max():
            return code, "that is over ten times its other values"
        if code != -1 and rest.tolist() == [0, 1]:
            return code, "its other values are 0 and 1"
    return None


def _is_code_like(value: float) -> bool:
    return re.fullmatch(r"-1|-?(9+([78]|\.9+)?|77+|88+)", f"{value:.15g}") is not None


def _pattern(mark: str) -> str:
    other = "," if mark == "." else "."
    grouped = f"[1-9][0-9]{{0,2}}([{other}'\u2019{_SPACE}][0-9]{{3}})+"
    indian = "|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    fraction = re.escape(mark) + "[0-9]"
    return f"[-+]?(([0-9]+|{grouped}{indian})({fraction}*)?|{fraction}+)([eE][-+]?[0-9]+)?"
