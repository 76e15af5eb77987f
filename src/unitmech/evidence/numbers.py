"""Numbers and lists, as a reader sees them."""

import re
from collections.abc import Iterable, Sequence
from math import floor, isfinite, log10
from statistics import pstdev, stdev

ABSENT = "\N{EN DASH}"


def figure(value: float | None, digits: int = 3) -> str:
    """Significant digits, with their trailing zeros. A count keeps all of its own."""
    if value is None or not isfinite(value):
        return ABSENT
    if isinstance(value, int) or value == 0 or 10 ** (digits - 1) - 0.05 <= abs(value) < 1e9:
        return _signed(f"{value + 0:,.0f}")
    return _signed(f"{value:#.{digits}g}")


def exact(value: float) -> str:
    """A declared or a quoted number, with the digits that it was given."""
    return _signed(f"{value:,.12g}")


def beside(value: float | None, *bounds: float | None) -> str:
    """With enough digits that it never looks equal to a bound that it is not equal to."""
    others = [bound for bound in bounds if bound is not None and bound != value]
    for digits in range(3, 17):
        if all(figure(value, digits) != figure(float(bound), digits) for bound in others):
            break
    return figure(value, digits)


def is_averaged(metric: str, values: Iterable[float]) -> bool:
    """Whether seeds are summed up by their mean. A median of zeros and ones is no rate."""
    return "coverage" in metric or "bias" in metric or set(values) == {0, 1}


def standard_error(values: Sequence[float]) -> float | None:
    """Of the mean. Zeros and ones give that of a proportion, and a single value gives none."""
    if len(values) < 2:
        return None
    spread = pstdev if set(values) <= {0, 1} else stdev
    return spread(values) / len(values) ** 0.5


def plus_minus(mean: float | None, error: float | None) -> str:
    """A mean and its standard error, both to the error's second significant digit."""
    if mean is None or error is None:
        return figure(mean)
    decimals = 1 - floor(log10(error)) if 0 < error < 1e9 else None
    if decimals is None or decimals > 6 or abs(mean) >= 1e9:
        return f"{figure(mean)} \N{PLUS-MINUS SIGN} {figure(error, 2)}"
    places = max(0, decimals)
    return _signed(f"{mean:z,.{places}f} \N{PLUS-MINUS SIGN} {error:,.{places}f}")


def percent(share: float | None, decimals: int = 1) -> str:
    return ABSENT if share is None else _signed(f"{share:,.{decimals}%}")


def level(share: float) -> str:
    return f"{100 * share:.4g}%"


def interval(low: float | None, high: float | None) -> str:
    return ABSENT if low is None or high is None else f"{beside(low, high)} to {beside(high, low)}"


def extent(values: Iterable[float]) -> str:
    """One figure where all are alike, and otherwise the least and the greatest."""
    ends = sorted(values)
    return " to ".join(dict.fromkeys(map(figure, ends[:1] + ends[-1:])))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def listed(lines: Sequence[str], most: int = 10) -> str:
    """To follow a colon, each on a line of its own."""
    rest = [f"and {len(lines) - most} more"] if len(lines) > most else []
    return "".join(f"\n  {line}" for line in [*lines[:most], *rest])


def _signed(text: str) -> str:
    return re.sub(r"e\+?(-?)0?", r"e\1", text).replace("-", "\N{MINUS SIGN}")
