"""Conditions a trained prior over curves on the rows, in closed form.

Beliefs are expansions over landmark rows. Where every row is a landmark this is the exact Gaussian
process posterior; otherwise it is the projected process, whose cost is linear in the rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from unitmech.errors import InputError
from unitmech.methods.dose.prior import CurvePrior, Prior
from unitmech.methods.gaussian import Cholesky
from unitmech.methods.inference import Sample
from unitmech.methods.parallel import chunks
from unitmech.models.base import Weights
from unitmech.rows import Array
from unitmech.training.runtime import isolated

# Rows that are compared with the landmarks at once, so that the result stays in the cache.
_CHUNK = 256
_BLOCK = 1024
_JITTER = 1e-7


class _Expansion(NamedTuple):
    """A unit's coefficients are `common` and, for each term, its features times the `pulls`.

    They are its similarities to a radial term's `landmarks`, or else its embedding.
    """

    prior: Prior
    common: Tensor
    landmarks: list[Tensor]
    pulls: list[Tensor]


@dataclass(frozen=True)
class CurveAbduction:
    """Takes evidence to the posterior mean of each unit's spline coefficients.

    `loads` is (landmarks, splines): each landmark's dual weight times its dose's basis. For
    errors, `basis` is that basis, and `root` the Cholesky factor of the posterior's precision.
    """

    model: CurvePrior
    weights: dict[str, Array]
    landmarks: Array
    loads: Array
    basis: Array | None = None
    root: Array | None = None

    def __call__(self, evidence: Array) -> Array:
        with isolated(), torch.inference_mode():
            prior, common, landmarks, pulls = self._expansion
            result = common.expand(len(evidence), -1).clone()
            for rows in chunks(len(evidence), _CHUNK):
                embedded = prior.embed(_columns(evidence[rows]))
                for k, (term, own) in enumerate(zip(prior.terms, embedded, strict=True)):
                    features = term.similarity(own, landmarks[k]) if term.radial else own.mT
                    result[rows] += features[0] @ pulls[k]
        return result.numpy()

    @isolated()
    def variances(self, evidence: Array, contrasts: Array) -> Array:
        """Of each unit's difference between two doses, whose bases differ by its `contrasts`."""
        space, factor = self._posterior
        features, missed = space.of_contrasts(evidence, contrasts)
        return np.square(factor.whiten(features)).sum(1) + missed

    @isolated()
    def covariance(self, evidence: Array, weights: Array) -> Array:
        """Of these units' weighted mean coefficients."""
        space, factor = self._posterior
        return space.average_covariance(factor, evidence, weights)

    @cached_property
    def _posterior(self) -> tuple["_Features", Cholesky]:
        if self.basis is None or self.root is None:
            raise InputError("this model was saved without its errors. Fit it again to get them.")
        space = _Features(self.model, _tensors(self.weights), self.landmarks, self.basis)
        return space, Cholesky(self.root.astype(float))

    @cached_property
    def _expansion(self) -> _Expansion:
        prior, loads = self.model.prior(_tensors(self.weights)), torch.tensor(self.loads)
        landmarks, pulls = [], []
        for term, marks in zip(prior.terms, prior.embed(_columns(self.landmarks)), strict=True):
            pull = (loads.sum(1, True) if term.flat else loads) @ term.covariance[0]
            landmarks += [marks] if term.radial else []
            pulls.append(pull if term.radial else marks[0] @ pull)
        return _Expansion(prior, loads.sum(0) @ prior.shared[0], landmarks, pulls)


@dataclass(frozen=True)
class CurvePosterior:
    """`residual` is the leave-one-out error of each checked row, and `leverage` its hat value.

    `units` holds the coefficients of everyone's curve, and `covariance` is that of their mean.
    """

    abduction: CurveAbduction
    residual: Array
    leverage: Array
    units: Array
    covariance: Array


@isolated()
def condition(
    model: CurvePrior,
    weights: dict[str, Array],
    columns: dict[str, Array],
    landmarks: int,
    everyone: Array,
    sample: Sample,
) -> CurvePosterior:
    """Rows come in random order: the first are landmarks, and the first `model.rows` checked.

    They are the first of `everyone`, the evidence of the `sample` that stands for the population.
    """
    evidence, basis, tensors = columns["evidence"], columns["basis"], _tensors(weights)
    deviation = np.sqrt(model.noise(tensors).item() * columns["noise_ratio"])
    outcome, count = columns["outcome"] / deviation, min(landmarks, len(evidence))
    space = _Features(model, tensors, evidence[:count], basis[:count])
    precision, moment, checked = np.eye(count + model.splines), np.zeros(count), []
    groups = None if sample.groups is None else sample.groups[: len(evidence)]
    totals = np.zeros((0 if groups is None else groups.max() + 1, len(precision)))
    for rows, features in space.of_rows(evidence, basis):
        features /= deviation[rows, None]
        precision += features.T @ features
        moment += outcome[rows] @ features[:, :count]
        if groups is not None:
            np.add.at(totals, groups[rows], features / deviation[rows, None])
        if rows.start < model.rows:
            checked.append(features[: model.rows - rows.start, :count])

    shared = model.cluster_variance(tensors).item() if groups is not None else 0.0
    if groups is not None:
        # Generalised least squares: a cluster's intercept takes this share of its rows' totals.
        taken = totals.T * (shared / (1 + shared * np.bincount(groups, deviation**-2)))
        precision -= taken @ totals
        moment -= taken[:count] @ np.bincount(groups, outcome / deviation)

    factor = Cholesky.of(precision.T)
    # The leading block leaves out the features that only widen the intervals.
    leading = factor.leading(count)
    mean = leading.solve(moment)
    fitted = np.concatenate([part @ mean for part in checked])
    leverage = np.concatenate([np.square(leading.whiten(part)).sum(1) for part in checked])
    leverage /= 1 + shared / deviation[: model.rows] ** 2
    residual = (outcome[: model.rows] - fitted) * deviation[: model.rows] / (1 - leverage)

    loads = space.factor.dual(mean)[:, None] * basis[:count]
    errors = basis[:count].copy(), factor.lower.astype(np.float32)
    abduction = CurveAbduction(model, weights, evidence[:count].copy(), loads, *errors)
    covariance = space.average_covariance(factor, everyone, sample.weights)
    return CurvePosterior(abduction, residual, leverage, abduction(everyone), covariance)


class _Features:
    """Features under which the prior is a linear model with standard normal weights.

    There is one for each landmark, and then one for each spline.
    """

    def __init__(self, model: CurvePrior, weights: Weights, evidence: Array, basis: Array) -> None:
        self.prior, self.basis = model.prior(weights), _columns(basis)
        self.embedded = self.prior.embed(_columns(evidence))
        self.gram = self._covariance(evidence, basis)
        self.factor = Cholesky.of((self.gram + np.diag(_JITTER * self.gram.diagonal())).T)
        values, vectors = np.linalg.eigh(model.unlearned(weights)[0].numpy())
        self.unlearned = vectors * np.sqrt(values.clip(0))

    def of_rows(self, evidence: Array, basis: Array) -> Iterator[tuple[slice, Array]]:
        """In blocks of rows, of which the first is the landmarks."""
        rows = slice(0, len(self.gram))
        yield rows, np.hstack([self.factor.whiten(self.gram), basis[rows] @ self.unlearned])
        for start in range(len(self.gram), len(evidence), _BLOCK):
            rows = slice(start, start + _BLOCK)
            own = self.factor.whiten(self._covariance(evidence[rows], basis[rows]))
            yield rows, np.hstack([own, basis[rows] @ self.unlearned])

    def average_covariance(self, factor: Cholesky, evidence: Array, weights: Array) -> Array:
        """The posterior's, of some units' mean coefficients. Of many, evenly spaced ones serve."""
        if len(evidence) > _BLOCK:
            places = (np.arange(_BLOCK) + 0.5) / _BLOCK * weights.sum()
            evidence, weights = evidence[np.searchsorted(weights.cumsum(), places)], np.ones(_BLOCK)
        (total,), (basis,) = self.prior.shared, self.basis
        cross, shares = total @ basis, torch.from_numpy(weights / weights.sum())
        embedded = self.prior.embed(_columns(evidence))
        for term, units, marks in zip(self.prior.terms, embedded, self.embedded, strict=True):
            covariance = term.covariance[0].expand_as(total)
            cross = cross + covariance @ basis * (shares @ term.similarity(units, marks)[0])
            total = total + covariance * (shares @ term.similarity(units, units)[0] @ shares)
        own = self.factor.whiten(cross.numpy())
        white = factor.whiten(np.hstack([own, self.unlearned]))
        return white @ white.T + total.numpy() - own @ own.T

    def of_contrasts(self, evidence: Array, contrasts: Array) -> tuple[Array, Array]:
        """The features of units' differences between doses, and the variance that they miss."""
        # A term in which the dose plays no part cancels in a difference.
        kept = [place for place, term in enumerate(self.prior.terms) if not term.flat]
        prior = self.prior._replace(terms=[self.prior.terms[place] for place in kept])
        units, doses = prior.embed(_columns(evidence)), _columns(contrasts)
        cross = prior.gram(units, doses, [self.embedded[place] for place in kept], self.basis)
        total = (doses * (prior.shared @ doses)).sum(1)
        for term, embedded in zip(prior.terms, units, strict=True):
            size = 1 if term.radial else embedded.square().sum(1)
            total += size * (doses * (term.covariance @ doses)).sum(1)
        own = self.factor.whiten(cross[0].numpy())
        missed = (total[0].numpy() - np.square(own).sum(1)).clip(0)
        return np.hstack([own, contrasts @ self.unlearned]), missed

    def _covariance(self, evidence: Array, basis: Array) -> Array:
        """Of some rows' mean outcomes with the landmarks', (rows, landmarks)."""
        result = np.empty((len(evidence), self.basis.shape[2]))
        for rows in chunks(len(evidence), _CHUNK):
            embedded = self.prior.embed(_columns(evidence[rows]))
            result[rows] = self.prior.gram(
                embedded, _columns(basis[rows]), self.embedded, self.basis
            )
        return result


def _columns(rows: Array) -> Tensor:
    return torch.from_numpy(np.array(rows.T[None], float, order="C"))


def _tensors(weights: dict[str, Array]) -> Weights:
    return {name: torch.tensor(part, dtype=torch.float64)[None] for name, part in weights.items()}
