"""Training rows in a form that depends neither on their order nor on how repeats are written."""

from dataclasses import dataclass

import numpy as np

from unitmech.errors import CellError
from unitmech.rows import Array, Rows

MOST_COPIES = 20_000


@dataclass(frozen=True)
class Sample:
    """`source` gives, for each row as it was passed, its place in `rows`."""

    rows: Rows
    weight: Array
    source: Array

    @classmethod
    def of(cls, rows: Rows, weight: Array) -> "Sample":
        """Equal rows merge and their weights add, or a twin would give a held-out row away."""
        table = np.column_stack([rows.evidence, rows.query, rows.y]) + 0.0
        keys = np.ascontiguousarray(table).view(f"V{table[0].nbytes}")[:, 0]
        _, first, source = np.unique(keys, return_index=True, return_inverse=True)
        if len(first) < 2:
            raise CellError("there is only 1 sample that differs from the rest. Give more rows.")
        # By value, not by bytes, so that a change of units keeps the order.
        order = np.lexsort(table[first].T[::-1])
        first, source = first[order], np.argsort(order)[source]
        merged = np.bincount(source, weight)
        copies = _copies(table[first], merged)
        starts = copies.cumsum() - copies
        return cls(
            rows.take(first.repeat(copies)), (merged / copies).repeat(copies), starts[source]
        )


def _copies(table: Array, weight: Array) -> Array:
    """Where inputs and outcomes both take few values, rows are equal by chance, and stay apart.

    Holding out all of them at once would leave only the rows that contradict them.
    """
    same = (table[1:, :-1] == table[:-1, :-1]).all(1)
    contested = np.r_[same, False] | np.r_[False, same]
    few_outcomes = len(np.unique(table[:, -1])) <= len(table) / 2
    if contested.mean() <= 0.5 or not few_outcomes or (weight % 1).any():
        return np.ones(len(table), int)
    return np.ceil(weight * min(1, MOST_COPIES / weight.sum())).astype(int)
