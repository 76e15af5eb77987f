"""The labels of a treatment's arms, and which of them is the control."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from unitmech.errors import InputError
from unitmech.estimators.validation import as_labels
from unitmech.rows import Array

MAX_ARMS = 12

_CONTROLS = {
    "baseline", "comparison", "control", "controls", "ctl", "ctrl", "false", "holdout",
    "no", "no intervention", "no treatment", "none", "off", "reference", "standard",
    "standard care", "standard of care", "treatment as usual", "unexposed", "untreated", "usual",
    "usual care",
}  # fmt: skip
"""Whole labels, since `10% off` and `pest control` are treatments."""
_INERT = re.compile(r"\b(placebo|sham|wait ?(ing )?list(ed)?)\b|^0( 0+)?( [a-z]+)?$")
"""Or a zero, perhaps with a unit."""
_NEGATIVES = {"no", "non", "none", "not", "without"}
_FILLERS = {"arm", "condition", "group", "only"}
_NEGATION = re.compile(r"(?:no |not |non ?|without |un)(.+)")


def find_arms(
    labels: pd.Series, name: str, order: Sequence[Any] | str = "auto", remedy: str = ""
) -> list[Any]:
    """The control's label, then the others in order. `remedy` says how to name the control."""
    found = sort_labels(labels)
    shown = ", ".join(map(repr, found[:5])) + (", ..." if len(found) > 5 else "")
    if len(found) == 1:
        raise InputError(f"{name} is {shown} in every row. An effect needs rows in both arms.")
    if len(found) > MAX_ARMS:
        raise InputError(
            f"{name} has {len(found):,} values ({shown}), over the limit of {MAX_ARMS} arms. Keep "
            "the rows of fewer, or, if it is an amount, estimate a dose response."
        )
    if not (isinstance(order, str) and order == "auto"):
        if len(order) != len(found) or set(order) != set(found):
            raise InputError(f"categories must list {name}'s values ({shown}), the control first.")
        return list(order)
    if (control := evident_control(found)) is None:
        remedy = remedy or "List them in `categories`, the control first."
        raise InputError(
            f"{name} has the values {shown}, and none is evidently the control. {remedy}"
        )
    return [found.pop(control), *found]


def sort_labels(labels: pd.Series) -> list[Any]:
    found = labels.dropna().drop_duplicates()
    mixed = found.dtype == object and found.map(type).nunique() > 1
    return sorted(found, key=str) if mixed else found.sort_values().tolist()


def evident_control(labels: Sequence[Any]) -> int | None:
    """The place of the one label that names a control, or else that negates all the others."""
    words = [*map(_words, labels)]
    named = [*map(_is_control, words)]
    negating = [
        (rest := _NEGATION.fullmatch(text)) is not None and all(rest[1] in each for each in words)
        for text in words
    ]
    marks = named if any(named) else negating
    return marks.index(True) if sum(marks) == 1 else None


def find_event(labels: pd.Series) -> Any:
    """Of an outcome's two words, the one whose probability is meant. Results name it."""

    def is_event(label: Any) -> bool:
        words = _words(label)
        return not _is_control(words) and _NEGATIVES.isdisjoint(words.split())

    return sorted(sort_labels(labels), key=is_event)[1]


def as_arms(values: Any, arms: list[Any], name: str, rows: int) -> Array:
    """The place in `arms` for each of `rows`, from one label or one a row."""
    if np.ndim(values) == 0:
        return as_arms([values], arms, name, 1).repeat(rows)
    labels = as_labels(values, name)
    if len(labels) != rows:
        raise InputError(f"{name} has {len(labels):,} values for {rows:,} rows. Give one a row.")
    matches = np.array([labels.to_numpy(object) == arm for arm in arms])
    if not (known := matches.any(0)).all():
        listed = f"{', '.join(map(repr, arms[:-1]))} and {arms[-1]!r}"
        raise InputError(f"{name} holds {labels[~known].tolist()[0]!r}, but the arms are {listed}.")
    return matches.argmax(0)


def _is_control(words: str) -> bool:
    return words in _CONTROLS or _INERT.search(words) is not None


def _words(label: Any) -> str:
    words = re.findall(r"[^\W_]+", str(label).casefold())
    return " ".join(word for word in words if word not in _FILLERS)
