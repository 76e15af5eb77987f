"""Checks on what a user passes to an estimator. Messages keep the phrases that sklearn tests."""

import math
import warnings
from itertools import combinations
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.exceptions import DataConversionWarning
from sklearn.utils import check_random_state

from unitmech.errors import InputError
from unitmech.rows import Array
from unitmech.tables.encoding import Encoder, Tabular, as_floats

MAX_COLUMNS = 5000
MAX_SPARSE_CELLS = 250_000_000
"""Sparse input is made dense, which takes 2 GB at this size."""

RandomState = int | np.random.RandomState | np.random.Generator | None


def as_seed(random_state: RandomState) -> int:
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    try:
        return int(check_random_state(random_state).randint(2**31))
    except ValueError:
        raise InputError(
            "random_state must be None, a whole number from 0 to 2**32 - 1 or a numpy generator, "
            f"not {random_state!r}."
        ) from None


def as_table(table: Any, name: str = "X") -> Tabular:
    """A DataFrame or a two-dimensional array, with at least one row and one column."""
    table = _as_pandas_or_dense(table, name)
    if not isinstance(table, pd.DataFrame):
        table = _as_array(table, name)
    if table.ndim != 2:
        raise InputError(
            f"{name} must be shaped (rows, columns), not {table.shape}. Reshape your data: "
            f"{name}.reshape(-1, 1) is one feature, and {name}.reshape(1, -1) one row."
        )
    for count, what in zip(table.shape, ("sample", "feature"), strict=True):
        if count == 0:
            raise InputError(
                f"{name} has 0 {what}(s) (shape={table.shape}) while a minimum of 1 is required."
            )
    return table


def as_query(query: Any, columns: int = 1) -> Tabular:
    """A table of queries. A vector is a column if there is one query feature, and else a row."""
    query = _as_pandas_or_dense(query, "query")
    if isinstance(query, pd.Series) and columns == 1:
        query = query.to_numpy()
    if not isinstance(query, pd.DataFrame):
        query = _as_array(query, "query")
        if query.ndim < 2:
            query = query.reshape((-1, 1) if columns == 1 else (1, -1))
    return as_table(query, "query")


def as_vector(values: Any, name: str, rows: int | None = None) -> Array:
    """Finite floats, one a row."""
    if values is None:
        raise InputError(f"this estimator requires {name} to be passed, but the target y is None.")
    array = _as_array(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        message = f"A column-vector {name} was passed when a 1d array was expected."
        warnings.warn(message, DataConversionWarning, stacklevel=3)
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{name} should be a 1d array, one value a row, not shaped {array.shape}.")
    if rows is not None and len(array) != rows:
        raise InputError(f"{name} has {len(array)} values for {rows} rows. Give one a row.")
    if array.dtype.kind in "cmM":
        what = "Complex data" if array.dtype.kind == "c" else "Dates and durations are"
        raise InputError(f"{what} not supported in {name}. Give real numbers.")
    try:
        numbers = as_floats(array)
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} must hold numbers, but: {error}.") from None
    if (bad := np.flatnonzero(~np.isfinite(numbers))).size:
        raise InputError(
            f"{name} is NaN or infinity in {bad.size} row(s), first at position {bad[0]}. "
            "Drop those rows, or fill them in."
        )
    return numbers


def as_weights(sample_weight: Any, rows: int) -> Array:
    """One weight a row. None is a weight of one."""
    if sample_weight is None or np.isscalar(sample_weight):
        sample_weight = np.full(rows, 1.0 if sample_weight is None else sample_weight)
    weights = as_vector(sample_weight, "sample_weight", rows)
    if (weights < 0).any():
        raise InputError("sample_weight has negative values. Give weights of zero or more.")
    if not weights.any():
        raise InputError("every sample weight is zero. At least one must be non-zero.")
    return weights


def fit_encoder(table: Tabular, name: str) -> Encoder:
    encoder = Encoder.fit(table)
    if not encoder.names:
        raise InputError(
            f"no column of {name} has a value that recurs, so there is nothing to learn."
        )
    if len(encoder.names) > MAX_COLUMNS:
        raise InputError(
            f"{name} encodes to {len(encoder.names):,} features, over the limit of "
            f"{MAX_COLUMNS:,}. Drop some columns."
        )
    return encoder


def check_aligned(**arguments: Any) -> None:
    """Rows are paired by position, which is not what equal labels in different orders mean."""
    indexes = {
        name: value.index
        for name, value in arguments.items()
        if isinstance(value, pd.DataFrame | pd.Series)
    }
    for (first, one), (second, other) in combinations(indexes.items(), 2):
        differ = len(one) == len(other) and not one.equals(other)
        if differ and set(one) == set(other):
            raise InputError(
                f"{first} and {second} have the same index labels in different orders. To pair "
                f"by label, pass {second}.loc[{first}.index]; by position, {second}.to_numpy()."
            )


def _as_pandas_or_dense(values: Any, name: str) -> Any:
    """Any library's DataFrame or Series as pandas', and a sparse matrix as a dense one."""
    if isinstance(values, np.ndarray | pd.DataFrame | pd.Series):
        return values
    if sparse.issparse(values):
        if math.prod(values.shape) > MAX_SPARSE_CELLS:
            raise InputError(
                f"{name} is sparse and shaped {values.shape}, over the limit of "
                f"{MAX_SPARSE_CELLS:,} cells. Keep fewer columns, as TruncatedSVD does."
            )
        return values.toarray()
    found = nw.from_native(values, pass_through=True, allow_series=True)
    found = found.collect() if isinstance(found, nw.LazyFrame) else found
    return found.to_pandas() if isinstance(found, nw.DataFrame | nw.Series) else values


def _as_array(values: Any, name: str) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"the rows of {name} differ in length.") from None
    # numpy turns the numbers of a mixed list into text.
    return np.asarray(values, dtype=object) if array.dtype.kind in "US" else array


def as_labels(values: Any, name: str, gaps: bool = False) -> pd.Series:
    values = _as_pandas_or_dense(values, name)
    if np.ndim(values) == 2 and np.shape(values)[1] == 1:
        values = pd.DataFrame(values).iloc[:, 0]
    if np.ndim(values) != 1:
        raise InputError(f"{name} should hold one value a row, not be shaped {np.shape(values)}.")
    labels = pd.Series(values)
    if not gaps and (missing := int(labels.isna().sum())):
        raise InputError(f"{name} is missing in {missing:,} row(s). Drop those rows.")
    return labels
