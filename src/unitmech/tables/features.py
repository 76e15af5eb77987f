"""The features of one column of dates or of text. None ever sees a target."""

import hashlib
import re
from collections import Counter
from functools import cached_property, lru_cache
from typing import Literal, Self

import numpy as np
import pandas as pd

from unitmech.errors import InputError
from unitmech.rows import Array
from unitmech.schema import Schema

MISSING = ""
"""The level of a missing cell."""
FEW_LEVELS = 16
MAX_WORDS = 4096
SKETCH_WIDTH = 16

_CYCLES = {"year": 365.2425, "week": 7.0, "day": 1.0}
_ZONE = re.compile(r":\d\d(\.\d+)? ?[-+Z]")


class Dates(Schema):
    """Days from the training median, and the phase of each cycle that training saw twice."""

    kind: Literal["dates"] = "dates"
    column: int
    origin: float
    cycles: list[str]
    flagged: bool
    zoned: bool | None = None
    """Whether training's dates had a time zone. None if only some did."""

    @classmethod
    def fit(cls, column: int, values: pd.Series | Array, name: str) -> Self:
        days, zones = _days(values, name)
        seen = days[~np.isnan(days)] if not np.isnan(days).all() else np.zeros(1)
        cycles = [
            cycle
            for cycle, length in _CYCLES.items()
            if np.ptp(seen) >= 2 * length and np.ptp(seen % length) > 0
        ]
        return cls(
            column=column,
            origin=float(np.median(seen)),
            cycles=cycles,
            flagged=len(seen) < len(days),
            zoned=zones.pop() if len(zones) == 1 else None,
        )

    def suffixes(self) -> list[str]:
        phases = [f" ({wave} of {cycle})" for cycle in self.cycles for wave in ("sin", "cos")]
        return [" (days)", *phases, *[" (missing)"] * self.flagged]

    def write(self, values: pd.Series | Array, name: str, out: Array) -> None:
        days, zones = _days(values, name)
        if self.zoned is not None and zones - {self.zoned}:
            then, now = ("a", "none") if self.zoned else ("no", "one")
            raise InputError(
                f"column {name!r} had {then} time zone in training, but has {now} now, so its "
                "hours could be shifted. Use .dt.tz_localize to give it as in training."
            )
        angles = [2 * np.pi * days / _CYCLES[cycle] for cycle in self.cycles]
        phases = [wave(angle) for angle in angles for wave in (np.sin, np.cos)]
        parts = [days - self.origin, *phases, *[np.isnan(days)] * self.flagged]
        out[:] = np.nan_to_num(np.column_stack(parts))


class Levels(Schema):
    """An indicator for each common level. An unseen level has none.

    Where the levels are too many, a sketch of the cell's words stands in for the rest: the mean of
    a fixed ±1 vector for each word that training saw repeatedly. Identifiers therefore add nothing.
    """

    kind: Literal["levels"] = "levels"
    column: int
    levels: list[str]
    words: list[str]

    @classmethod
    def fit(cls, column: int, values: Array, width: int) -> Self:
        index, spelled = spell(values)
        counts: Counter[str] = Counter()
        for level, count in zip(spelled, np.bincount(index, minlength=len(spelled)), strict=True):
            counts[level] += int(count)
        counts = +counts
        levels = _commonest(counts, 1 if len(counts) <= FEW_LEVELS else 10, width)
        words: Counter[str] = Counter()
        for level in counts.keys() - levels:
            words.update(dict.fromkeys(_words(level), counts[level]))
        return cls(column=column, levels=levels, words=_commonest(words, 3, MAX_WORDS))

    def suffixes(self) -> list[str]:
        indicators = [f" = {level}" if level else " (missing)" for level in self.levels]
        return indicators + [f" (words {n + 1})" for n in range(SKETCH_WIDTH) if self.words]

    def write(self, values: pd.Series | Array, name: str, out: Array) -> None:
        index, spelled = spell(np.asarray(values))
        places = np.array([self._places.get(level, -1) for level in spelled])[index]
        rows = np.flatnonzero(places >= 0)
        out[rows, places[rows]] = 1
        if self.words:
            out[:, len(self.levels) :] = np.array([self._sketch(level) for level in spelled])[index]

    def _sketch(self, level: str) -> Array:
        signs = [_signs(word) for word in _words(level) if word in self._vocabulary]
        return np.sum(signs, axis=0) / len(signs) if signs else np.zeros(SKETCH_WIDTH)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {level: place for place, level in enumerate(self.levels)}

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        return frozenset(self.words)


def _days(values: pd.Series | Array, name: str) -> tuple[Array, set[bool]]:
    """Days since 1970, and whether the dates have a zone: True, False, or both."""
    if values.dtype.kind == "M":
        stamps = pd.DatetimeIndex(values)
        zones = {stamps.tz is not None} if stamps.notna().any() else set()
    else:
        try:
            stamps = pd.to_datetime(np.asarray(values), format="ISO8601", utc=True)
        except (ValueError, TypeError):
            raise InputError(
                f"column {name!r} must hold dates only, such as 2024-01-31. Correct or drop it."
            ) from None
        present = np.asarray(values)[stamps.notna()]
        zones = {_ZONE.search(str(value)) is not None for value in present}
    moments = (stamps.tz_convert(None) if stamps.tz else stamps).to_numpy()
    elapsed = moments.astype("datetime64[ms]") - np.datetime64(0, "ms")
    return elapsed / np.timedelta64(1, "D"), zones


def spell(values: Array) -> tuple[Array, list[str]]:
    """Each cell's index among the spellings. A gap makes pandas turn 1 into 1.0: both are "1"."""
    try:
        index, distinct = pd.factorize(values)
    except TypeError:
        raise InputError("cells must be numbers, text or dates, not lists or mappings.") from None
    whole = (int(v) if isinstance(v, float | np.floating) and v % 1 == 0 else v for v in distinct)
    return index + 1, [MISSING, *map(str, whole)]


def _commonest(counts: Counter[str], least: int, most: int) -> list[str]:
    ranked = sorted((-count, key) for key, count in counts.items() if count >= least)
    return sorted(key for _, key in ranked[:most])


def _words(level: str) -> list[str]:
    return [word.strip(".,;:!?()\"'") for word in level.casefold().split()]


@lru_cache(maxsize=4 * MAX_WORDS)
def _signs(word: str) -> Array:
    bits = np.unpackbits(np.frombuffer(hashlib.sha256(word.encode()).digest(), np.uint8))
    return bits[:SKETCH_WIDTH] * 2.0 - 1
