"""Conditions a trained prior over curves on the rows, in closed form.

Beliefs are expansions over landmark rows. Where every row is a landmark this is the exact Gaussian
process posterior; otherwise it is the projected process, whose cost is linear in the rows.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from unitmech.models.curve_prior import CurvePrior, Prior
from unitmech.rows import Array
from unitmech.training.runtime import isolated

_CHUNK = 256
_JITTER = 1e-7


@dataclass(frozen=True)
class CurveAbduction:
    """Takes evidence to the posterior mean of each unit's spline coefficients.

    `loads` is (landmarks, splines): each landmark's dual weight times its dose's basis.
    """

    model: CurvePrior
    weights: dict[str, Array]
    landmarks: Array
    loads: Array

    def __call__(self, evidence: Array) -> Array:
        with isolated():
            prior, loads = _prior(self.model, self.weights), torch.tensor(self.loads)
            marks = prior.embed(_columns(self.landmarks))
            result = (loads.sum(0) @ prior.shared[0]).repeat(len(evidence), 1)
            for term, mark in zip(prior.terms, marks, strict=True):
                (covariance,) = term.covariance
                pull = (loads if len(covariance) > 1 else loads.sum(1, True)) @ covariance
                slopes = mark @ pull
                for start in range(0, len(evidence), _CHUNK):
                    own = term.embed(prior.warp(_columns(evidence[start : start + _CHUNK])))
                    additive = term.direction is None
                    part = own.mT @ slopes if additive else term.similarity(own, mark) @ pull
                    result[start : start + _CHUNK] += part[0]
        return result.numpy()


@dataclass(frozen=True)
class Posterior:
    """`residual` is the leave-one-out error of each checked row, and `leverage` its hat value.

    `covariance` is that of the mean of the units' coefficients.
    """

    abduction: CurveAbduction
    residual: Array
    leverage: Array
    covariance: Array


def condition(
    model: CurvePrior, weights: dict[str, Array], columns: dict[str, Array], landmarks: int
) -> Posterior:
    """Rows come in random order: the first are landmarks, and the first `model.rows` checked."""
    with isolated():
        prior, outcome = _prior(model, weights), torch.tensor(columns["outcome"])
        noise = model.noise(_tensors(weights))[0, 0] * torch.tensor(columns["noise_ratio"])
        space = _Features(prior, columns["evidence"][:landmarks], columns["basis"][:landmarks])
        count = len(space.root)
        precision = torch.eye(count + model.splines, dtype=torch.float64)
        moment, checked = precision.new_zeros((len(precision), 1)), []
        for start in range(0, len(outcome), 4 * _CHUNK):
            rows = slice(start, start + 4 * _CHUNK)
            features = space.of_rows(columns["evidence"][rows], columns["basis"][rows])
            weighted = features / noise[rows]
            precision.addmm_(weighted, features.T)
            moment.addmm_(weighted, outcome[rows, None])
            if start < model.rows:
                checked.append(features[:count, : model.rows - start])

        # The leading block leaves out the features that only widen the population's band.
        root, features = torch.linalg.cholesky(precision), torch.cat(checked, 1)
        mean = torch.cholesky_solve(moment[:count], root[:count, :count])
        leverage = _solve(root[:count, :count], features).square().sum(0) / noise[: model.rows]
        residual = (outcome[: model.rows] - mean[:, 0] @ features) / (1 - leverage)
        dual = torch.linalg.solve_triangular(space.root.T, mean, upper=True).numpy()
        average, missed = space.of_average()
        white = _solve(root, average)
        covariance = white.T @ white + missed
    marks = columns["evidence"][:count].copy()
    abduction = CurveAbduction(model, weights, marks, dual * columns["basis"][:count])
    return Posterior(abduction, residual.numpy(), leverage.numpy(), covariance.numpy())


class _Features:
    """Features under which the prior is a linear model with standard normal weights."""

    def __init__(self, prior: Prior, evidence: Array, basis: Array) -> None:
        self.prior, self.basis = prior, _columns(basis)
        self.marks = prior.embed(_columns(evidence))
        (gram,) = prior.gram(self.marks, self.basis, self.marks, self.basis)
        gram.diagonal().mul_(1 + _JITTER)
        self.root = torch.linalg.cholesky(gram)
        values, vectors = torch.linalg.eigh(prior.unlearned[0])
        self.unlearned = (vectors * values.clamp_min(0).sqrt()).T

    def of_rows(self, evidence: Array, basis: Array) -> Tensor:
        doses = _columns(basis)
        (cross,) = self.prior.gram(
            self.marks, self.basis, self.prior.embed(_columns(evidence)), doses
        )
        return torch.cat([_solve(self.root, cross), self.unlearned @ doses[0]])

    def of_average(self) -> tuple[Tensor, Tensor]:
        """The features of the landmarks' mean coefficients, and the covariance that they miss."""
        (total,), (basis,) = self.prior.shared, self.basis
        cross = total @ basis
        for term, mark in zip(self.prior.terms, self.marks, strict=True):
            nearness = term.similarity(mark, mark)[0].mean(0)
            covariance = term.covariance[0].expand_as(total)
            cross, total = (
                cross + covariance @ basis * nearness,
                total + covariance * nearness.mean(),
            )
        features = _solve(self.root, cross.T)
        return torch.cat([features, self.unlearned]), total - features.T @ features


def _solve(root: Tensor, values: Tensor) -> Tensor:
    return torch.linalg.solve_triangular(root, values, upper=False)


def _columns(rows: Array) -> Tensor:
    return torch.tensor(np.ascontiguousarray(rows.T), dtype=torch.float64)[None]


def _tensors(weights: dict[str, Array]) -> dict[str, Tensor]:
    return {name: torch.tensor(part, dtype=torch.float64)[None] for name, part in weights.items()}


def _prior(model: CurvePrior, weights: dict[str, Array]) -> Prior:
    return model.prior(_tensors(weights))
