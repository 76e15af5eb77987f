"""Last rows of totals or averages. A row goes only if its numbers bear its label out."""

import re

import numpy as np
import pandas as pd

from unitmech.errors import InputError

SUMMARY = re.compile(
    r"(grand |sub-?)?(totals?|sum|summe|gesamt|totale|totaal|mean|average|avg|median)( of .*)?:?",
    re.IGNORECASE,
)
_CLOSE = 1e-3
"""The relative gap that rounded cells may leave between a summary and its column."""


def without_summaries(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    numbers, text = frame.select_dtypes("float"), frame.select_dtypes(object)
    end = len(frame)
    while end > 1 and numbers.iloc[end - 1].notna().any() and _label(text, end - 1):
        end -= 1
    for row in range(end, len(frame)):
        if not _summarises(numbers.iloc[row].dropna(), numbers.iloc[:end]):
            raise InputError(
                f"line {frame.index[row]} is labelled {_label(text, row)!r}, but its numbers are "
                "not the sums, means or medians of the rows above. Delete it, or if it is data, "
                "move it up."
            )
    if end == len(frame) and _is_plainly_sums(numbers.iloc[-1].dropna(), numbers.iloc[:-1]):
        end -= 1
    notes += [f"Skipped line {line}: it sums up the rows above." for line in frame.index[end:]]
    return frame.iloc[:end]


def _label(text: pd.DataFrame, row: int) -> str | None:
    """Its word for a summary, unless some of its text is a value that earlier rows have too."""
    cells = text.iloc[row].dropna()
    label = next((cell for cell in cells if SUMMARY.fullmatch(cell)), None)
    return None if label is None or text.iloc[:row][cells.index].eq(cells).any(axis=None) else label


def _summarises(row: pd.Series, above: pd.DataFrame) -> bool:
    """Whether most of its numbers are a sum, mean or median, to however many decimals."""
    exact = above[row.index].agg(["sum", "mean", "median"]).to_numpy()
    rounded = np.concatenate([exact, *(exact.round(decimals) for decimals in range(6))])
    return np.isclose(row.to_numpy(), rounded, rtol=_CLOSE, atol=0).any(0).mean() > 0.5


def _is_plainly_sums(row: pd.Series, above: pd.DataFrame) -> bool:
    """With no label to go by, a sum must also lie far beyond every cell of its column."""
    telling = row.index[row.abs() > 2 * above[row.index].abs().max()]
    if len(above) < 5 or len(telling) == 0:
        return False
    return np.allclose(row[telling], above[telling].sum(), rtol=_CLOSE)
