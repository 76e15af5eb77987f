"""The probability of treatment, and whether both arms occur among units that are alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, log_expit, logit

from unitmech.errors import CellError
from unitmech.methods.binary.stepwise import Dictionary, Products
from unitmech.methods.binary.study import Study, dense_columns, pick
from unitmech.methods.gaussian import (
    FREE,
    Moments,
    descend,
    first_precision,
    revise,
    solve,
)
from unitmech.methods.inference import Sample
from unitmech.rows import Array

_ROUNDS = 3
_STEPS = 8
_MAX_ROWS = 40_000
_MAX_ODDS = 12
_RARE = 0.03
_BLENDS = np.array([np.linspace(1, 0, 11), np.linspace(0, 1, 11)])

_LEAST_GAIN = 2.0
"""In held-out log likelihood. A propensity that gains less over a constant is no covariate."""
_RATIO_ROWS = 10_000

MIN_ARM = 10
MIN_CLUSTERS = 4
_MANY_CLUSTERS = 30
_MIN_UNEXPLAINED = 0.15
"""The least share of the treatment's variance that the evidence may leave."""
_REMEDY = (
    "Treated and untreated units are then never alike, so no effect can be estimated. If a column "
    "records the treatment or follows from it, leave that column out."
)


@dataclass(frozen=True)
class Propensity:
    """Logistic regression on searched products and shrunken columns."""

    terms: Products
    dense: Array
    weights: Array

    def design(self, values: Array) -> Array:
        """(features, rows), from standardised columns in float32."""
        blocks = np.ones(values.shape[1]), self.terms(values), pick(values, self.dense)
        return np.vstack(blocks)

    def odds(self, values: Array) -> Array:
        """Their logarithm."""
        return self.weights.T @ self.design(values)


@dataclass(frozen=True)
class PropensityColumn:
    """Adds one fold's propensity, standardised, to the columns of that fold's outcome regressions.

    Selection into treatment often follows the outcome's level. With this column a regression can
    fit that directly, and need not take it for an effect.
    """

    model: Propensity
    share: float
    spread: float

    def __call__(self, columns: Array) -> Array:
        chance = expit(self.model.odds(columns.astype(np.float32)))
        return np.vstack([columns, (chance - self.share) / self.spread])


def fit_propensities(study: Study) -> tuple[list[Propensity], Array]:
    """One model for each fold, from the rows outside it, and each row's out-of-fold probability.

    Fits without and with the searched terms are blended as the held-out rows ask, or chance
    patterns in a small arm would pass for a lack of overlap.
    """
    study = replace(study, columns=study.columns.astype(np.float32))
    # Products with the many small levels of a category would only learn the rows by heart.
    common = np.mean(study.columns > study.columns.min(1, keepdims=True), 1) >= _RARE
    dictionary = Dictionary(study.columns * common[:, None], armed=False)
    pairs = [_pair(dictionary, rows.take(slice(_MAX_ROWS))) for rows, _ in study.training_sets()]
    odds = np.empty((len(study.fold), _BLENDS.shape[1]))
    for fold, pair in enumerate(pairs):
        own = np.flatnonzero(study.fold == fold)
        odds[own] = pair.odds(study.take(own).columns).T @ _BLENDS
    odds = odds.clip(-_MAX_ODDS, _MAX_ODDS)
    best = (
        log_expit(odds.T * (2 * study.treatment - 1)) @ (study.used * study.sample.weights)
    ).argmax()
    models = [replace(pair, weights=pair.weights @ _BLENDS[:, best]) for pair in pairs]
    return models, expit(odds[:, best])


def _pair(dictionary: Dictionary, rows: Study) -> Propensity:
    """Its weights have two columns: without the searched terms, and with them."""
    values, treatment = rows.columns, rows.treatment
    terms = Products.of(dictionary.factors, dictionary.search(values, treatment, _ROUNDS), values)
    model = Propensity(terms, dense_columns(values, treatment), np.empty(0))
    groups = np.repeat([FREE, 0, 1], [1, len(terms.terms), len(model.dense)])
    design, plain, weights = model.design(values), groups != 0, np.zeros((len(groups), 2))
    # Weighted or clustered rows count as the simple sample that would be as informative.
    counts = rows.sample.weights / rows.sample.weights.mean() / rows.sample.design_effect(treatment)
    weights[plain, 0] = _logistic(design[plain], treatment, counts, groups[plain])
    weights[:, 1] = _logistic(design, treatment, counts, groups) if terms.terms else weights[:, 0]
    return replace(model, weights=weights)


def _logistic(design: Array, treatment: Array, counts: Array, groups: Array) -> Array:
    """Newton's method, with the prior revised at each step."""

    def deviance(weights: Array) -> float:
        return -2 * counts @ log_expit(weights @ design * (2 * treatment - 1))

    share = (counts @ treatment + 0.1) / (counts.sum() + 0.2)
    weights, scale = np.where(groups == FREE, logit(share), 0), np.sqrt(counts)
    precision, misfit = first_precision(groups) / 4, deviance(weights)
    for _ in range(_STEPS):
        chance = expit(odds := weights @ design)
        root = np.sqrt(chance * (1 - chance) + 1e-6)
        working = odds * root + (treatment - chance) / root
        moments = Moments.of((design * (root * scale)).T, working * scale)
        fit = solve(moments, precision, 1.0)
        weights, misfit = descend(weights, misfit, fit, deviance)
        precision = revise(moments, replace(fit, mean=weights), groups, groups == 0)[0]
    return weights


def density_ratio(training: Array, sample: Sample, others: Array) -> Array:
    """For each training row, the density of the `others`' population over its own, up to a factor.

    It is the odds that a row like it is one of the others. Both are (columns, rows), in float32.
    """
    rng = np.random.default_rng(0)
    own, new = (rng.permutation(part.shape[1])[:_RATIO_ROWS] for part in (training, others))
    order = rng.permutation(len(own) + len(new))
    columns, is_new = (
        np.hstack([training[:, own], others[:, new]]),
        np.arange(len(order)) >= len(own),
    )
    weights = np.r_[sample.weights[own], np.ones(len(new))]
    rows = Study.of(columns, 1.0 * is_new, 0.0 * is_new, 0 * order, 0)
    rows = replace(rows, sample=Sample(weights)).take(order)
    odds = _pair(Dictionary(columns, armed=False), rows).odds(training)[1]
    return np.exp((odds - np.median(odds)).clip(-3 * _MAX_ODDS, 3 * _MAX_ODDS))


@dataclass(frozen=True)
class Overlap:
    """Of one arm and the control. `propensity` is that of the arm, for a row that gets either.

    It is each training row's, known or out of fold, and `share` is the treated share. An arm is
    missing at a unit if its probability there is under `floor` times its overall share.
    """

    propensity: Array
    share: float
    floor: float
    models: list[Propensity]

    @classmethod
    def assess(cls, study: Study, known: Array | None) -> Self:
        rows = study.used.sum()
        share = float(np.average(study.treatment, weights=study.used * study.sample.weights))
        floor = min(0.05, 10 / (np.sqrt(rows) * np.log(rows)))
        if known is not None and (overlap := cls(known, share, floor, [])).supported.all():
            return overlap
        models, estimated = fit_propensities(study)
        return cls(estimated if known is None else known, share, floor, models)

    @property
    def supported(self) -> Array:
        return self._ratio(self.propensity) >= self.floor

    @property
    def shared(self) -> float:
        """The area that the two arms' distributions of evidence have in common, from 0 to 1."""
        return float(self._ratio(self.propensity).mean())

    def counts(self, treatment: Array, arm: int = 1) -> Array:
        """The control's rows and the arm's in ten equal bins of propensity, (2, 10)."""
        arms = (self.propensity[treatment == own] for own in (0, arm))
        return np.array([np.histogram(own, 10, (0, 1))[0] for own in arms])

    def supports(self, columns: Array) -> Array:
        if not self.models:
            return np.ones(columns.shape[1], bool)
        values = columns.astype(np.float32)
        chance = expit([model.odds(values) for model in self.models]).mean(0)
        return self._ratio(chance) >= self.floor

    def extended(self, study: Study) -> Study:
        """This pair's study, with the propensity as a column if it tells the arms apart."""
        ratios = np.where(
            study.treatment, self.propensity / self.share, (1 - self.propensity) / (1 - self.share)
        )
        if np.log(ratios) @ (study.used * study.sample.weights) < _LEAST_GAIN:
            return study
        spread = float(self.propensity.std())
        return replace(
            study, extenders=[PropensityColumn(m, self.share, spread) for m in self.models]
        )

    def _ratio(self, propensity: Array) -> Array:
        return np.minimum(propensity / self.share, (1 - propensity) / (1 - self.share))


class Assignment(NamedTuple):
    """How rows came to their arms and to show an outcome. The arrays are those of `Scores`."""

    overlaps: list[Overlap]
    propensity: Array
    chance: Array
    supported: Array

    @classmethod
    def fit(cls, study: Study, known: Array | None) -> Self:
        """`known` is each row's probability of each arm but the control."""
        everyone, overlaps = replace(study, used=np.ones_like(study.used)), []
        for arm in range(1, study.arms):
            given = None
            if known is not None:
                each = known.reshape(len(known), -1)
                given = each[:, arm - 1] / (1 - np.delete(each, arm - 1, 1).sum(1))
            overlaps.append(Overlap.assess(everyone.against_control(arm), given))
        odds = [np.ones(len(study.fold)), *(o.propensity / (1 - o.propensity) for o in overlaps)]
        propensity = np.transpose(odds / np.sum(odds, 0))
        chance = propensity * np.column_stack([_response(study, arm) for arm in range(study.arms)])
        shown = (study.treatment == np.c_[: study.arms]) & study.used
        least = min(o.floor for o in overlaps) * np.average(shown, 1, study.sample.weights)
        return cls(overlaps, propensity, np.maximum(chance, least), chance >= least)

    def contrasts(self, study: Study) -> list[tuple[Study, Array]]:
        """For each arm, its study against the control, and its propensity among the rows used."""
        return [
            (
                overlap.extended(study.against_control(arm)),
                self.chance[:, arm] / self.chance[:, [0, arm]].sum(1),
            )
            for arm, overlap in enumerate(self.overlaps, 1)
        ]

    def check(self, study: Study, names: Sequence[str]) -> None:
        for arm, overlap in enumerate(self.overlaps, 1):
            rows = np.isin(study.treatment, (0, arm))
            treated = study.treatment[rows] == arm
            if (
                np.mean((treated - overlap.propensity[rows]) ** 2)
                < _MIN_UNEXPLAINED * treated.var()
            ):
                strength = abs(study.columns[:, rows] @ (treated - treated.mean()))
                leading = dict.fromkeys(repr(names[column]) for column in np.argsort(-strength))
                raise CellError(
                    "no overlap: together the covariates all but determine the treatment (the most "
                    f"correlated with it: {', '.join(list(leading)[:3])}). {_REMEDY}"
                )


def _response(study: Study, arm: int) -> Array:
    """Each row's probability of showing an outcome if it gets this arm."""
    own = study.treatment == arm
    if np.sum(own & ~study.used) < MIN_ARM:
        return np.full(len(own), study.used[own].mean())
    return fit_propensities(replace(study, treatment=1.0 * study.used, used=own))[1]


def check_arms(treatment: Array, seen: Array, sample: Sample) -> None:
    if not np.isin(treatment, np.arange(len(np.unique(treatment)) + 1)).all():
        raise CellError("this learner needs a treatment that is 0 or 1 in every row.")
    shown = (treatment[:, None] == np.arange(max(2, treatment.max() + 1))) & seen[:, None]
    shown &= sample.weights[:, None] > 0
    clusters = np.count_nonzero(sample.totals(1.0 * shown), axis=0)
    for counts, least, what in (
        (shown.sum(0), MIN_ARM, "rows"),
        (clusters, MIN_CLUSTERS, "clusters"),
    ):
        if counts.min() < least:
            raise CellError(
                f"the arms have {' and '.join(f'{count:,}' for count in counts)} {what} with an "
                f"outcome, the control's first. An effect needs at least {least} in each arm."
            )


def check_columns(study: Study, names: Sequence[str]) -> None:
    """Refuse a column along which two arms fall into far fewer runs than chance would give."""
    # Shuffled first, or a table that is sorted by arm would keep that order among ties.
    shuffled = np.random.default_rng(0).permutation(len(study.treatment))
    if (groups := study.sample.groups) is not None:
        if groups.max() < _MANY_CLUSTERS:
            return
        shuffled = shuffled[np.sort(np.unique(groups[shuffled], return_index=True)[1])]
    for arm in range(1, study.arms):
        rows = shuffled[np.isin(study.treatment[shuffled], (0, arm))]
        treated = study.treatment[rows] == arm
        most = max(2, 0.08 * treated.sum() * (1 - treated.mean()))
        for name, column in zip(names, study.columns, strict=False):
            if np.count_nonzero(np.diff(treated[np.argsort(column[rows], kind="stable")])) <= most:
                raise CellError(
                    f"no overlap: the covariate {name!r} determines the treatment. {_REMEDY}"
                )
