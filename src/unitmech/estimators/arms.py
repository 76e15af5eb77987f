"""Columns of two values, such as a treatment or a yes-or-no outcome, as 0 and 1."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from unitmech.errors import InputError
from unitmech.estimators.inputs import as_vector
from unitmech.rows import Array

_BASELINES = {
    "0", "baseline", "comparison", "control", "controls", "ctl", "ctrl", "false", "holdout", "no",
    "non", "none", "not", "off", "placebo", "reference", "sham", "standard", "unexposed",
    "untreated", "usual", "without",
}  # fmt: skip


def as_labels(values: Any, name: str) -> pd.Series:
    if np.ndim(values) == 2 and np.shape(values)[1] == 1:
        values = pd.DataFrame(values).iloc[:, 0]
    if np.ndim(values) != 1:
        raise InputError(f"{name} should hold one value a row, not be shaped {np.shape(values)}.")
    labels = pd.Series(values)
    if gaps := int(labels.isna().sum()):
        raise InputError(f"{name} is missing in {gaps:,} row(s). Drop those rows.")
    return labels


def find_arms(labels: pd.Series, name: str, order: Sequence[Any] | str = "auto") -> list[Any]:
    """The control's label, then the treated's.

    A word such as `placebo` or `no` marks the control. Otherwise it is the one that sorts first.
    """
    found = labels.drop_duplicates()
    shown = ", ".join(map(repr, found.tolist()[:5])) + (", ..." if len(found) > 5 else "")
    if len(found) == 1:
        raise InputError(f"{name} is {shown} in every row. An effect needs rows in both arms.")
    if len(found) != 2:
        raise InputError(
            f"{name} has {len(found):,} values ({shown}), but a binary treatment has two. Keep the "
            "rows of the two arms to compare, or, if it is an amount, estimate a dose response."
        )
    if not (isinstance(order, str) and order == "auto"):
        if len(order) != 2 or set(order) != set(found):
            raise InputError(f"categories must list {name}'s values ({shown}), the control first.")
        return list(order)
    mixed = found.dtype == object and found.map(type).nunique() > 1
    ordered = sorted(found, key=str) if mixed else found.sort_values().tolist()
    return sorted(ordered, key=lambda label: not _is_baseline(label))


def as_arms(values: Any, arms: list[Any], name: str, rows: int) -> Array:
    """0 or 1 for each of `rows`, from one label or one a row."""
    if np.ndim(values) == 0:
        return as_arms([values], arms, name, 1).repeat(rows)
    labels = as_labels(values, name)
    if len(labels) != rows:
        raise InputError(f"{name} has {len(labels):,} values for {rows:,} rows. Give one a row.")
    control, treated = (labels.to_numpy(object) == arm for arm in arms)
    if not (control | treated).all():
        stray = labels[~(control | treated)].tolist()[0]
        raise InputError(f"{name} holds {stray!r}, but the arms are {arms[0]!r} and {arms[1]!r}.")
    return treated.astype(float)


def as_outcome(values: Any, name: str, rows: int) -> tuple[Array, Any]:
    """Numbers, and None; or for two words, 0 and 1, and the word that 1 stands for."""
    labels, event = as_labels(values, name), None
    if labels.nunique() == 2 and all(isinstance(label, str) for label in labels.unique()):
        words = find_arms(labels, name)
        labels, event = labels == words[1], words[1]
    outcome = as_vector(labels, name, rows)
    if np.ptp(outcome) == 0:
        raise InputError(f"{name} is the same in every row. Choose an outcome that varies.")
    return outcome, event


def _is_baseline(label: Any) -> bool:
    words = label.casefold().replace("_", " ").replace("-", " ") if isinstance(label, str) else ""
    return bool(_BASELINES.intersection(words.split()))
