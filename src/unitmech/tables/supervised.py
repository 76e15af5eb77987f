"""Features and a target, from a catalogued data set or from a user's file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from unitmech.errors import InputError
from unitmech.rows import Array
from unitmech.tables.catalogue import find_dataset
from unitmech.tables.columns import Table, find_columns, informative, numeric_column, quoted
from unitmech.tables.fetching import fetch
from unitmech.tables.options import MIN_ROWS, Reading
from unitmech.tables.reading import read_table


@dataclass(frozen=True)
class LabelledTable:
    features: pd.DataFrame
    target: pd.Series
    groups: Array | None
    """Each row's group, as an integer. A row whose group is missing has one of its own."""
    notes: tuple[str, ...]


def read_dataset(name: str, data: Path, drop: tuple[str, ...] = ()) -> Table:
    """Files with a `part` are stacked, and others lie side by side."""
    dataset = find_dataset(name)
    paths = fetch(name, data, download=False)
    frames = [read_table(path, Reading(missing=())).frame.reset_index(drop=True) for path in paths]
    if dataset.part_column:
        parts = [
            part.set_axis(dataset.columns, axis=1).assign(**{dataset.part_column: file.part})
            for part, file in zip(frames, dataset.files, strict=True)
        ]
        frame = pd.concat(parts, ignore_index=True)
    else:
        frame = pd.concat(frames, axis=1).set_axis(dataset.columns, axis=1)
    return Table(frame.drop(columns=find_columns(frame, (*dataset.drop, *drop))))


def with_target(
    table: Table, target: str, group: str | None, keep: tuple[str, ...]
) -> LabelledTable:
    """Rows without a target go, and so do constant and identifier columns."""
    frame, notes = table.frame, list(table.notes)
    target = numeric_column(frame, table.find(target), "target")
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
    return LabelledTable(features.frame, frame[target], groups, (*notes, *features.notes))
