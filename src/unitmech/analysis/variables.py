"""Which columns of a table are the treatment, the outcome and the covariates."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from unitmech.errors import InputError
from unitmech.tables.columns import (
    Table,
    find_columns,
    informative,
    named_like_identifier,
    numeric_column,
    quoted,
)

MIN_DOSES = 6
"""A numeric treatment with fewer values is more likely a code for several arms than an amount."""


@dataclass(frozen=True)
class Variables:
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


def select_variables(table: Table, roles: Roles) -> Variables:
    frame = table.frame
    treatment, outcome = table.find(roles.treatment), table.find(roles.outcome)
    if frame[outcome].nunique() > 2:
        numeric_column(frame, outcome, "outcome")
    given = [table.find(roles.propensity)] if roles.propensity else []
    known = [numeric_column(frame, name, "propensity") for name in given]
    needed, chosen = [treatment, outcome, *known], _listed(table, roles.covariates)
    if twice := [name for name in needed if [*needed, *chosen].count(name) > 1]:
        raise InputError(f"{twice[0]!r} is given two roles. Name a different column for each.")
    frame, row_notes = _complete(frame, needed)
    others = frame.drop(columns=needed)
    usable, column_notes = _usable(others, [*chosen, *_listed(table, roles.keep)])
    identifiers = [n for n in others if n not in usable and others[n].nunique(dropna=False) > 1]
    covariates = others[chosen] if chosen else usable
    notes = *table.notes, *row_notes, *([] if chosen else column_notes), _adjustment(covariates)
    propensity = frame[known[0]] if known else None
    return Variables(
        frame[treatment], frame[outcome], covariates, others[identifiers], propensity, notes
    )


def _complete(frame: pd.DataFrame, needed: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """The rows that have every needed column, and a note on the others."""
    whole = frame.dropna(subset=needed)
    if whole.empty:
        raise InputError(f"no row has all of {quoted(needed)}.")
    lost = len(frame) - len(whole)
    return whole, [f"Dropped {lost:,} rows that lack one of {quoted(needed)}."] if lost else []


def _usable(columns: pd.DataFrame, kept: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """The columns that can be covariates, and notes on the others."""
    usable = informative(columns, kept)
    # An identifier that repeats, as a patient's does over visits, is no covariate either.
    named = [name for name in usable.frame if name not in kept and named_like_identifier(name)]
    named = [name for name in named if columns[name].nunique() > len(columns) / 10]
    notes = [f"Dropped as repeating identifiers: {quoted(named)}."] if named else []
    return usable.frame.drop(columns=named), [*usable.notes, *notes]


def _listed(table: Table, entries: Sequence[str]) -> list[str]:
    return [*map(table.find, find_columns([*table.frame, *table.empty], entries))]


def _adjustment(covariates: pd.DataFrame) -> str:
    if covariates.shape[1] == 0:
        return "There are no covariates, so the result is causal only if treatment was randomised."
    return (
        f"Adjusting for {quoted(list(covariates))}. Each must have been fixed before treatment "
        "(--drop any other), and together they must hold every confounder."
    )
