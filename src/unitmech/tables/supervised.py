"""Features and a target, from a catalogued data set or from a user's file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from unitmech.errors import InputError
from unitmech.rows import Array
from unitmech.tables.catalogue import find_dataset
from unitmech.tables.columns import (
    Table,
    find_columns,
    informative,
    numeric_column,
    quoted,
    words_in,
)
from unitmech.tables.fetching import fetch
from unitmech.tables.options import MIN_ROWS, Reading
from unitmech.tables.reading import read_table

MAX_CLASSES = 100


@dataclass(frozen=True)
class LabelledTable:
    features: pd.DataFrame
    target: pd.Series
    groups: Array | None
    """Each row's group, as an integer. A row whose group is missing has one of its own."""
    notes: tuple[str, ...]
    classes: tuple[str, ...] = ()
    """If the target is a class, their names. `target` then holds positions among them."""


def read_dataset(name: str, data: Path, drop: tuple[str, ...] = ()) -> Table:
    """Files with a `part` are stacked, and others lie side by side."""
    dataset = find_dataset(name)
    paths = fetch(name, data, download=False)
    options = Reading(missing=(), keep=(dataset.unit,) if dataset.unit else ())
    frames = [read_table(path, options).frame.reset_index(drop=True) for path in paths]
    frame = pd.concat(frames, axis=0 if dataset.part_column else 1)
    frame = frame.set_axis(dataset.columns or frame.columns, axis=1).reset_index(drop=True)
    if dataset.part_column:
        parts = [file.part for file in dataset.files]
        frame[dataset.part_column] = np.repeat(np.array(parts, object), [*map(len, frames)])
    if dataset.log_target:
        frame[dataset.target] = np.log(frame[dataset.target])
    return Table(frame.drop(columns=find_columns(frame, (*dataset.drop, *drop))))


def with_target(
    table: Table, target: str, group: str | None, keep: tuple[str, ...], classes: bool = False
) -> LabelledTable:
    """Rows without a target go, and so do constant and identifier columns.

    A target of words is a class, and with `classes` any target is.
    """
    frame, notes = table.frame, list(table.notes)
    target = table.find(target)
    classes = classes or _holds_words(frame[target])
    if not classes:
        try:
            numeric_column(frame, target, "target")
        except InputError as error:
            raise InputError(f"{error} If its values are classes, use --classes.") from None
    if unlabelled := int(frame[target].isna().sum()):
        frame = frame.dropna(subset=target)
        notes.append(f"Dropped {unlabelled:,} rows that have no {target!r}.")
    if len(frame) < MIN_ROWS:
        raise InputError(f"{len(frame)} rows have a target, and at least {MIN_ROWS} are needed.")
    if frame[target].nunique() == 1:
        raise InputError(f"the target {target!r} is constant. Choose a column that varies.")
    roles, groups = [target], None
    if group is not None:
        roles.append(table.find(group))
        groups = pd.factorize(frame[roles[-1]])[0]
        groups[groups < 0] = groups.max() + 1 + np.arange(np.sum(groups < 0))
    kept = find_columns([*frame, *table.empty], keep)
    features = informative(frame.drop(columns=roles), kept)
    if features.frame.shape[1] == 0:
        reason = " ".join(features.notes) or "Add the columns to predict from."
        raise InputError(f"no feature is left beside {quoted(roles)}. {reason}")
    outcome, names = _as_classes(frame[target]) if classes else (frame[target], ())
    if names:
        notes.append(f"{target!r} has {len(names)} classes: {quoted(names)}.")
    return LabelledTable(features.frame, outcome, groups, (*notes, *features.notes), names)


def _holds_words(column: pd.Series) -> bool:
    """A few words among numbers are more often slips than classes."""
    return column.dtype.kind == "O" and len(words_in(column)) > column.count() / 2


def _as_classes(target: pd.Series) -> tuple[pd.Series, tuple[str, ...]]:
    positions, values = pd.factorize(target, sort=True)
    if len(values) > min(MAX_CLASSES, len(target) // 2):
        raise InputError(
            f"the target {target.name!r} has {len(values):,} values in {len(target):,} rows, too "
            f"many for classes (at most {MAX_CLASSES}, and one for every two rows). Merge the rare "
            "ones, or choose another column."
        )
    names = tuple(f"{value:.15g}" if isinstance(value, float) else str(value) for value in values)
    return pd.Series(positions, target.index, float, target.name), names
