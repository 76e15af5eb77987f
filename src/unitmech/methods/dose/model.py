"""A fitted dose model: abduct each unit's curve once, then answer any dose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from unitmech.laws import Law, Mixture, Point, StudentT
from unitmech.laws.beliefs.fitted import FittedBelief, Mechanism
from unitmech.methods.base import Effort, Prediction, Predictor
from unitmech.methods.codes import Codes
from unitmech.methods.dose.basis import DoseBasis
from unitmech.methods.dose.noise import Noise
from unitmech.methods.dose.posterior import CurveAbduction
from unitmech.methods.dose.support import Support
from unitmech.methods.inference import Estimates, Sample
from unitmech.methods.parallel import map_chunks
from unitmech.methods.scaling import Scaling, magnitude
from unitmech.rows import Array, Rows

_CHUNK = 1024
_RIDGE = 0.01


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
    freedom: float = np.inf

    def error(self, contrast: Array) -> Array:
        """For rows of a basis, or differences of them."""
        return np.sqrt((contrast @ self.covariance * contrast).sum(-1).clip(0)) * self.unit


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


def _mahalanobis(point: Array, rows: Array) -> float:
    """The squared distance from the rows' mean. A ridge keeps it finite off their span."""
    gap, centred = point - rows.mean(0), rows - rows.mean(0)
    return float(
        gap @ np.linalg.solve(centred.T @ centred / len(rows) + _RIDGE * np.eye(len(gap)), gap)
    )


@dataclass(frozen=True)
class CurveEnsemble:
    """Abductions of differing form, and the share of each in a belief.

    Their errors are too small by the factor `optimism`. `offset` is added to every curve.
    """

    abductions: tuple[CurveAbduction, ...]
    shares: Array
    optimism: float = 1.0
    offset: Array | float = 0.0

    def __call__(self, evidence: Array) -> Array:
        pairs = zip(self.shares, self.abductions, strict=True)
        return np.asarray(sum(share * each(evidence) for share, each in pairs) + self.offset)

    def variances(self, evidence: Array, contrasts: Array) -> Array:
        """Of each unit's difference between two doses: the posterior's, and the members' spread."""
        each = np.array([np.sum(own(evidence) * contrasts, 1) for own in self.abductions])
        posterior = np.array([own.variances(evidence, contrasts) for own in self.abductions])
        return self.shares @ (self.optimism**2 * posterior + (each - self.shares @ each) ** 2)

    def population(
        self, units: Sequence[Array], covariances: Sequence[Array], sample: Sample, outcome: Scaling
    ) -> Population:
        """From each member's coefficients for some units, and the covariance of their mean."""
        weights, shares = sample.weights / sample.weights.sum(), self.shares
        means = np.column_stack([weights @ own for own in units])
        mean = means @ shares
        apart, posterior = means - mean[:, None], np.stack(covariances, -1) @ shares
        sampling = sample.covariance(weights[:, None] * (np.tensordot(shares, units, 1) - mean))
        covariance = self.optimism**2 * posterior + (apart * shares) @ apart.T + sampling
        unit = float(magnitude(outcome.spread))
        freedom = np.inf if sample.groups is None else float(sample.freedom(weights))
        covariance *= (outcome.spread / unit) ** 2
        return Population(outcome.restore(mean + self.offset), covariance, unit, freedom)


@dataclass(frozen=True)
class DoseModel(Predictor):
    """`population` is of the population that the training rows were drawn from.

    `trimmed` counts the wild outcomes that were pulled in. With `controls`, the members were fitted
    to the curves of a model that had more covariates, so its error adds to theirs.
    """

    evidence: Scaling
    members: CurveEnsemble
    mechanism: DoseMechanism
    population: Population
    support: Support | None
    epochs: int
    trimmed: int
    codes: Codes = field(default_factory=Codes)
    controls: bool = False

    @property
    def effort(self) -> Effort:
        size = sum(abduction.model.size for abduction in self.members.abductions)
        return Effort(self.epochs, self.epochs, size)

    def abduct(self, evidence: Array) -> FittedBelief[Curves]:
        def coordinates(block: Array) -> tuple[Array, Array]:
            scaled, mechanism = self._scaled(block), self.mechanism
            return mechanism.outcome.restore(self.members(scaled)), mechanism.noise.of_units(scaled)

        return FittedBelief(Curves(*map_chunks(coordinates, evidence)), self.mechanism)

    def density(self, support: Support, evidence: Array) -> Array:
        """In each cell of doses. It is zero for a unit that is far from every training row."""

        def density(block: Array) -> tuple[Array]:
            familiar = self.evidence.within_limits(block := self.codes(block))
            return (support.density(self.evidence(block)) * familiar[:, None],)

        return map_chunks(density, evidence)[0]

    def effects(self, evidence: Array, start: Array, end: Array) -> Estimates:
        """Each unit's, between its own two doses."""
        mechanism, population = self.mechanism, self.population

        def error(block: Array, start: Array, end: Array) -> tuple[Array]:
            contrasts, scaled = mechanism.basis(end) - mechanism.basis(start), self._scaled(block)
            own = mechanism.outcome.spread * np.sqrt(self.members.variances(scaled, contrasts))
            return (np.hypot(own, self.controls * population.error(contrasts)),)

        means = mechanism.mean(self.abduct(evidence).coordinates, np.column_stack([start, end]))
        (errors,) = map_chunks(error, evidence, start, end, size=_CHUNK)
        return Estimates(np.diff(means)[:, 0], errors, population.freedom, self._limit)

    def population_of(self, evidence: Array, sample: Sample) -> Population:
        """The population that other units, or some of the training rows, sample.

        The priors shrink weak differences between units to nothing, and then see no error in that.
        So it gains the variance that an unshrunk linear interaction would have at its mean.
        """
        scaled, members, whole = self._scaled(evidence), self.members, self.population
        units = [each(scaled) for each in members.abductions]
        covariances = [each.covariance(scaled, sample.weights) for each in members.abductions]
        found = members.population(units, covariances, sample, self.mechanism.outcome)
        shift = _mahalanobis(np.average(scaled, 0, sample.weights), members.abductions[0].landmarks)
        added = (shift + self.controls) * whole.covariance * (whole.unit / found.unit) ** 2
        return replace(found, covariance=found.covariance + added, freedom=whole.freedom)

    def population_curve(self, doses: Array, alpha: float) -> Band:
        basis, hold, population = self.mechanism.basis(doses), self.mechanism.hold, self.population
        found = Estimates(
            hold(basis @ population.mean), population.error(basis), population.freedom
        )
        return Band(found.value, *map(hold, found.interval(alpha)))

    def average(self, start: Array, end: Array, population: Population | None = None) -> Estimates:
        """The effect in a population: by default, that of the training rows."""
        mechanism, population = self.mechanism, population or self.population
        before, after = mechanism.basis(start), mechanism.basis(end)
        effect = mechanism.hold(after @ population.mean) - mechanism.hold(before @ population.mean)
        return Estimates(effect, population.error(after - before), population.freedom, self._limit)

    @property
    def _limit(self) -> float:
        return 1.0 if self.mechanism.binary else np.inf

    def _scaled(self, evidence: Array) -> Array:
        return self.evidence(self.codes(evidence))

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
