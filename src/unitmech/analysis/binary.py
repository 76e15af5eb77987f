"""The analysis of a treatment with arms, and its result in words."""

import math
import warnings
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pandas as pd

from unitmech.analysis.effects import (
    Analysis,
    Breakdown,
    Effect,
    Level,
    Options,
    breakdown_lines,
    effect_line,
    heading,
    line,
    p_text,
    rounded,
)
from unitmech.analysis.variables import Variables, label
from unitmech.errors import InputError
from unitmech.estimators.arms import find_arms, sort_labels
from unitmech.estimators.causal import EffectWarning
from unitmech.estimators.unit_effect import UnitEffect
from unitmech.methods.binary.aipw import Target
from unitmech.methods.binary.heterogeneity import project
from unitmech.methods.inference import Estimates, TwoMeans
from unitmech.rows import Array
from unitmech.schema import Schema

_GROUPS = 4
_LEAST_GROUP = 50
_SHOWN_TERMS = 6


class Arm(Schema):
    """`mean_outcome` is that of the outcomes seen, and `adjusted` what all rows would have had."""

    label: str
    rows: int
    missing: int
    mean_outcome: float
    adjusted: Effect


class Ratio(Schema):
    """None is infinite, or has no value."""

    estimate: float | None
    low: float | None
    high: float | None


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


class Term(Effect):
    name: str


class Gain(Effect):
    share: float


class Heterogeneity(Schema):
    """As `Qini` has them."""

    p_value: float
    area: Effect
    qini: list[Gain]


class ArmContrast(Schema):
    """One treated arm against the control."""

    control: Arm
    treated: Arm
    average: Effect
    among_treated: Effect
    where_arms_overlap: Effect
    unadjusted: Effect
    risk_ratio: Ratio | None
    overlap: float
    """The area that the arms' distributions of covariates share, from 0 to 1."""
    unsupported_rows: int
    propensity_counts: list[list[int]]
    """The control's rows and the treated's, in ten equal bins from 0 to 1."""
    balance: list[Balance]
    """The least balanced first."""
    subgroups: list[Subgroup]
    heterogeneity: Heterogeneity
    by: list[Breakdown]
    projection: list[Term]
    robustness: tuple[float, float]
    """The robustness values of the average and of its interval."""


class ArmsAnalysis(Analysis):
    kind: Literal["binary", "arms"]
    splits: int
    contrasts: list[ArmContrast]

    @property
    def averages(self) -> dict[str, Effect]:
        return {
            f"{c.treated.label!r} against {c.control.label!r}": c.average for c in self.contrasts
        }

    def as_json(self) -> dict[str, Any]:
        """The one contrast of two arms lies at the top."""
        record = self.model_dump(mode="json")
        return record.pop("contrasts")[0] | record if self.kind == "binary" else record

    def describe(self) -> list[str]:
        lines = [f"Effect of {self.treatment!r} on {self.quantity}{self.design}:"]
        lines += _arm_lines([self.contrasts[0].control, *(c.treated for c in self.contrasts)])
        for title, contrast in zip(self.averages, self.contrasts, strict=True):
            lines += [heading(title), *_effect_lines(self, contrast)]
        return [*lines, *_check_lines(self.contrasts)]


def analyse(variables: Variables, options: Options) -> tuple[ArmsAnalysis, pd.DataFrame]:
    """The summary, and each row's results."""
    arms = _arms(variables.treatment, options)
    if isinstance(variables.propensity, pd.Series) and len(arms) > 2:
        raise InputError("with several arms, --propensity is one number: each treated arm's.")
    estimator = UnitEffect(
        categories=arms, estimand=options.estimand, splits=options.splits, random_state=options.seed
    )
    with warnings.catch_warnings(action="ignore", category=EffectWarning):
        estimator.fit(
            variables.outcome,
            variables.treatment,
            propensity=variables.propensity,
            **variables.design,
        )
    analysis = ArmsAnalysis(
        **Analysis.about(variables, options),
        kind="binary" if len(arms) == 2 else "arms",
        estimand=estimator.estimand_,
        event=estimator.event_,
        warnings=estimator.cautions_,
        splits=estimator.model_.splits,
        contrasts=[_contrast(variables, estimator, arm) for arm in range(1, len(arms))],
    )
    return analysis, _rows(variables, estimator)


def _arms(treatment: pd.Series, options: Options) -> list[Any]:
    """The control first. Naming the treated arm of two names the control."""
    name, found = f"the treatment {treatment.name!r}", sort_labels(treatment)
    labels, control = [*map(label, found)], options.control
    for option, given in (("--control", control), ("--treated", options.treated)):
        if given is not None and given not in labels:
            choices = " or ".join(map(repr, labels[:12]))
            raise InputError(f"{option} must be {choices}, not {given!r}.")
    if options.treated is not None:
        if len(found) != 2 or options.treated == control:
            raise InputError("--treated names the one of two arms that is not the control.")
        control = labels[1 - labels.index(options.treated)]
    if control is None:
        return find_arms(treatment, name, remedy="Name it with --control VALUE.")
    return find_arms(treatment, name, sorted(found, key=lambda arm: label(arm) != control))


def _rows(variables: Variables, estimator: UnitEffect) -> pd.DataFrame:
    model, columns = estimator.model_, dict[str, Array]()
    evidence = estimator.encoder_.transform(variables.evidence)
    for arm, contrast in enumerate(model.contrasts, 1):
        bounds = contrast.estimate(evidence)[0].bounds() * estimator.outcome_unit_
        own = *bounds.T, model.scores.propensity[:, arm], contrast.overlap.supported
        suffix = f":{label(estimator.categories_[arm])}" if len(model.contrasts) > 1 else ""
        names = "effect", "effect_low", "effect_high", "propensity", "supported"
        columns |= {name + suffix: values for name, values in zip(names, own, strict=True)}
    return pd.DataFrame(columns, variables.outcome.index)


def _contrast(variables: Variables, estimator: UnitEffect, arm: int) -> ArmContrast:
    model, unit, pair = estimator.model_.contrasts[arm - 1], estimator.outcome_unit_, (0, arm)
    scores, T1 = model.scores, estimator.categories_[arm]
    average, qini = scores.compare(pair), estimator.heterogeneity(T1=T1)
    curve = zip(qini.share, qini.gain.value, qini.gain.error, strict=True)
    return ArmContrast(
        control=_arm(variables, estimator, 0),
        treated=_arm(variables, estimator, arm),
        average=Effect.of(average, unit),
        among_treated=Effect.of(scores.compare(pair, scores.treated(arm)), unit),
        where_arms_overlap=Effect.of(scores.compare(pair, scores.overlapping(arm)), unit),
        unadjusted=Effect.of(scores.unadjusted().compare(pair), unit),
        risk_ratio=_ratio(average) if scores.binary else None,
        overlap=model.overlap.shared,
        unsupported_rows=int(np.sum(~model.overlap.supported)),
        propensity_counts=model.overlap.counts(scores.treatment, arm).tolist(),
        balance=_balance(estimator, arm) if variables.covariates else [],
        subgroups=_subgroups(estimator, arm),
        heterogeneity=Heterogeneity(
            p_value=qini.p_value,
            area=Effect.of(qini.area),
            qini=[
                Gain.of(Estimates(value, error, qini.gain.freedom), share=share)
                for share, value, error in curve
            ],
        ),
        by=[_breakdown(estimator, arm, name, variables.subgroups(name)) for name in variables.by],
        projection=_projection(variables, estimator, T1) if variables.project else [],
        robustness=estimator.robustness_value(T1=T1),
    )


def _arm(variables: Variables, estimator: UnitEffect, arm: int) -> Arm:
    scores = estimator.model_.scores
    own, (value, error, low, high) = scores.treatment == arm, estimator.arm_means().iloc[arm]
    seen, observed = (
        own & scores.seen,
        scores.outcome if scores.binary else variables.outcome.to_numpy(),
    )
    weights = scores.sample.weights[seen]
    return Arm(
        label=label(estimator.categories_[arm]),
        rows=int(own.sum()),
        missing=int(own.sum() - seen.sum()),
        mean_outcome=observed[seen] @ (weights / weights.sum()),
        adjusted=Effect(estimate=value, standard_error=error, low=low, high=high),
    )


def _ratio(average: TwoMeans) -> Ratio:
    value, low, high = (end if math.isfinite(end) else None for end in average.ratio())
    return Ratio(estimate=value, low=low, high=high)


def _balance(estimator: UnitEffect, arm: int) -> list[Balance]:
    scores, names = estimator.model_.scores, estimator.encoder_.names

    def gaps(inverse: Array) -> Array:
        loads = (inverse[:, arm] - inverse[:, 0]) * scores.sample.weights / len(inverse)
        return (estimator.model_.columns @ loads)[: len(names)]

    before, after = gaps(scores.unadjusted().inverse_weights()), gaps(scores.inverse_weights())
    order = np.argsort(-abs(after))
    return [Balance(covariate=names[i], before=before[i], after=after[i]) for i in order]


def _within(estimator: UnitEffect, arm: int, rows: Array) -> Effect | None:
    model, tilt = estimator.model_, 1.0 * rows
    if not model.holds((0, arm), tilt):
        return None
    return Effect.of(model.scores.compare((0, arm), Target.of(tilt)), estimator.outcome_unit_)


def _subgroups(estimator: UnitEffect, arm: int) -> list[Subgroup]:
    """Among rows with overlap. There are none if the effect was fitted as a constant."""
    model = estimator.model_.contrasts[arm - 1]
    predicted, kept = model.held_out, np.flatnonzero(model.overlap.supported)
    groups = min(_GROUPS, len(kept) // _LEAST_GROUP)
    if groups < 2 or predicted[kept].std() < 0.02 * model.scores.values(arm)[kept].std():
        return []
    return [
        Subgroup(
            rows=len(rows),
            predicted=predicted[rows].mean() * estimator.outcome_unit_,
            effect=effect,
        )
        for rows in np.array_split(kept[np.argsort(predicted[kept])], groups)
        if (effect := _within(estimator, arm, np.bincount(rows, minlength=len(predicted))))
    ]


def _breakdown(estimator: UnitEffect, arm: int, name: str, groups: dict[str, Array]) -> Breakdown:
    levels = [
        Level(label=title, rows=int(rows.sum()), effect=_within(estimator, arm, rows))
        for title, rows in groups.items()
    ]
    # Levels with too few rows join the first, since their own variance cannot be estimated.
    tested = [groups[level.label] for level in levels if level.effect][1:]
    fit = project(estimator.model_.scores, arm, 1.0 * np.transpose(tested))[0] if tested else None
    return Breakdown(column=name, levels=levels, p_value=fit and fit.p_value)


def _projection(variables: Variables, estimator: UnitEffect, T1: Any) -> list[Term]:
    terms = estimator.best_linear_projection(variables.others[variables.project], T1=T1)
    return [
        Term(name=name, estimate=value, standard_error=error, low=low, high=high)
        for name, value, error, low, high, _ in terms.itertuples()
    ]


def _arm_lines(arms: list[Arm]) -> list[str]:
    lines = [line("Arm", "Rows", "No outcome", f"{'Mean':>10}{'Adjusted':>12}")]
    for arm in arms:
        mean, adjusted = (
            rounded(v, arm.adjusted) for v in (arm.mean_outcome, arm.adjusted.estimate)
        )
        missing = f"{arm.missing:,} ({arm.missing / arm.rows:.0%})" if arm.missing else "0"
        lines.append(line(repr(arm.label), f"{arm.rows:,}", missing, f"{mean:>10} {adjusted:>11}"))
    return lines


def _effect_lines(analysis: ArmsAnalysis, contrast: ArmContrast) -> list[str]:
    effects = {analysis.headline: contrast.average}
    if analysis.kind == "binary":
        effects["Among the treated"] = contrast.among_treated
        effects["Where the arms overlap"] = contrast.where_arms_overlap
    effects["Unadjusted difference"] = contrast.unadjusted
    lines = [effect_line(title, effect) for title, effect in effects.items()]
    if ratio := contrast.risk_ratio:
        ends = ratio.estimate, ratio.low, ratio.high
        value, low, high = ("infinite" if end is None else f"{end:.3g}" for end in ends)
        lines.append(line("Risk ratio", value, "", f"[{low}, {high}]"))
    for breakdown in contrast.by:
        lines += breakdown_lines(breakdown)
    if terms := contrast.projection:
        lines.append("  Best linear projection:")
        lines += [effect_line(f"  {term.name}", term) for term in terms[:_SHOWN_TERMS]]
        hidden = len(terms) - _SHOWN_TERMS
        lines += [f"    --json and --report give {hidden} more."] * (hidden > 0)
    return lines


def _check_lines(contrasts: list[ArmContrast]) -> list[str]:
    """With several arms, a line has each treated arm's figure in turn."""

    def each(figure: Callable[[ArmContrast], str]) -> str:
        return " / ".join(map(figure, contrasts))

    lines = [
        f"Overlap: the arms share {each(lambda c: f'{c.overlap:.0%}')} of their covariates' "
        f"distribution, and {each(lambda c: f'{c.unsupported_rows:,}')} rows lack one arm."
    ]
    if contrasts[0].balance:
        worst = max((c.balance[0] for c in contrasts), key=lambda gap: abs(gap.after))
        lines += [
            f"Balance: the widest gap after weighting is {worst.after:+.2f} standard deviations, "
            f"in {worst.covariate!r} ({worst.before:+.2f} before).",
            f"Heterogeneity: {each(lambda c: p_text(c.heterogeneity.p_value))} for the hypothesis "
            "that all effects are equal (Qini test).",
        ]
    return [
        *lines,
        f"Sensitivity: a hidden confounder must explain {each(lambda c: f'{c.robustness[0]:.1%}')} "
        "of the remaining variation to erase the effect.",
    ]
