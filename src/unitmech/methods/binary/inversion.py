"""Operator inversion: solves E[score | O] = integral of tau(u) Q(du | O) for tau."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from unitmech.laws import cauchy, gaussian
from unitmech.methods.binary.donors import Family, Route, family_scale
from unitmech.methods.binary.posterior import FREE, Moments, regress
from unitmech.rows import Array

_STEPS = 16


@dataclass(frozen=True)
class Basis:
    """A constant, and smooth steps that are CDFs of the beliefs' family, so bounded.

    A step's mean under a belief is the CDF of a sum of two laws of that family.
    """

    centres: Array
    width: float
    family: Family

    def means(self, location: Array, deviation: Array) -> Array:
        """Each function's mean under each belief, along a new last axis."""
        scale = family_scale(deviation, self.family)[..., None]
        if self.family == "gaussian":
            law = gaussian(self.centres, np.hypot(scale, self.width))
        else:
            law = cauchy(self.centres, scale + self.width)
        steps = law.cdf(location[..., None]) - 0.5
        return np.concatenate([np.ones_like(steps[..., :1]), steps], axis=-1)


@dataclass(frozen=True)
class Inversion(Route):
    """Ridge regression of the scores on the basis's means. Its donor weights can be negative.

    `smoother` takes the donors' scores to `coefficients`; `gram` and `sandwich` are its products
    with itself, plain and through the squared residuals.
    """

    basis: Basis
    smoother: Array
    coefficients: Array
    gram: Array
    sandwich: Array
    ridge: float
    condition: float
    """Of the ridged normal equations."""
    unridged_condition: float

    @classmethod
    def fit(cls, location: Array, deviation: Array, scores: Array, family: Family) -> Self:
        low, high = location.min(), location.max()
        width = float(max((high - low) / _STEPS, 1e-3 * deviation.mean()))
        basis = Basis(np.linspace(low, high, _STEPS), width, family)
        design = basis.means(location, deviation)
        moments = Moments.of(design, (scores - scores.mean()) / (scores.std() or 1))
        fit = regress(moments, np.repeat([FREE, 0], [1, _STEPS]))
        ridge = float(fit.precision[-1] * fit.noise + 1e-9 * len(scores))
        ridged = moments.gram + np.diag(np.repeat([0, ridge], [1, _STEPS]))
        smoother = np.linalg.solve(ridged, design.T)
        coefficients = smoother @ scores
        scaled = smoother * (scores - design @ coefficients)
        gram, sandwich = smoother @ smoother.T, scaled @ scaled.T
        raw, tamed = (float(min(np.linalg.cond(m), 1e18)) for m in (moments.gram, ridged))
        return cls(basis, smoother, coefficients, gram, sandwich, ridge, tamed, raw)

    def curve(self, state: Array) -> Array:
        """The solution tau at values of the belief's coordinate."""
        return self.basis.means(state, np.zeros_like(state)) @ self.coefficients

    def weights(self, location: Array, deviation: Array) -> Array:
        return self.basis.means(location, deviation).mean(1) @ self.smoother

    def summarise(self, location: Array, deviation: Array) -> tuple[Array, Array, Array]:
        means = self.basis.means(location, deviation).mean(1)
        squares, scatter = ((means @ form * means).sum(1) for form in (self.gram, self.sandwich))
        return means @ self.coefficients, squares, scatter

    @property
    def facts(self) -> dict[str, float]:
        return {"log10_condition": float(np.log10(self.condition))}
