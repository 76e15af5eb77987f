"""A fitted dose model: abduct each unit's curve once, then answer any dose."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from unitmech.laws import Law, Mixture, Point, StudentT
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

    def reach(self, contrast: Array, alpha: float) -> Array:
        """Half of a pointwise band's width, for rows of a basis or differences of them."""
        variance = (contrast @ self.covariance * contrast).sum(-1)
        return np.asarray(special.ndtri(1 - alpha / 2) * np.sqrt(variance.clip(0)))


@dataclass(frozen=True)
class DoseMechanism:
    """Takes coordinates and doses to outcomes. It never sees evidence.

    If the outcome is `binary`, a mean is the probability of a 1.
    """

    basis: DoseBasis
    outcome: Scaling
    noise: Noise
    binary: bool = False

    def hold(self, means: Array) -> Array:
        """The nearest possible means, which are never further from the true ones."""
        return means.clip(0, 1) if self.binary else means


@dataclass(frozen=True)
class CurveBelief:
    """Read-only beliefs about some units. It holds no evidence, so it cannot abduct again.

    `coordinates` is (units, splines), in the outcome's units. Doses are (1, doses) for a grid that
    all units share, or (units, doses), and answers are (units, doses).
    """

    mechanism: DoseMechanism
    coordinates: Array
    log_scale: Array

    def __post_init__(self) -> None:
        self.coordinates.setflags(write=False)
        self.log_scale.setflags(write=False)

    def mean(self, doses: Array) -> Array:
        return self.mechanism.hold(self._combine(self.mechanism.basis, doses))

    def slope(self, doses: Array) -> Array:
        slope = self._combine(self.mechanism.basis.slope, doses)
        if self.mechanism.binary:
            slope[np.isin(self.mean(doses), (0, 1))] = 0
        return slope

    def respond(self, doses: Array) -> Law:
        mechanism, mean = self.mechanism, self.mean(doses)
        if mechanism.binary:
            chances = np.stack([1 - mean, mean], -1)
            return Mixture(Point(np.broadcast_to([0.0, 1.0], chances.shape)), chances)
        place, level = mechanism.basis.place(doses), mechanism.outcome(mean)
        scale = mechanism.noise.scale(self.log_scale[:, None], place, level)
        return StudentT(mean, scale * mechanism.outcome.spread, mechanism.noise.freedom)

    def _combine(self, basis: Callable[[Array], Array], doses: Array) -> Array:
        if len(doses) == 1:
            return np.asarray(self.coordinates @ basis(doses[0]).T)
        return np.column_stack([np.einsum("us,us->u", self.coordinates, basis(d)) for d in doses.T])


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

    def abduct(self, evidence: Array) -> CurveBelief:
        def coordinates(block: Array) -> tuple[Array, Array]:
            scaled, mechanism = self.evidence(block), self.mechanism
            return mechanism.outcome.restore(self.members(scaled)), mechanism.noise.of_units(scaled)

        return CurveBelief(self.mechanism, *map_chunks(coordinates, evidence))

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
        factual = belief.respond(rows.query)[:, 0]
        if grid is None:
            return Prediction(factual)
        extras = {"population_band": np.stack(self.population_curve(grid[:, 0], alpha=0.05))}
        if self.support is not None:
            density = self.density(self.support, rows.evidence)
            extras["supported"] = self.support.flags(density, grid.T)
        return Prediction(factual, belief.respond(grid.T), extras)
