"""From a DataFrame or an array to a finite float matrix."""

import re
from collections import defaultdict
from functools import cached_property
from typing import Annotated, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import Field

from unitmech.errors import InputError, suggest
from unitmech.rows import Array
from unitmech.schema import Schema
from unitmech.tables.features import Dates, Levels

MAX_INDICATORS = 256
MAX_INDICATOR_CELLS = 20_000_000
"""Long tables get fewer indicators, so that text cannot make the matrix outgrow memory."""

Tabular: TypeAlias = pd.DataFrame | Array
"""Shaped (rows, columns), with at least one row."""

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.+Z-]+)?")
_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}


class Encoder(Schema):
    """Fitted on training rows, without the target. It does not scale.

    The output holds the numeric columns in order (gaps take the training median), then a flag for
    each of them that had gaps in training, then the dates and text. Complete numeric input
    therefore comes out unchanged. `model_dump()` and `model_validate()` save and restore it.
    """

    columns: list[str]
    named: bool
    """Whether a DataFrame's columns are found by name. Otherwise they go by position."""
    numeric: list[int]
    medians: list[float]
    flagged: list[int]
    """Places within `numeric`."""
    codes: list[Annotated[Dates | Levels, Field(discriminator="kind")]]

    @classmethod
    def fit(cls, table: Tabular) -> Self:
        named = isinstance(table, pd.DataFrame)
        columns = _names(table) if named else [f"x{n}" for n in range(table.shape[1])]
        if len(set(columns)) < len(columns):
            raise InputError("two columns have the same name. Rename one.")
        kinds = [_kind(_column(table, place)) for place in range(len(columns))]
        numeric = [place for place, kind in enumerate(kinds) if kind == "number"]
        numbers = _numbers(table, numeric, columns)
        gaps = np.isnan(numbers)
        width = min(MAX_INDICATORS, MAX_INDICATOR_CELLS // len(table))
        width = max(8, width // max(1, kinds.count("text")))
        return cls(
            columns=columns,
            named=named,
            numeric=numeric,
            medians=[_median(values) for values in numbers.T],
            flagged=np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0)).tolist(),
            codes=[
                Dates.fit(place, _column(table, place), columns[place])
                if kind == "date"
                else Levels.fit(place, np.asarray(_column(table, place)), width)
                for place, kind in enumerate(kinds)
                if kind != "number"
            ],
        )

    @cached_property
    def names(self) -> list[str]:
        """One name for each output column."""
        return [self.columns[source] + suffix for source, suffix in self._outputs]

    @cached_property
    def sources(self) -> list[int]:
        """For each output column, the index in `columns` of the input column that it encodes."""
        return [source for source, _ in self._outputs]

    def transform(self, table: Tabular) -> Array:
        """A new float64 matrix, shaped (rows, len(names))."""
        table = self.aligned(table)
        numbers = _numbers(table, self.numeric, self.columns)
        matrix = np.zeros((len(table), len(self.sources)))
        count, start = len(self.numeric), len(self.numeric) + len(self.flagged)
        matrix[:, :count] = numbers
        if (gaps := np.isnan(numbers)).any():
            np.copyto(matrix[:, :count], self.medians, where=gaps)
            matrix[:, count:start] = gaps[:, self.flagged]
        for code in self.codes:
            stop = start + self.sources.count(code.column)
            code.write(
                _column(table, code.column), self.columns[code.column], matrix[:, start:stop]
            )
            start = stop
        return matrix

    @cached_property
    def _outputs(self) -> list[tuple[int, str]]:
        return [
            *((place, "") for place in self.numeric),
            *((self.numeric[place], " (missing)") for place in self.flagged),
            *((code.column, suffix) for code in self.codes for suffix in code.suffixes()),
        ]

    def aligned(self, table: Tabular) -> Tabular:
        if self.named and isinstance(table, pd.DataFrame) and _names(table) != self.columns:
            places = defaultdict(list)
            for place, name in enumerate(_names(table)):
                places[name].append(place)
            for name in self.columns:
                if name not in places:
                    hint = suggest(name, places)
                    raise InputError(f"column {name!r} was there in training, but not now. {hint}")
            table = table.take([place for name in self.columns for place in places[name]], axis=1)
        if table.shape[1] != len(self.columns):
            raise InputError(
                f"the table has {table.shape[1]} columns, but training had {len(self.columns)}."
            )
        return table


def as_floats(values: Array) -> Array:
    """NaN for any kind of gap. What is no number raises ValueError or TypeError."""
    if values.dtype.kind not in "biuf":
        values = np.where(pd.isna(values), np.nan, values)
    return values.astype(float)


def _names(table: pd.DataFrame) -> list[str]:
    return [*map(str, table.columns.tolist())]


def _column(table: Tabular, place: int) -> pd.Series | Array:
    return table.iloc[:, place] if isinstance(table, pd.DataFrame) else table[:, place]


def _kind(values: pd.Series | Array) -> Literal["number", "date", "text"]:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "text"
    if values.dtype.kind == "c":
        raise InputError("Complex data not supported. Give real numbers.")
    if values.dtype.kind in "biufm":
        return "number"
    if values.dtype.kind == "M":
        return "date"
    present = np.asarray(values, dtype=object)[~np.asarray(pd.isna(values))]
    inferred = pd.api.types.infer_dtype(present)
    if inferred in _NUMERIC:
        return "number"
    spelled = inferred == "string" and all(map(_ISO_DATE.fullmatch, present))
    return "date" if spelled or inferred in ("date", "datetime", "datetime64") else "text"


def _numbers(table: Tabular, places: list[int], names: list[str]) -> Array:
    """The numeric columns as float64, with NaN in the gaps. It may share memory with `table`."""
    if len(places) < table.shape[1]:
        table = table.take(places, axis=1)
    # Taking a DataFrame's columns one by one would cost as much as a one-row prediction.
    if isinstance(table, pd.DataFrame) and all(d.kind in "biuf" for d in table.dtypes.to_numpy()):
        block = table.to_numpy(float)
    elif isinstance(table, np.ndarray) and table.dtype.kind in "biuf":
        block = np.asarray(table, float)
    else:
        block = np.empty(table.shape)
        for index, place in enumerate(places):
            block[:, index] = _floats(np.asarray(_column(table, index)), names[place])
    if (infinite := np.isinf(block)).any():
        name = names[places[infinite.any(axis=0).argmax()]]
        raise InputError(
            f"column {name!r} holds infinity. Give a finite number, or NaN if unknown."
        )
    return block


def _floats(values: Array, name: str) -> Array:
    if values.dtype.kind == "m":
        return values / np.timedelta64(1, "s")
    try:
        return as_floats(values)
    except (ValueError, TypeError) as error:
        raise InputError(f"column {name!r} held numbers in training, but now: {error}.") from None


def _median(values: Array) -> float:
    present = values[~np.isnan(values)]
    return float(np.median(present)) if len(present) else 0.0
