"""Which columns of a table are the treatment, the outcome, the covariates and the design."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from unitmech.errors import InputError
from unitmech.methods.inference import Sample
from unitmech.rows import Array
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

_MOST_NUMBERS = 8
_MOST_SUBGROUPS = 50
_LARGE_CLUSTER = 10


@dataclass(frozen=True)
class Roles:
    """Names as the user typed them.

    With no `covariates`, or `all`, every other informative column is one. `propensity` is a column
    or a number.
    """

    treatment: str
    outcome: str
    covariates: Sequence[str] = ()
    keep: Sequence[str] = ()
    propensity: str | None = None
    cluster: str | None = None
    weights: str | None = None
    categorical: Sequence[str] = ()
    by: Sequence[str] = ()
    project: Sequence[str] = ()


@dataclass(frozen=True)
class Variables:
    """The rows that have a treatment. Each part is indexed by the file's lines.

    `others` is every column but the treatment, the outcome and the design's. The lists name some.
    """

    treatment: pd.Series
    outcome: pd.Series
    others: pd.DataFrame
    covariates: list[str]
    identifiers: list[str]
    by: list[str]
    project: list[str]
    propensity: pd.Series | float | None
    cluster: pd.Series | None
    weights: pd.Series | None
    notes: tuple[str, ...]

    @property
    def looks_continuous(self) -> bool:
        return self.treatment.dtype.kind == "f" and self.treatment.nunique() >= MIN_DOSES

    @property
    def evidence(self) -> pd.DataFrame | Array:
        return self.others[self.covariates] if self.covariates else np.zeros((len(self.others), 1))

    @property
    def design(self) -> dict[str, Any]:
        """As the estimators' `fit` takes it."""
        return {"X": self.evidence, "groups": self.cluster, "sample_weight": self.weights}

    @property
    def sample(self) -> Sample:
        weights = None if self.weights is None else self.weights.to_numpy()
        groups = None if self.cluster is None else pd.factorize(self.cluster)[0]
        return Sample.of(len(self.others), weights, groups)

    @property
    def adjustment(self) -> str:
        if not self.covariates:
            return (
                "There are no covariates, so the result is causal only if treatment was randomised."
            )
        return (
            f"Adjusting for {quoted(self.covariates, len(self.covariates))}. Each must have been "
            "fixed before treatment, and together they must hold every confounder."
        )

    def without(self, names: Sequence[str]) -> Self:
        return replace(self, covariates=[name for name in self.covariates if name not in names])

    def subgroups(self, name: str) -> dict[str, Array]:
        """Each value's rows, or each quartile's for a number with many values."""
        values = self.others[name]
        if values.dtype.kind in "fM" and values.nunique() > _MOST_NUMBERS:
            bins = values.groupby(
                (4 * (values.rank(method="min") - 1) // values.count()).to_numpy()
            )
            # Six digits cannot tell the ranges apart in a column such as 20240101 to 20240131.
            for digits in (6, 15, 17):
                found = {
                    f"{label(rows.min(), digits)} to {label(rows.max(), digits)}": rows.index
                    for _, rows in bins
                }
                if len(found) == bins.ngroups:
                    break
        else:
            found = {
                label(value): rows.index for value, rows in values.groupby(values, observed=True)
            }
        found |= {"(missing)": values.index[values.isna()]} if values.hasnans else {}
        if len(found) > _MOST_SUBGROUPS:
            raise InputError(
                f"{name!r} has {len(found):,} values, and --by takes at most {_MOST_SUBGROUPS}. "
                "Merge some."
            )
        return {title: values.index.isin(rows) for title, rows in found.items()}


def label(value: Any, digits: int = 15) -> str:
    return (
        f"{value:.{digits}g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
    )


def select_variables(table: Table, roles: Roles) -> Variables:
    frame = table.frame
    treatment, outcome = table.find(roles.treatment), table.find(roles.outcome)
    if frame[outcome].nunique() > 2:
        numeric_column(frame, outcome, "outcome")
    share = _number(roles.propensity, frame)
    propensity = None if share is not None else _numeric(table, roles.propensity, "propensity")
    weights = _numeric(table, roles.weights, "weight")
    if weights and (frame[weights] < 0).any():
        raise InputError(f"the weights {weights!r} must be zero or more, but some are negative.")
    cluster = roles.cluster and table.find(roles.cluster)
    keyword = next(
        (k for k in ("all", "none") if [*roles.covariates] == [k] and k not in frame), None
    )
    chosen = [] if keyword else _listed(table, roles.covariates)
    by, project, categorical = (
        _listed(table, n) for n in (roles.by, roles.project, roles.categorical)
    )
    design = [name for name in (treatment, outcome, propensity, weights) if name]
    named = [*design, *{*chosen, *by, *project, cluster}]
    if twice := [name for name in design if named.count(name) > 1]:
        raise InputError(f"{twice[0]!r} is given two roles. Name a different column for each.")
    if outcome in categorical:
        raise InputError(f"the outcome {outcome!r} cannot be categorical. Leave it as it is.")

    frame, notes = _complete(
        frame, [name for name in (treatment, propensity, weights, cluster) if name]
    )
    frame = frame.astype(dict.fromkeys(categorical, "category"))
    others = frame.drop(columns=design)
    usable, column_notes = _usable(
        others, [*chosen, *by, *project, *categorical, *_listed(table, roles.keep)]
    )
    if not chosen and keyword != "none":
        notes += column_notes
        chosen = [name for name in usable if name != cluster]
        chosen += [cluster] if cluster and _are_strata(frame[cluster], frame[treatment]) else []
    if cluster in chosen:
        others = others.astype({cluster: "category"})
    return Variables(
        treatment=frame[treatment],
        outcome=frame[outcome],
        others=others,
        covariates=[*dict.fromkeys([*chosen, *by, *project])],
        identifiers=[n for n in others if n not in usable and others[n].nunique(dropna=False) > 1],
        by=by,
        project=project,
        propensity=frame[propensity] if propensity else share,
        cluster=frame[cluster] if cluster else None,
        weights=frame[weights] if weights else None,
        notes=(*table.notes, *notes),
    )


def _number(text: str | None, frame: pd.DataFrame) -> float | None:
    try:
        return None if text is None or text in frame else float(text)
    except ValueError:
        return None


def _numeric(table: Table, wanted: str | None, role: str) -> str | None:
    return numeric_column(table.frame, table.find(wanted), role) if wanted else None


def _are_strata(cluster: pd.Series, treatment: pd.Series) -> bool:
    """Whether most rows lie in large clusters within which the treatment varies."""
    groups = treatment.groupby(cluster, observed=True)
    varied = (groups.transform("nunique") > 1) & (groups.transform("size") >= _LARGE_CLUSTER)
    return bool(varied.mean() > 0.5)


def _complete(frame: pd.DataFrame, needed: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """The rows that have every needed column, and a note on the others."""
    whole = frame.dropna(subset=needed)
    if whole.empty:
        raise InputError(f"no row has all of {quoted(needed)}.")
    lost, lacking = len(frame) - len(whole), [name for name in needed if frame[name].hasnans]
    return whole, [f"Dropped {lost:,} rows with a gap in {quoted(lacking)}."] if lost else []


def _usable(columns: pd.DataFrame, kept: list[str]) -> tuple[list[str], list[str]]:
    """The columns that can be covariates, and notes on the others."""
    usable = informative(columns, kept)
    # An identifier that repeats, as a patient's does over visits, is no covariate either.
    named = [name for name in usable.frame if name not in kept and named_like_identifier(name)]
    named = [name for name in named if columns[name].nunique() > len(columns) / 10]
    notes = [f"Dropped as repeating identifiers: {quoted(named)}."] if named else []
    return [name for name in usable.frame if name not in named], [*usable.notes, *notes]


def _listed(table: Table, entries: Sequence[str]) -> list[str]:
    return [*map(table.find, find_columns([*table.frame, *table.empty], entries))]
