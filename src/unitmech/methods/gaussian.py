"""Conditioning a Gaussian: the one solver, and Bayesian linear regression on top of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg

from unitmech.rows import Array

FREE = -1
"""The group of a weight that is not shrunk."""
FIRST_NOISE = 0.25
"""The noise variance to start from, for a standardised outcome."""

_FREE_PRECISION = 1e-3
_MIN_NOISE = 1e-8
_HALVINGS = 8
_REVISIONS = 6


@dataclass(frozen=True)
class Cholesky:
    """A covariance or a precision, as `lower @ lower.T`.

    `of`, `solve` and `whiten` also take stacks of matrices, such as one a unit.
    """

    lower: Array

    @classmethod
    def of(cls, matrix: Array) -> Self:
        """Reads the lower triangle. A matrix in Fortran order is overwritten, which saves a copy.

        The transpose of a symmetric matrix in numpy's usual order is such a one.
        """
        return cls(linalg.cholesky(matrix, lower=True, overwrite_a=True, check_finite=False))

    def leading(self, size: int) -> Self:
        """The factor of the matrix's first rows and columns."""
        return type(self)(np.asfortranarray(self.lower[:size, :size]))

    def solve(self, values: Array) -> Array:
        """The matrix's inverse times a vector or some columns. A stack takes columns."""
        return linalg.cho_solve((self.lower, True), values, check_finite=False)

    def whiten(self, rows: Array) -> Array:
        """The factor's inverse times each row. SciPy's solver would hold up the other threads."""
        import torch

        lower, columns = torch.from_numpy(self.lower), torch.from_numpy(rows.mT)
        return torch.linalg.solve_triangular(lower, columns, upper=False).mT.numpy()

    def dual(self, weights: Array) -> Array:
        """From weights on whitened features to weights on the features as they were."""
        return linalg.solve_triangular(
            self.lower, weights, trans="T", lower=True, check_finite=False
        )

    def invert(self) -> Array:
        """The factor's inverse. It takes the factor's own memory, so it must be the last call."""
        return linalg.lapack.dtrtri(self.lower, lower=1, overwrite_c=1)[0]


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
class WeightPosterior:
    """A Gaussian over a linear model's weights, with covariance `root @ root.T`."""

    mean: Array
    root: Array
    precision: Array
    """Of the prior, one value a weight."""
    noise: float
    """The outcome's variance about the fit."""

    def errors(self, count: int, rng: np.random.Generator) -> Array:
        """(weights, count): draws of the weights' deviation from their mean."""
        return self.root @ rng.normal(size=(len(self.mean), count))


def repaired(gram: Array) -> Array:
    """Gram matrices without the negative eigenvalues that rounding leaves where a fit is exact."""
    values, vectors = np.linalg.eigh(gram)
    least = np.maximum(-values[..., :1], 1e-12 * values[..., -1:])
    return (vectors * np.maximum(values, least)[..., None, :]) @ vectors.mT


def solve(moments: Moments, precision: Array, noise: float) -> WeightPosterior:
    curvature = moments.gram / noise
    # The relative jitter keeps collinear columns solvable when there is almost no noise.
    np.fill_diagonal(curvature, curvature.diagonal() * (1 + 1e-10) + precision)
    try:
        root = Cholesky.of(curvature.T).invert().T
    except linalg.LinAlgError:
        root = Cholesky.of(repaired(moments.gram / noise) + np.diag(precision)).invert().T
    return WeightPosterior(root @ (moments.cross @ root) / noise, root, precision, noise)


def revise(
    moments: Moments, fit: WeightPosterior, groups: Array, sparse: Array | None = None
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
    start: Array, misfit: float, fit: WeightPosterior, deviance: Callable[[Array], float]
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


def regress(moments: Moments, groups: Array, sparse: Array | None = None) -> WeightPosterior:
    """Empirical Bayes: the marginal likelihood sets the noise and each group's prior precision."""
    fit = solve(moments, first_precision(groups), FIRST_NOISE)
    for _ in range(_REVISIONS):
        fit = solve(moments, *revise(moments, fit, groups, sparse))
    return fit
