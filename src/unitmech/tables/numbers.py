"""Numbers as people write them: decimal commas, grouped digits, units and codes for a gap."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from unitmech.rows import Array

MISSING_TEXT = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "\\n", "?", "-", "--", "---"}
    | {"\u2013", "\u2014", ".", "..", "..."}
    | {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv"}
)
MISSING_NUMBER = MISSING_TEXT | frozenset(
    {"none", "nil", "missing", "unknown", "n.d.", "nd", "k.a.", "tbd", "not available", "*"}
    | {"inf", "+inf", "-inf", "infinity", "-infinity"}
)
"""Among text, "None" or "unknown" is an answer. Among numbers it is a gap."""

_SPACE = " \u00a0\u202f\u2009"
_CURRENCY = "[$€£¥₹₩₽]|R\\$|US\\$|USD|EUR|GBP|CHF"
_UNIT = f"{_CURRENCY}|%|°?[A-Za-zµ][A-Za-z/²³]{{0,5}}|°"
_DRESSED = (
    f"^(?P<open>[-+(]?)(?P<before>(?:{_CURRENCY})?)[{_SPACE}]?(?P<sign>[-+(]?)"
    f"(?P<digits>[.,]?[0-9](?:[0-9.,'\u2019{_SPACE}]*[0-9.])?(?:[eE][-+]?[0-9]+)?)"
    f"[{_SPACE}]?(?P<after>(?:{_UNIT})?)(?P<close>[-)]?)$"
)
_PLAIN = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
_NUMBER_OR_DATE = re.compile(f"{_DRESSED}|\\d{{1,4}}[-/.:]\\d\\d?[-/.:]\\d.*")
_SENTINELS = (-9.0, -99.0, *(sign * (10.0**n - 1) for n in range(3, 9) for sign in (-1, 1)))


@dataclass(frozen=True)
class Numbers:
    """A column's cells read with each decimal mark: NaN where a cell is no such number."""

    point: Array
    comma: Array
    unit: str = ""

    @property
    def readable(self) -> Array:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def mark(self) -> str | None:
        """The decimal mark that reads more cells than the other does."""
        lead = int(np.isnan(self.comma).sum() - np.isnan(self.point).sum())
        return "." if lead > 0 else "," if lead < 0 else None

    def read(self, mark: str) -> Array:
        return self.point if mark == "." else self.comma


def looks_numeric(cell: str) -> bool:
    """Whether it is a number or a date, and so not a column's name."""
    return _NUMBER_OR_DATE.fullmatch(cell.replace("\u2212", "-").lstrip("'")) is not None


def parse_numbers(cells: pd.Series) -> Numbers:
    """`cells` holds no gaps."""
    if cells.str.fullmatch(_PLAIN).all():
        point = _floats(cells)
        # One cell such as 0.25 settles the mark, which spares most columns a second reading.
        if (cells.str.contains(".", regex=False) & ~cells.str.fullmatch(_pattern(","))).any():
            return Numbers(point, np.full(len(cells), np.nan))
        return Numbers(point, _with_mark(cells, ","))
    parts = _undress(cells)
    units = (parts["before"] + parts["after"]).fillna("")
    unit = str(units[units != ""].mode().iloc[0]) if (units != "").any() else ""
    signs = (parts["open"] + parts["sign"] + parts["close"]).fillna("")
    factor = np.where(signs.isin(["-", "()"]), -1.0, np.where(signs.isin(["", "+"]), 1.0, np.nan))
    # A bare number beside "5k" or "5%" is on another scale; beside "$5" it is not.
    bare = [""] if re.fullmatch(_CURRENCY, unit) else []
    if (units == unit).mean() < 0.5 and not bare:
        unit = ""
    factor[~units.isin([unit, *bare]).to_numpy()] = np.nan
    digits, scale = parts["digits"].fillna(""), 100 if unit == "%" else 1
    point, comma = (factor * _with_mark(digits, mark) / scale for mark in ".,")
    return Numbers(point, comma, unit)


def find_sentinels(values: Array) -> list[float]:
    """Codes such as -999 that lie far from every other value of the column."""
    coded = np.isin(values, _SENTINELS)
    rest = values[~coded & ~np.isnan(values)]
    if not 0 < coded.sum() < len(rest):
        return []
    low, high = rest.min(), rest.max()
    reach = 3 * (high - low) if high > low else abs(high)
    codes = np.unique(values[coded]).tolist()
    return [
        code
        for code in codes
        if (code < -9 and (low >= 0 or code < low - reach))
        or (code == -9 and low >= 0 and np.sum(values == code) > 1)
        or 0 < high + reach < code
    ]


def _undress(cells: pd.Series) -> pd.DataFrame:
    text = cells.str.replace("\u2212", "-", regex=False).str.lstrip("'")
    parts = pa.chunked_array(pc.extract_regex(pa.chunked_array(pa.array(text)), _DRESSED)).flatten()
    names = re.compile(_DRESSED).groupindex
    texts = map(pd.arrays.ArrowStringArray, parts)
    return pd.DataFrame(dict(zip(names, texts, strict=True)))


def _pattern(mark: str) -> str:
    other = "," if mark == "." else "."
    grouped = f"[1-9][0-9]{{0,2}}([{other}'\u2019{_SPACE}][0-9]{{3}})+"
    indian = "|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    fraction = re.escape(mark) + "[0-9]"
    return f"[-+]?(([0-9]+|{grouped}{indian})({fraction}*)?|{fraction}+)([eE][-+]?[0-9]+)?"


def _with_mark(digits: pd.Series, mark: str) -> Array:
    fits = digits.str.fullmatch(_pattern(mark)).to_numpy(bool)
    bare = digits[fits].str.replace(f"[^-+0-9eE{mark}]", "", regex=True)
    values = np.full(len(digits), np.nan)
    values[fits] = _floats(bare.str.replace(mark, ".", regex=False))
    return values


def _floats(cells: pd.Series) -> Array:
    return cells.str.lstrip("+").astype("float64[pyarrow]").to_numpy(float)
