"""Two faults that a table can hint at, but only its owner can settle: clusters and mediators."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from unitmech.analysis.effects import Effect, effect_line
from unitmech.analysis.variables import Variables
from unitmech.errors import InputError
from unitmech.methods.codes import Codes
from unitmech.methods.inference import Sample
from unitmech.rows import Array
from unitmech.tables.columns import find_columns, quoted
from unitmech.tables.encoding import Encoder
from unitmech.tables.options import Reading
from unitmech.tables.reading import read_grid

if TYPE_CHECKING:
    from unitmech.analysis.binary import ArmsAnalysis
    from unitmech.analysis.dose import DoseAnalysis

_LEAST_MIXED = 5
"""Chance must be expected to mix the arms in this many repeated values before none is a sign."""
_STRAYS = 0.05
_SIGNIFICANT = 0.01
_MOVED = 2


def check_clusters(table: Path, reading: Reading, variables: Variables) -> None:
    """Stops at a column that seems to mark clusters, even one that was dropped."""
    columns = variables.others
    if reading.drop and table.is_file():
        # Leaving a school's number out does not make its pupils independent.
        cells = read_grid(table, reading.model_copy(update={"drop": ()}), []).cells
        columns = columns.join(cells[find_columns(cells, reading.drop)])
    if found := _find_clusters(variables, columns):
        first, *rest = found
        also = f" So do those of {quoted(rest)}." if rest else ""
        raise InputError(
            f"{found[first]:,} repeated values of {first!r} each hold one treatment only.{also} If "
            f"treatment was given to whole groups, name theirs: --cluster {shlex.quote(first)}. If "
            "rows were treated one by one, add --independent."
        )


def check_mediators(
    command: list[str],
    variables: Variables,
    analysis: "ArmsAnalysis | DoseAnalysis",
    analyse: Callable[[Variables], "ArmsAnalysis | DoseAnalysis"],
) -> None:
    """Stops at covariates that the treatment may have changed. `command` repeats the call."""
    if not (suspects := _unbalanced(variables, analysis.kind == "continuous")):
        return
    without = analyse(variables.without(suspects))
    if not _moved(analysis.averages, without.averages):
        return
    rest = without.covariates or ["none"]
    choices = {
        "If all were fixed before treatment, adjust for them": (analysis, ["all"]),
        "If the treatment may have changed them, leave them out": (
            without, rest if any("," in name for name in rest) else [",".join(rest)],
        ),
    }  # fmt: skip
    lines = [
        f"these columns go with the treatment beyond chance, and adjusting for them moves the "
        f"answer: {quoted(suspects, len(suspects))}. The table cannot tell which came first."
    ]
    for advice, (answer, entries) in choices.items():
        words = [word for entry in entries for word in ("--covariates", entry)]
        lines += ["", f"{advice} (effect, standard error, 95% interval):"]
        lines += [effect_line(title, effect) for title, effect in answer.averages.items()]
        lines.append(f"  {shlex.join([*command, *words])}")
    raise InputError(
        "\n".join([*lines, "", "If only some came first, list those in --covariates."])
    )


def _find_clusters(variables: Variables, columns: pd.DataFrame) -> dict[str, int]:
    """The columns whose repeated values each hold one treatment only, with how many such values.

    Those with the most come first. Past a declared cluster, one row stands for each.
    """
    treatment = variables.treatment
    if (cluster := variables.cluster) is not None:
        treatment = treatment[~pd.concat([cluster, treatment], axis=1).duplicated()]
    arm = pd.factorize(treatment)[0]
    found = {name: _pure_values(columns[name].reindex(treatment.index), arm) for name in columns}
    return {name: found[name] for name in sorted(found, key=lambda n: -found[n]) if found[name]}


def _pure_values(values: pd.Series, arm: Array) -> int:
    value = pd.factorize(values)[0]
    value, arm = value[value >= 0], arm[value >= 0]
    sizes = np.bincount(value)
    if sizes[sizes > 1].sum() <= len(values) / 2:
        return 0
    mixed = np.count_nonzero(np.bincount(np.unique(value * len(values) + arm) // len(values)) > 1)
    shares = np.bincount(arm) / len(arm)
    distinct, counts = np.unique(sizes, return_counts=True)
    expected = sum(
        count * (1 - np.sum(shares**size)) for size, count in zip(distinct, counts, strict=True)
    )
    return int(np.sum(sizes > 1)) if expected >= _LEAST_MIXED and mixed <= _STRAYS * expected else 0


def _unbalanced(variables: Variables, continuous: bool) -> list[str]:
    """The covariates that go with the treatment beyond chance, by Holm's method.

    Those that the user has named for another purpose are taken to precede the treatment.
    """
    named = {*variables.by, *variables.project, getattr(variables.cluster, "name", None)}
    names = [name for name in variables.covariates if name not in named]
    if not names:
        return []
    treatment, table = variables.treatment, variables.others[names]
    arms = np.c_[treatment.rank()] if continuous else pd.get_dummies(treatment).to_numpy(float)
    encoder, sample = Encoder.fit(table), variables.sample
    codes = Codes.find(encoded := encoder.transform(table), [*arms.T])
    sources = np.array(encoder.sources, int)[[*range(encoded.shape[1]), *codes.sources]]
    # Ranks, so that a few extreme values decide nothing.
    features, arms = pd.DataFrame(codes(encoded)).rank().to_numpy(), _orthonormal(arms, sample)
    p_values = np.array([
        _independence(_orthonormal(features[:, sources == place], sample), arms, sample)
        for place in range(len(names))
    ])  # fmt: skip
    order = np.argsort(p_values)
    rejected = np.logical_and.accumulate(
        p_values[order] * np.arange(len(names), 0, -1) < _SIGNIFICANT
    )
    return [names[place] for place in sorted(order[rejected])]


def _orthonormal(features: Array, sample: Sample) -> Array:
    """Centred and uncorrelated combinations, each with a variance of one."""
    centred = features - sample.weights @ features / len(features)
    values, vectors = np.linalg.eigh(centred.T * sample.weights @ centred / len(features))
    kept = values > 1e-9 * values.max(initial=1)
    return centred @ (vectors[:, kept] / np.sqrt(values[kept]))


def _independence(first: Array, second: Array, sample: Sample) -> float:
    """The p-value of the score test, with Rao and Scott's correction for clusters and weights."""
    if not (freedom := first.shape[1] * second.shape[1]):
        return 1.0
    statistic = variance = 0.0
    for arm in second.T:
        totals = sample.totals(first * (sample.weights * arm)[:, None])
        statistic += np.sum(totals.sum(0) ** 2)
        variance += np.sum(totals**2) / freedom
    return float(chdtrc(freedom, statistic / max(variance, len(first))))


def _moved(adjusted: dict[str, Effect], without: dict[str, Effect]) -> bool:
    """Whether some pair of answers lies over two of the smaller standard error apart."""
    return any(
        abs(one.estimate - other.estimate) > _MOVED * min(one.standard_error, other.standard_error)
        for one, other in zip(adjusted.values(), without.values(), strict=True)
    )
