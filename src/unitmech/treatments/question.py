"""Which columns of a table are the treatment, the outcome and the covariates."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from unitmech.errors import InputError
from unitmech.tables.columns import (
    Table,
    find_column,
    informative,
    named_like_identifier,
    numeric_column,
    quoted,
)

MIN_DOSES = 6
"""A numeric treatment with fewer values is more likely a code for several arms than an amount."""


@dataclass(frozen=True)
class Question:
    """The rows that have a treatment and an outcome. Each part is indexed by the file's lines.

    `covariates` and `identifiers` may have no columns.
    """

    treatment: pd.Series
    outcome: pd.Series
    covariates: pd.DataFrame
    identifiers: pd.DataFrame
    propensity: pd.Series | None
    notes: tuple[str, ...]

    @property
    def looks_continuous(self) -> bool:
        return self.treatment.dtype.kind == "f" and self.treatment.nunique() >= MIN_DOSES


@dataclass(frozen=True)
class Roles:
    """Names as the user typed them. With no `covariates`, every other informative column is one."""

    treatment: str
    outcome: str
    covariates: Sequence[str] = ()
    keep: Sequence[str] = ()
    propensity: str | None = None


def pose(table: Table, roles: Roles) -> Question:
    frame, notes = table.frame, list(table.notes)
    treatment, outcome = (find_column(frame.columns, n) for n in (roles.treatment, roles.outcome))
    if frame[outcome].nunique() > 2:
        numeric_column(frame, outcome, "outcome")
    known = [numeric_column(frame, roles.propensity, "propensity")] if roles.propensity else []
    needed, chosen = [treatment, outcome, *known], _listed(frame, roles.covariates)
    if twice := [name for name in needed if [*needed, *chosen].count(name) > 1]:
        raise InputError(f"{twice[0]!r} is given two roles. Name a different column for each.")
    if incomplete := int(frame[needed].isna().any(axis=1).sum()):
        frame = frame.dropna(subset=needed)
        notes.append(f"Dropped {incomplete:,} rows that lack one of {quoted(needed)}.")
    if frame.empty:
        raise InputError(f"no row has all of {quoted(needed)}.")
    others = frame.drop(columns=needed)
    usable = informative(others, [*chosen, *_listed(frame, roles.keep)])
    # An identifier that repeats, as a patient's does over visits, is no covariate either.
    named = [name for name in usable.frame if named_like_identifier(name)]
    named = [name for name in named if name not in (*chosen, *_listed(frame, roles.keep))]
    named = [name for name in named if others[name].nunique() > len(others) / 10]
    covariates = others[chosen] if chosen else usable.frame.drop(columns=named)
    identifiers = [
        n for n in others if n in named or (n not in usable.frame and _varies(others[n]))
    ]
    if not chosen:
        notes += usable.notes
        notes += [f"Dropped as repeating identifiers: {quoted(named)}."] if named else []
    propensity = frame[known[0]] if known else None
    parts = frame[treatment], frame[outcome], covariates, others[identifiers]
    return Question(*parts, propensity, (*notes, _adjustment(covariates)))


def _listed(frame: pd.DataFrame, entries: Sequence[str]) -> list[str]:
    """An entry that is no column's name is a list of names, split at commas."""
    names = (
        name for entry in entries for name in ([entry] if entry in frame else entry.split(","))
    )
    return list(dict.fromkeys(find_column(frame.columns, name) for name in names))


def _varies(column: pd.Series) -> bool:
    return column.nunique(dropna=False) > 1


def _adjustment(covariates: pd.DataFrame) -> str:
    if covariates.shape[1] == 0:
        return "There are no covariates, so the result is causal only if treatment was randomised."
    return (
        f"Adjusting for {quoted(list(covariates))}. Each must have been fixed before treatment "
        "(--drop any other), and together they must hold every confounder."
    )
