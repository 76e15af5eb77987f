"""The analysis of a binary treatment, and its result in words."""

import math
import warnings
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from unitmech.analysis.variables import Variables
from unitmech.errors import InputError
from unitmech.estimators.treatment import EffectWarning, UnitEffect
from unitmech.estimators.validation import find_arms
from unitmech.methods.binary.aipw import Estimate, Scores
from unitmech.methods.binary.study import standardise
from unitmech.rows import Array
from unitmech.schema import Schema

_GROUPS = 4
_LEAST_GROUP = 50


class Effect(Schema):
    """`low` and `high` end a 95% interval."""

    estimate: float
    low: float
    high: float

    @classmethod
    def of(cls, estimate: Estimate, unit: float) -> Self:
        value, low, high = estimate.bounds() * unit
        return cls(estimate=value, low=low, high=high)


class Arm(Schema):
    label: str
    rows: int
    mean_outcome: float
    propensity_counts: list[int]
    """In ten equal bins from 0 to 1."""


class Balance(Schema):
    """Treated mean less control mean, in standard deviations: raw, and inverse-weighted."""

    covariate: str
    before: float
    after: float


class Subgroup(Schema):
    """Rows ranked by their out-of-fold `predicted` effect, beside their mean AIPW score."""

    rows: int
    predicted: float
    effect: Effect


class BinaryAnalysis(Schema):
    kind: Literal["binary"] = "binary"
    treatment: str
    outcome: str
    estimand: Literal["mean", "probability", "location"]
    event: str | None
    """For an outcome of two words, the one whose probability is meant."""
    covariates: list[str]
    control: Arm
    treated: Arm
    average: Effect
    among_treated: Effect
    where_arms_overlap: Effect
    overlap: float
    """The area that the arms' distributions of covariates share, from 0 to 1."""
    unsupported_rows: int
    balance: list[Balance]
    """The least balanced first."""
    subgroups: list[Subgroup]
    notes: list[str]
    warnings: list[str]


def analyse(
    variables: Variables, treated: str | None, seed: int
) -> tuple[BinaryAnalysis, pd.DataFrame]:
    """The summary, and each row's results. `treated` is that arm's label, as the user typed it."""
    table = variables.covariates
    if table.empty:
        table = np.zeros((len(table), 1))
    estimator = UnitEffect(categories=_arms(variables.treatment, treated), random_state=seed)
    with warnings.catch_warnings(action="ignore", category=EffectWarning):
        estimator.fit(
            variables.outcome, variables.treatment, X=table, propensity=variables.propensity
        )
    evidence, model = estimator.encoder_.transform(table), estimator.model_
    bounds = model.estimate(evidence)[0].bounds() * estimator.outcome_unit_
    rows = pd.DataFrame(bounds, variables.outcome.index, ["effect", "effect_low", "effect_high"])
    rows = rows.assign(propensity=estimator.propensity_, supported=model.overlap.supported)
    return _summary(variables, estimator, evidence), rows


def _arms(treatment: pd.Series, treated: str | None) -> list[Any]:
    arms = find_arms(treatment, f"the treatment {treatment.name!r}")
    labels = [*map(_label, arms)]
    if treated is not None and treated not in labels:
        raise InputError(f"--treated must be {labels[0]!r} or {labels[1]!r}, not {treated!r}.")
    return arms[::-1] if treated == labels[0] else arms


def _label(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _summary(variables: Variables, estimator: UnitEffect, evidence: Array) -> BinaryAnalysis:
    model, unit = estimator.model_, estimator.outcome_unit_
    scores, mechanism = model.scores, model.mechanism
    observed = scores.outcome if mechanism.binary else variables.outcome.to_numpy()
    control, treated = (
        Arm(
            label=_label(estimator.categories_[arm]),
            rows=int(np.sum(scores.treatment == arm)),
            mean_outcome=observed[scores.treatment == arm].mean(),
            propensity_counts=model.overlap.counts(scores.treatment)[arm].tolist(),
        )
        for arm in (0, 1)
    )
    return BinaryAnalysis(
        treatment=variables.treatment.name,
        outcome=variables.outcome.name,
        estimand="probability" if mechanism.binary else "location" if mechanism.freedom else "mean",
        event=estimator.event_,
        covariates=list(variables.covariates),
        control=control,
        treated=treated,
        average=Effect.of(model.average(), unit),
        among_treated=Effect.of(model.among_treated(), unit),
        where_arms_overlap=Effect.of(scores.where_arms_overlap(), unit),
        overlap=model.overlap.shared,
        unsupported_rows=int(np.sum(~model.overlap.supported)),
        balance=[] if variables.covariates.empty else _balance(estimator, evidence),
        subgroups=_subgroups(scores, model.overlap.supported, unit),
        notes=list(variables.notes),
        warnings=estimator.cautions_,
    )


def _balance(estimator: UnitEffect, evidence: Array) -> list[Balance]:
    model, names = estimator.model_, estimator.encoder_.names
    columns, treatment = standardise(evidence, model.evidence), model.scores.treatment
    before = columns @ (treatment / treatment.sum() - (1 - treatment) / (1 - treatment).sum())
    after = columns @ np.diff(model.scores.inverse_weights())[:, 0] / len(treatment)
    order = np.argsort(-abs(after))
    return [Balance(covariate=names[i], before=before[i], after=after[i]) for i in order]


def _subgroups(scores: Scores, supported: Array, unit: float) -> list[Subgroup]:
    """Among rows with overlap. There are none if the effect was fitted as a constant."""
    predicted, values = scores.effects[supported], scores.values[supported]
    groups = min(_GROUPS, len(values) // _LEAST_GROUP)
    if groups < 2 or predicted.std() < 0.02 * values.std():
        return []
    return [
        Subgroup(
            rows=len(rows),
            predicted=predicted[rows].mean() * unit,
            effect=Effect.of(
                Estimate(values[rows].mean(), values[rows].std() / len(rows) ** 0.5), unit
            ),
        )
        for rows in np.array_split(np.argsort(predicted), groups)
    ]


def describe(analysis: BinaryAnalysis) -> list[str]:
    control, treated = analysis.control, analysis.treated
    event = f" being {analysis.event!r}" if analysis.event else ""
    lines = [
        f"Effect of {analysis.treatment!r} = {treated.label!r} ({treated.rows:,} rows) against "
        f"{control.label!r} ({control.rows:,} rows) on the {analysis.estimand} of "
        f"{analysis.outcome!r}{event}, with 95% intervals:",
        effect_line("Average effect", analysis.average),
        effect_line("Among the treated", analysis.among_treated),
        effect_line("Where the arms overlap", analysis.where_arms_overlap),
        f"  {'Unadjusted gap in means':28}"
        f"{rounded(treated.mean_outcome - control.mean_outcome, analysis.average):>12}",
        "",
        f"Overlap: the arms share {analysis.overlap:.0%} of their covariates' distribution, and "
        f"{analysis.unsupported_rows:,} rows lack one arm.",
    ]
    if analysis.balance:
        worst = analysis.balance[0]
        lines.append(
            f"Balance: the widest gap after weighting is {worst.after:+.2f} standard deviations, "
            f"in {worst.covariate!r} ({worst.before:+.2f} before)."
        )
    if analysis.subgroups:
        lines += ["", "Rows with overlap, grouped by the effect predicted for them out of fold:"]
        lines += [
            effect_line(f"Predicted {rounded(group.predicted, group.effect)}", group.effect)
            for group in analysis.subgroups
        ]
    return lines


def effect_line(title: str, effect: Effect) -> str:
    value, low, high = (rounded(v, effect) for v in (effect.estimate, effect.low, effect.high))
    return f"  {title:28}{value:>12}   [{low}, {high}]"


def rounded(value: float, effect: Effect) -> str:
    """To three digits of the interval's width."""
    width = effect.high - effect.low
    decimals = min(12, max(0, 2 - math.floor(math.log10(width)))) if width > 0 else 3
    if not 1e-9 < max(abs(effect.low), abs(effect.high)) < 1e15:
        return f"{value:.4g}"
    return f"{value:,.{decimals}f}"
