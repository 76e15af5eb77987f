"""Target leakage: features that would make every method look better than it will be in use."""

import re

import numpy as np
import pandas as pd

from unitmech.rows import Array
from unitmech.tables.columns import named_like_identifier, quoted
from unitmech.tables.supervised import LabelledTable

_SAMPLE = 3000
_ALONE = 0.98
_TOGETHER = 0.9999
_TIME = re.compile(
    r"(?i)(.*[ _.-])?(t|time|date|year|quarter|month|week|day|hour|age|wave|visit|period|session)s?"
)


def find_leakage(labelled: LabelledTable, suggest_groups: bool = True) -> list[str]:
    """Sentences for the user. Nothing is dropped: only they know what is available in time."""
    rows = np.random.default_rng(0).permutation(len(labelled.target))[:_SAMPLE]
    features, target = labelled.features.iloc[rows], labelled.target.iloc[rows]
    advice = "If that is not known at the time of prediction, --drop it."
    # The codes of classes have no order, so each class is set against the rest.
    parts = [1.0 * (target == code) for code in target.unique()] if labelled.classes else [target]
    alone = [
        name
        for name in features
        if all(_explained(features[name], part) >= _ALONE for part in parts)
    ]
    found = [f"{name!r} alone all but gives {target.name!r} away. {advice}" for name in alone[:5]]
    if together := _linear_parts(features.drop(columns=alone), target):
        found.append(f"{target.name!r} is a linear function of {quoted(together)}. {advice}")
    if suggest_groups and labelled.groups is None:
        found += [
            f"Rows share values of {name!r}. To score on new ones, use --group {name!r}."
            for name in features
            if named_like_identifier(name) and labelled.features[name].dropna().duplicated().any()
        ]
    return found


def find_panel(labelled: LabelledTable) -> list[str]:
    """A sentence for the user, if some column and a time together tell the rows apart.

    The column must be named like an identifier, or its values must mostly share their times.
    """
    frame = labelled.features
    if labelled.classes or labelled.groups is not None:
        return []
    levels = frame.nunique()
    times = [
        n
        for n, v in frame.items()
        if v.dtype.kind == "M" or (v.dtype.kind == "f" and _TIME.fullmatch(n))
    ]
    units = [name for name in frame if 8 <= levels[name] <= len(frame) / 2 and name not in times]
    for unit in sorted(units, key=lambda name: not named_like_identifier(name)):
        for time in sorted(times, key=levels.get):
            alike = levels[unit] * levels[time] <= 3 * len(frame)
            if (alike or named_like_identifier(unit)) and frame.duplicated(
                [unit, time]
            ).mean() < 0.02:
                return [
                    f"This looks like a panel, with several rows for each {unit!r}. To forecast "
                    f"each one's later rows, use --unit {unit!r} --time {time!r}."
                ]
    return []


def _explained(feature: pd.Series, target: pd.Series) -> float:
    """The share of the target's rank variance that any function of the feature explains.

    Rows that are neighbours in the feature differ in the target by twice the unexplained variance.
    """
    codes = pd.factorize(feature, sort=True)[0]
    order = np.argsort(codes, kind="stable")
    ranks = target.rank().to_numpy()[order]
    steps = np.diff(ranks)
    if feature.dtype.kind == "O":
        # Text has no order, so only rows of one level are neighbours.
        steps = steps[np.diff(codes[order]) == 0]
    if len(steps) < len(ranks) / 2 or not ranks.var():
        return 0.0
    return 1 - np.mean(steps**2) / (2 * ranks.var())


def _linear_parts(features: pd.DataFrame, target: pd.Series) -> list[str]:
    numbers = features.select_dtypes("float")
    numbers = numbers.loc[:, numbers.std() > 0]
    if not 0 < 5 * numbers.shape[1] < len(numbers) or target.std() == 0:
        return []
    design, outcome = _standard(numbers.fillna(numbers.median())), _standard(target)
    slopes = np.linalg.lstsq(design, outcome)[0]
    if np.var(outcome - design @ slopes) > 1 - _TOGETHER:
        return []
    return list(numbers.columns[abs(slopes) > 0.01])


def _standard(values: pd.DataFrame | pd.Series) -> Array:
    return ((values - values.mean()) / values.std()).to_numpy()
