"""A fitted dose model: abduct each unit's curve once, then answer any dose."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from unitmech.laws import Law, Mixture, Point, StudentT
from unitmech.laws.beliefs.fitted import FittedBelief, Mechanism
from unitmech.methods.base import Effort, Prediction, Predictor
from unitmech.methods.dose.basis import DoseBasis
from unitmech.methods.dose.noise import Noise
from unitmech.methods.dose.posterior import CurveAbduction
from unitmech.methods.dose.support import Support
from unitmech.methods.parallel import map_chunks
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array, Rows


class Band(NamedTuple):
    estimate: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class Population:
    """The mean and covariance of the spline coefficients of the population's curve."""

    mean: Array
    covariance: Array
    unit: float = 1.0
    """The covariance is in squares of this many of the outcome's units."""

    def reach(self, contrast: Array, alpha: float) -> Array:
        """Half of a pointwise band's width, for rows of a basis or differences of them."""
        variance = (contrast @ self.covariance * contrast).sum(-1)
        return np.asarray(special.ndtri(1 - alpha / 2) * np.sqrt(variance.clip(0)) * self.unit)


class Curves(NamedTuple):
    """A unit's coordinates, which are points."""

    coefficients: Array
    """(units, splines), in the outcome's units."""
    log_scale: Array
    """The unit's own part of the noise's."""


@dataclass(frozen=True)
class DoseMechanism(Mechanism[Curves]):
    """If the outcome is `binary`, a mean is the probability of a 1.

    Doses are (1, doses) for a grid that all units share, or (units, doses), as answers are.
    """

    basis: DoseBasis
    outcome: Scaling
    noise: Noise
    binary: bool = False

    def hold(self, means: Array) -> Array:
        """The nearest possible means, which are never further from the true ones."""
        return means.clip(0, 1) if self.binary else means

    def mean(self, curves: Curves, doses: Array) -> Array:
        return self.hold(_combine(curves, self.basis, doses))

    def slope(self, curves: Curves, doses: Array) -> Array:
        slope = _combine(curves, self.basis.slope, doses)
        if self.binary:
            slope[np.isin(self.mean(curves, doses), (0, 1))] = 0
        return slope

    def respond(self, coordinates: Curves, query: Array) -> Law:
        """One dose a unit, as a vector, gives a law shaped (units,)."""
        if query.ndim == 1:
            return self.respond(coordinates, query[:, None])[:, 0]
        mean = self.mean(coordinates, query)
        if self.binary:
            chances = np.stack([1 - mean, mean], -1)
            return Mixture(Point(np.broadcast_to([0.0, 1.0], chances.shape)), chances)
        place, level = self.basis.place(query), self.outcome(mean)
        scale = self.noise.scale(coordinates.log_scale[:, None], place, level)
        return StudentT(mean, scale * self.outcome.spread, self.noise.freedom)


def _combine(curves: Curves, basis: Callable[[Array], Array], doses: Array) -> Array:
    if len(doses) == 1:
        return curves.coefficients @ basis(doses[0]).T
    return np.column_stack([np.einsum("us,us->u", curves.coefficients, basis(d)) for d in doses.T])


@dataclass(frozen=True)
class CurveEnsemble:
    """Abductions of differing form, and the share of each in a belief."""

    abductions: tuple[CurveAbduction, ...]
    shares: Array

    def __call__(self, evidence: Array) -> Array:
        pairs = zip(self.shares, self.abductions, strict=True)
        return np.asarray(sum(share * abduction(evidence) for share, abduction in pairs))


@dataclass(frozen=True)
class DoseModel(Predictor):
    """`population` is of the population that the training rows were drawn from.

    `trimmed` counts the wild outcomes that were pulled in.
    """

    evidence: Scaling
    members: CurveEnsemble
    mechanism: DoseMechanism
    population: Population
    support: Support | None
    epochs: int
    trimmed: int

    @property
    def effort(self) -> Effort:
        size = sum(abduction.model.size for abduction in self.members.abductions)
        return Effort(self.epochs, self.epochs, size)

    def abduct(self, evidence: Array) -> FittedBelief[Curves]:
        def coordinates(block: Array) -> tuple[Array, Array]:
            scaled, mechanism = self.evidence(block), self.mechanism
            return mechanism.outcome.restore(self.members(scaled)), mechanism.noise.of_units(scaled)

        return FittedBelief(Curves(*map_chunks(coordinates, evidence)), self.mechanism)

    def density(self, support: Support, evidence: Array) -> Array:
        """In each cell of doses. It is zero for a unit that is far from every training row."""

        def density(block: Array) -> tuple[Array]:
            familiar = self.evidence.within_limits(block)
            return (support.density(self.evidence(block)) * familiar[:, None],)

        return map_chunks(density, evidence)[0]

    def population_curve(self, doses: Array, alpha: float) -> Band:
        basis, hold = self.mechanism.basis(doses), self.mechanism.hold
        estimate, reach = hold(basis @ self.population.mean), self.population.reach(basis, alpha)
        return Band(estimate, hold(estimate - reach), hold(estimate + reach))

    def population_effect(self, start: Array, end: Array, alpha: float) -> Band:
        mechanism, population = self.mechanism, self.population
        before, after = mechanism.basis(start), mechanism.basis(end)
        effect = mechanism.hold(after @ population.mean) - mechanism.hold(before @ population.mean)
        reach, most = population.reach(after - before, alpha), 1 if mechanism.binary else np.inf
        return Band(effect, np.maximum(effect - reach, -most), np.minimum(effect + reach, most))

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        belief = self.abduct(rows.evidence)
        factual = belief.respond(rows.query[:, 0])
        if grid is None:
            return Prediction(factual)
        extras = {"population_band": np.stack(self.population_curve(grid[:, 0], alpha=0.05))}
        if self.support is not None:
            density = self.density(self.support, rows.evidence)
            extras["supported"] = self.support.flags(density, grid.T)
        return Prediction(factual, belief.respond(grid.T), extras)
