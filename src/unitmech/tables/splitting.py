"""Random splits in which a group of rows stays on one side."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from unitmech.errors import InputError
from unitmech.rows import Array


def identical_rows(features: pd.DataFrame) -> Array:
    """An integer for each row, equal where every feature is."""
    numeric = features.select_dtypes("float").columns
    # Adding zero turns -0.0 into 0.0, whose hash differs.
    signless = features.assign(**{name: features[name] + 0.0 for name in numeric})
    return pd.factorize(pd.util.hash_pandas_object(signless, index=False))[0]


def merge_groups(first: Array, second: Array) -> Array:
    """Rows are together if either grouping says so, directly or through other rows."""
    offset = first.max() + 1
    size = offset + second.max() + 1
    links = coo_array((np.ones(len(first), bool), (first, second + offset)), shape=(size, size))
    return connected_components(links, directed=False)[1][first]


def split_rows(
    groups: Array, shares: tuple[float, ...], rng: np.random.Generator, advice: str = ""
) -> list[Array]:
    """The rows of each part, shuffled. The first part takes any group too large for another."""
    _, member, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    targets = np.array(shares) * len(groups)
    order = rng.permutation(len(sizes))
    large = sizes[order] > 1.5 * targets.min()
    order = np.concatenate([order[large], order[~large]])
    middles = np.cumsum(sizes[order]) - sizes[order] / 2
    part = np.empty(len(sizes), int)
    part[order] = np.where(np.sort(~large), np.searchsorted(np.cumsum(targets)[:-1], middles), 0)
    rows = rng.permutation(len(groups))
    parts = [rows[part[member[rows]] == index] for index in range(len(shares))]
    if any(len(rows) < max(2, target / 5) for rows, target in zip(parts, targets, strict=True)):
        raise InputError(
            f"{len(groups):,} rows in {len(sizes):,} group(s), of which the largest has "
            f"{sizes.max():,}, cannot be split three ways. {advice}"
        )
    return parts
