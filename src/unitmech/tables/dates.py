"""Dates and times as people write them. 01/02/2024 is never guessed."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from unitmech.errors import InputError

_D, _M = "(0?[1-9]|[12][0-9]|3[01])", "(0?[1-9]|1[0-2])"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_CLOCK = r"\d\d?(:[0-5]\d(:[0-5]\d(\.\d+)?)?|\.[0-5]\d\.[0-5]\d)"
_TIME = f"(,?[t ]{_CLOCK} ?(am|pm|z|utc|[-+][0-9:]{{2,5}})?)?"
_YEAR_FIRST = rf"\d{{4}}[-/.]{_M}[-/.]{_D}|\d{{4}}-(0[1-9]|1[0-2])"
_YEAR_LAST = rf"({_D}[-/.]{_M}|{_M}[-/.]{_D})[-/.](\d{{4}}|\d\d)"
_DAY = f"{_D}(st|nd|rd|th)?"
_NAMED = rf"([a-z]+,? )?({_DAY}[- ]?{_MONTH}[- ]?|{_MONTH} ({_DAY},? )?)(\d{{4}}|\d\d)"
_BEFORE_YEAR = r"^(\d\d?[-/.]\d\d?[-/.]|\d\d?[- ]?[A-Za-z]+\.?[- ]?|[A-Za-z]+ \d\d?,? )"
_FIELDS = r"^(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?P<year>\d{4})"


def look_like_dates(cells: pd.Series) -> pd.Series:
    return cells.str.fullmatch(f"(?i)(({_YEAR_FIRST})|({_YEAR_LAST})|({_NAMED})){_TIME}")


def look_like_times(cells: pd.Series) -> pd.Series:
    return cells.str.fullmatch(rf"(?i)(-?\d*{_CLOCK}|\d+:[0-5]\d[.,]\d+)( ?[ap]m)?")


def parse_times(cells: pd.Series) -> pd.Series:
    """Times and durations, in the unit of their first field: 8:30 is 8.5."""
    text = _replace(cells.str.lower().str.replace(",", "."), r"^(\d+)\.(\d\d)\.", r"\1:\2:")
    parts = text.str.strip("-apm ").str.split(":", expand=True).reindex(columns=range(3))
    first, second, third = (parts[place].astype(float) for place in range(3))
    short, half_day = third.isna(), text.str.endswith("m").astype(bool)
    first = first.mask(half_day, first % 12 + 12 * text.str.endswith("pm").astype(bool))
    values = first + second / 60 + third.fillna(0) / 3600
    if 0 < short.sum() < len(cells) and not half_day.any():
        # Beside 1:02:10, 59:30 is minutes and seconds. 08:30 could as well be hours and minutes.
        if not 24 <= first[short].max() < 60:
            raise InputError(
                f"column {cells.name!r} has times in two forms, {cells[short].iloc[0]!r} and "
                f"{cells[~short].iloc[0]!r}. Write each with hours, minutes and seconds."
            )
        values[short] /= 60
    return values.mask(text.str.startswith("-").astype(bool), -values)


def parse_dates(cells: pd.Series, order: str | None) -> pd.Series:
    """NaT where a cell is no date. Times with a zone become UTC."""
    text = _replace(cells, r"([T ]\d\d?)\.(\d\d)\.(\d\d)", r"\1:\2:\3")
    # Short years lie in 1950 to 2049. The parser's own window moves with the day on which it runs.
    for century, decades in (("19", "[5-9]"), ("20", "[0-4]")):
        text = _replace(text, rf"{_BEFORE_YEAR}({decades}\d($|\D))", rf"\1{century}\2")
    if (year_last := text.str.match(_FIELDS)).any():
        # A spreadsheet that expects the other order converts the days up to 12, and swaps them.
        converted = text[text.str.match(r"\d{4}")]
        if len(converted) and converted.str.match(r"\d+-\d\d-(0\d|1[0-2])").all():
            raise InputError(
                f"column {cells.name!r} mixes dates such as {converted.iloc[0]!r} and "
                f"{text[year_last].iloc[0]!r}, so day and month may be swapped. Write all one way."
            )
        day_first = (order or _order(text[year_last])) == "dmy"
        text = _replace(text, f"{_FIELDS},?", r"\3-\2-\1" if day_first else r"\3-\1-\2")
        # The parser would swap an impossible month with the day, and hide the fault.
        text = text[~year_last | text.str.match(rf"\d+-{_M}-")]
    stamps = pd.Series(pd.NaT, cells.index, "datetime64[us, UTC]")
    # In one call, pandas would give a time with no zone the offset of the one before it.
    for _, rest in text.groupby(text.str.contains(r":\d\d(?:\.\d+)? ?[-+zZ]")):
        for form in ("ISO8601", "%Y-%m-%d %I:%M:%S %p", "%Y-%m-%d %I:%M %p", "mixed"):
            read = pd.to_datetime(rest, format=form, utc=True, errors="coerce", cache=False)
            stamps[rest.index], rest = read.dt.as_unit("us"), rest[read.isna()]
    return stamps.dt.tz_localize(None)


def _order(cells: pd.Series) -> str:
    """Of dates that end in the year. Those with dots start with the day unless some date cannot."""
    fields = pc.extract_regex(pa.array(cells), _FIELDS)
    first, second = (pc.struct_field(fields, n).cast(pa.int8()).to_numpy() for n in (0, 1))
    day_first, month_first = (first > 12).sum(), (second > 12).sum()
    unclear = cells[first != second]
    if not day_first and not month_first and len(unclear) and "." not in unclear.iloc[0][:3]:
        raise InputError(
            f"column {cells.name!r}: {unclear.iloc[0]!r} could be day-first or month-first. "
            "Say which with --dates dmy or --dates mdy."
        )
    return "mdy" if month_first > day_first else "dmy"


def _replace(cells: pd.Series, pattern: str, replacement: str) -> pd.Series:
    """By Arrow's rules, whichever way pandas would choose: a group's number has one digit."""
    text = pc.replace_substring_regex(pa.array(cells), pattern, replacement)
    return pd.Series(text, cells.index, cells.dtype, cells.name)
