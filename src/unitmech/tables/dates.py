"""Dates and times as people write them. 01/02/2024 is never guessed."""

import re

import pandas as pd

from unitmech.errors import InputError

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_CLOCK = "[0-9]{1,2}:[0-9]{2}(:[0-9]{2}(\\.[0-9]+)?)?"
_TIME = f"(,?[t ]{_CLOCK} ?(am|pm|z|utc|[-+][0-9:]{{2,5}})?)?"
_YEAR_FIRST = "[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{4}-(0[1-9]|1[0-2])"
_YEAR_LAST = "[0-9]{1,2}[-/.][0-9]{1,2}[-/.]([0-9]{4}|[0-9]{2})"
_DAY = "[0-9]{1,2}(st|nd|rd|th)?"
_NAMED = f"([a-z]+,? )?({_DAY}[- ]?{_MONTH}[- ]?|{_MONTH} ({_DAY},? )?)([0-9]{{4}}|[0-9]{{2}})"
_DATE = f"(({_YEAR_FIRST})|({_YEAR_LAST})|({_NAMED})){_TIME}"
_SHORT_YEAR = r"^(\d\d?[-/.]\d\d?[-/.]|\d\d?[- ]?[A-Za-z]+\.?[- ]?|[A-Za-z]+ \d\d?,? )(\d\d)(?!\d)"


def look_like_dates(cells: pd.Series) -> pd.Series:
    return cells.str.lower().str.fullmatch(_DATE)


def parse_hours(cells: pd.Series) -> pd.Series | None:
    """Times of day as hours, if that is what every cell holds."""
    if not cells.str.fullmatch(_CLOCK).all():
        return None
    parts = cells.str.split(":", expand=True).fillna("0").astype(float)
    return (parts / 60.0 ** parts.columns.to_numpy()).sum(axis=1)


def parse_dates(cells: pd.Series, order: str | None, name: str) -> pd.Series:
    """NaT where a cell is no date. Times with a zone become UTC."""
    distinct = pd.Index(cells.unique().astype(object))
    stamps = pd.Series(pd.NaT, distinct, "datetime64[ns, UTC]")
    zoned = distinct.str.contains(r":\d\d(?:\.\d+)? ?[-+zZ]")
    # In one call, pandas would give a time with no zone the offset of the one before it.
    for part in (zoned, ~zoned):
        stamps[part] = pd.to_datetime(distinct[part], format="ISO8601", utc=True, errors="coerce")
    distinct = distinct.str.replace(_SHORT_YEAR, _with_century, regex=True)
    year_last = distinct.str.match(f"{_YEAR_LAST}($|[ ,T])")
    other = stamps.isna().to_numpy() & ~year_last
    stamps[other] = pd.to_datetime(distinct[other], format="mixed", utc=True, errors="coerce")
    if year_last.any():
        stamps[year_last] = _year_last(distinct[year_last], order, name)
    return pd.Series(stamps.dt.tz_localize(None)[cells.astype(object)].to_numpy(), cells.index)


def _with_century(match: re.Match[str]) -> str:
    """1950 to 2049. The parser's own window moves with the day on which it runs."""
    return f"{match[1]}{19 if int(match[2]) >= 50 else 20}{match[2]}"


def _year_last(distinct: pd.Index, order: str | None, name: str) -> pd.DatetimeIndex:
    fields = [re.split("[-/.]", cell, maxsplit=2) for cell in distinct]
    if order is None:
        day_first = sum(int(first) > 12 for first, _, _ in fields)
        month_first = sum(int(second) > 12 for _, second, _ in fields)
        unclear = [cell for cell, f in zip(distinct, fields, strict=True) if int(f[0]) != int(f[1])]
        if not day_first and not month_first and unclear and "." not in unclear[0][:3]:
            raise InputError(
                f"column {name!r}: {unclear[0]!r} could be day-first or month-first. "
                "Say which with --dates dmy or --dates mdy."
            )
        order = "mdy" if month_first > day_first else "dmy"
    ordered = []
    for first, second, rest in fields:
        day, month = (first, second) if order == "dmy" else (second, first)
        # The parser would swap an impossible month with the day, and hide the fault.
        ordered.append(f"{month}/{day}/{rest}" if int(month) <= 12 else "")
    return pd.to_datetime(ordered, format="mixed", utc=True, errors="coerce")
