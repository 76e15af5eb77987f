"""The probability of treatment, and whether both arms occur among units that are alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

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
from unitmech.rows import Array

_ROUNDS = 3
_STEPS = 8
_MAX_ROWS = 40_000
_MAX_ODDS = 12
_BLENDS = np.array([np.linspace(1, 0, 11), np.linspace(0, 1, 11)])

MIN_ARM = 10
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


def fit_propensities(study: Study) -> tuple[list[Propensity], Array]:
    """One model for each fold, from the rows outside it, and each row's out-of-fold probability.

    Fits without and with the searched terms are blended as the held-out rows ask, or chance
    patterns in a small arm would pass for a lack of overlap.
    """
    study = replace(study, columns=study.columns.astype(np.float32))
    dictionary = Dictionary(study.columns, armed=False)
    pairs = [_pair(dictionary, rows.take(slice(_MAX_ROWS))) for rows, _ in study.training_sets()]
    odds = np.empty((len(study.fold), _BLENDS.shape[1]))
    for fold, pair in enumerate(pairs):
        own = np.flatnonzero(study.fold == fold)
        odds[own] = pair.odds(study.take(own).columns).T @ _BLENDS
    odds = odds.clip(-_MAX_ODDS, _MAX_ODDS)
    best = log_expit(odds.T * (2 * study.treatment - 1)).sum(1).argmax()
    models = [replace(pair, weights=pair.weights @ _BLENDS[:, best]) for pair in pairs]
    return models, expit(odds[:, best])


def _pair(dictionary: Dictionary, rows: Study) -> Propensity:
    """Its weights have two columns: without the searched terms, and with them."""
    values, treatment = rows.columns, rows.treatment
    terms = Products.of(dictionary.factors, dictionary.search(values, treatment, _ROUNDS), values)
    model = Propensity(terms, dense_columns(values, treatment), np.empty(0))
    groups = np.repeat([FREE, 0, 1], [1, len(terms.terms), len(model.dense)])
    design, plain, weights = model.design(values), groups != 0, np.zeros((len(groups), 2))
    weights[plain, 0] = _logistic(design[plain], treatment, groups[plain])
    weights[:, 1] = _logistic(design, treatment, groups) if terms.terms else weights[:, 0]
    return replace(model, weights=weights)


def _logistic(design: Array, treatment: Array, groups: Array) -> Array:
    """Newton's method, with the prior revised at each step."""

    def deviance(weights: Array) -> float:
        return -2 * log_expit(weights @ design * (2 * treatment - 1)).sum()

    weights = np.where(groups == FREE, logit(treatment.mean()), 0)
    precision, misfit = first_precision(groups) / 4, deviance(weights)
    for _ in range(_STEPS):
        chance = expit(odds := weights @ design)
        root = np.sqrt(chance * (1 - chance) + 1e-6)
        moments = Moments.of((design * root).T, odds * root + (treatment - chance) / root)
        fit = solve(moments, precision, 1.0)
        weights, misfit = descend(weights, misfit, fit, deviance)
        precision = revise(moments, replace(fit, mean=weights), groups, groups == 0)[0]
    return weights


@dataclass(frozen=True)
class Overlap:
    """`propensity` is each training row's, known or out of fold; `share` is the treated share.

    An arm is missing at a unit if its probability there is under `floor` times its overall share.
    """

    propensity: Array
    share: float
    floor: float
    models: list[Propensity]

    @classmethod
    def assess(cls, study: Study, known: Array | None) -> Self:
        rows, share = len(study.treatment), float(study.treatment.mean())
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

    @property
    def bounded(self) -> Array:
        """The propensities, raised to the floor where an arm is missing."""
        return self.propensity.clip(self.floor * self.share, 1 - self.floor * (1 - self.share))

    def counts(self, treatment: Array) -> Array:
        """Each arm's rows in ten equal bins of propensity, (2, 10)."""
        arms = (self.propensity[treatment == arm] for arm in (0, 1))
        return np.array([np.histogram(arm, 10, (0, 1))[0] for arm in arms])

    def supports(self, columns: Array) -> Array:
        if not self.models:
            return np.ones(columns.shape[1], bool)
        values = columns.astype(np.float32)
        chance = expit([model.odds(values) for model in self.models]).mean(0)
        return self._ratio(chance) >= self.floor

    def check(self, study: Study, names: Sequence[str]) -> None:
        unexplained = np.mean((study.treatment - self.propensity) ** 2) / study.treatment.var()
        if unexplained < _MIN_UNEXPLAINED:
            strength = abs(study.columns @ (study.treatment - self.share))
            leading = dict.fromkeys(repr(names[column]) for column in np.argsort(-strength))
            raise CellError(
                "no overlap: together the covariates all but determine the treatment (the most "
                f"correlated with it: {', '.join(list(leading)[:3])}). {_REMEDY}"
            )

    def _ratio(self, propensity: Array) -> Array:
        return np.minimum(propensity / self.share, (1 - propensity) / (1 - self.share))


def check_arms(treatment: Array) -> None:
    treated, untreated = int(np.sum(treatment == 1)), int(np.sum(treatment == 0))
    if treated + untreated < len(treatment):
        raise CellError("this learner needs a treatment that is 0 or 1 in every row.")
    if min(treated, untreated) < MIN_ARM:
        raise CellError(
            f"there are {treated:,} treated and {untreated:,} untreated rows. An effect needs at "
            f"least {MIN_ARM} in each arm."
        )


def check_columns(study: Study, names: Sequence[str]) -> None:
    """Refuse a column along which the arms fall into far fewer runs than chance would give."""
    treatment = study.treatment
    expected = 2 * treatment.sum() * (1 - treatment.mean())
    # Shuffled first, or a table that is sorted by arm would keep that order among ties.
    shuffled = np.random.default_rng(0).permutation(len(treatment))
    for name, column in zip(names, study.columns, strict=True):
        ordered = treatment[shuffled[np.argsort(column[shuffled], kind="stable")]]
        if np.count_nonzero(np.diff(ordered)) <= max(2, 0.04 * expected):
            raise CellError(
                f"no overlap: the covariate {name!r} determines the treatment. {_REMEDY}"
            )
