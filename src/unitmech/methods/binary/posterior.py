"""Bayesian linear regression whose prior precisions are set by the marginal likelihood."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from unitmech.rows import Array

FREE = -1
"""The group of a weight that is not shrunk."""
DRAWS = 16
FIRST_NOISE = 0.25

_FREE_PRECISION = 1e-3
_MIN_NOISE = 1e-8
_HALVINGS = 8
_REVISIONS = 6


@dataclass(frozen=True)
class Moments:
    """All that least squares needs from a design and its outcomes."""

    gram: Array
    cross: Array
    total: float
    rows: int

    @classmethod
    def of(cls, design: Array, outcome: Array) -> "Moments":
        design, outcome = design.astype(float, copy=False), outcome.astype(float, copy=False)
        return cls(design.T @ design, outcome @ design, float(outcome @ outcome), len(outcome))

    def __add__(self, other: "Moments") -> "Moments":
        gram, cross = self.gram + other.gram, self.cross + other.cross
        return Moments(gram, cross, self.total + other.total, self.rows + other.rows)


@dataclass(frozen=True)
class Posterior:
    """A Gaussian over weights, with covariance `root @ root.T`."""

    mean: Array
    root: Array
    precision: Array
    """Of the prior, one value a weight."""
    noise: float
    """The outcome's variance about the fit."""

    def columns(self, rng: np.random.Generator) -> Array:
        """(weights, 1 + DRAWS): the mean, then draws of the deviation from it."""
        return np.column_stack([self.mean, self.root @ rng.normal(size=(len(self.mean), DRAWS))])


def solve(moments: Moments, precision: Array, noise: float) -> Posterior:
    curvature = moments.gram / noise
    # The relative jitter keeps collinear columns solvable when there is almost no noise.
    np.fill_diagonal(curvature, curvature.diagonal() * (1 + 1e-10) + precision)
    root = lapack.dtrtri(np.linalg.cholesky(curvature).T, overwrite_c=True)[0]
    return Posterior(root @ (moments.cross @ root) / noise, root, precision, noise)


def revise(
    moments: Moments, fit: Posterior, groups: Array, sparse: Array | None = None
) -> tuple[Array, float]:
    """MacKay's update of the precisions and the noise. A group's weights share one precision.

    Those marked `sparse` each get their own, drawn toward their group's.
    """
    determined = (1 - fit.precision * np.einsum("ij,ij->i", fit.root, fit.root)).clip(1e-9, 1)
    squares, member = fit.mean**2, groups - FREE
    # Without this floor a group that the data barely see would be declared exactly zero.
    least = 0.1 * fit.noise / moments.rows
    variance = (np.bincount(member, squares) + least) / (np.bincount(member, determined) + 1e-3)
    variance = variance[member]
    if sparse is not None:
        variance = np.where(sparse, (squares + 0.05 * variance) / (determined + 0.05), variance)
    residual = moments.total - fit.mean @ (2 * moments.cross - moments.gram @ fit.mean)
    noise = max(residual / max(moments.rows - determined.sum(), 1), _MIN_NOISE)
    return np.where(groups == FREE, _FREE_PRECISION, 1 / variance), noise


def descend(
    start: Array, misfit: float, fit: Posterior, deviance: Callable[[Array], float]
) -> tuple[Array, float]:
    """The longest halved step toward a linearised model's mode that raises the true posterior.

    `misfit` is the deviance at `start`. The new weights come back with their own.
    """
    before = misfit + fit.precision @ start**2
    for halvings in range(_HALVINGS):
        moved = start + (fit.mean - start) / 2**halvings
        if (found := deviance(moved)) + fit.precision @ moved**2 <= before:
            return moved, found
    return start, misfit


def first_precision(groups: Array) -> Array:
    """A prior under which each group explains a modest share of a standardised outcome."""
    sizes = np.bincount(groups - FREE)[groups - FREE]
    return np.where(groups == FREE, _FREE_PRECISION, 4.0 * sizes)


def regress(moments: Moments, groups: Array, sparse: Array | None = None) -> Posterior:
    fit = solve(moments, first_precision(groups), FIRST_NOISE)
    for _ in range(_REVISIONS):
        fit = solve(moments, *revise(moments, fit, groups, sparse))
    return fit
