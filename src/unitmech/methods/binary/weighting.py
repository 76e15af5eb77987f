"""DiscoCATE: an effect is a weighted mean of AIPW scores, and beliefs give the weights.

The training rows whose scores are averaged are the donors. Their weights come from a kernel in the
divergence between two beliefs, or from inverting the operator that averages over a belief.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np

from unitmech.laws import cauchy, gaussian
from unitmech.methods.base import Prediction, Predictor
from unitmech.methods.binary.model import EffectModel
from unitmech.methods.folds import out_of_fold
from unitmech.methods.gaussian import FREE, Cholesky, Moments, regress
from unitmech.methods.inference import Estimates
from unitmech.methods.noise import NORMAL_MAD
from unitmech.methods.parallel import chunks, map_chunks
from unitmech.rows import Array, Rows

FamilyName = Literal["gaussian", "cauchy"]

_CHUNK = 256
_POOLED_ROWS = 5
"""A unit's own estimate of the scores' variance is blended with this many rows of the pooled."""

_LOCATIONS, _DEVIATIONS = 64, 3
_BANDWIDTHS = np.geomspace(0.01, 1e4, 16)
_LEAST_POWER = -80

_LocationAndScale = tuple[Array, Array] | Array

_BASIS_STEPS = 16


class DonorEstimate(NamedTuple):
    """Each unit's weighted mean of the donors' effects, and whether the unit has overlap."""

    soft: Estimates
    effective_size: Array
    supported: Array

    def for_units(self, own: Estimates) -> Estimates:
        """The same values as estimates of the units' own effects, whose beliefs are `own`.

        The error is then the root mean squared gap from the effect, under that belief.
        """
        return replace(own, value=self.soft.value).widened(self.soft.value - own.value)


class Route(ABC):
    """Takes units' beliefs, as locations and deviations of (units, folds), to donor weights."""

    @abstractmethod
    def weights(self, location: Array, deviation: Array) -> Array:
        """(units, donors). Each row sums to one."""

    @abstractmethod
    def summarise(self, location: Array, deviation: Array) -> tuple[Array, Array, Array]:
        """Without the weights w: the sums of `w score`, of `w^2`, and of `w^2 residual^2`."""

    @property
    @abstractmethod
    def facts(self) -> dict[str, float]: ...


@dataclass(frozen=True)
class DonorModel(Predictor):
    effects: EffectModel
    route: Route
    inspected: int
    """How many test units' weights a prediction carries."""

    def weights(self, evidence: Array) -> Array:
        beliefs = self.effects.fold_beliefs(evidence)
        weights = np.empty((len(evidence), len(self.effects.fold)))
        for rows in chunks(len(evidence), _CHUNK):
            weights[rows] = self.route.weights(*(part[rows] for part in beliefs))
        return weights

    def estimate(self, evidence: Array) -> DonorEstimate:
        sums = map_chunks(self.route.summarise, *self.effects.fold_beliefs(evidence), size=_CHUNK)
        return donor_estimate(self.effects, evidence, *sums)

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        weights = self.weights(rows.evidence[: self.inspected])[:, None].repeat(2, axis=1)
        answer = donor_answer(self.effects, rows, grid, self.estimate(rows.evidence), weights)
        return replace(answer, facts=answer.facts | self.route.facts)


def donor_estimate(
    effects: EffectModel, evidence: Array, value: Array, concentration: Array, scatter: Array
) -> DonorEstimate:
    """From the three sums of `Route.summarise`."""
    scores, size = effects.scores, 1 / concentration
    pooled = np.var(scores.corrections(effects.arm), ddof=1)
    freedom = np.maximum(size - 1, 0) + _POOLED_ROWS
    variance = (scatter * size**2 + _POOLED_ROWS * pooled) / freedom / size
    # Whatever clusters or rare events add to the error of the average, they add in proportion.
    variance *= max(1, effects.centre.error**2 * len(effects.fold) / (pooled + 1e-300))
    soft = Estimates(effects.mechanism.possible(value), np.sqrt(variance), freedom, effects.limit)
    supported = effects.supports(evidence)
    return DonorEstimate(soft.widened(~supported * scores.allowance), size, supported)


def donor_answer(
    effects: EffectModel, rows: Rows, grid: Array | None, estimate: DonorEstimate, weights: Array
) -> Prediction:
    """Each arm is answered from the belief's level and the donors' effect."""
    units = effects.abduct(rows.evidence).coordinates
    location = np.column_stack([units.location[:, 0], estimate.soft.value])
    answer = effects.answer(units._replace(location=location), rows, grid)
    extras = {
        "effect": estimate.for_units(replace(units.effect, limit=effects.limit)).bounds(),
        "soft_effect": estimate.soft.bounds(),
        "donor_weights": weights.astype(np.float32),
        "donor_scores": effects.scores.by_arm,
    }
    facts = {"effective_size": float(np.median(estimate.effective_size))}
    return replace(answer, extras=answer.extras | extras, facts=answer.facts | facts)


def answer_by_weights(
    effects: EffectModel,
    rows: Rows,
    grid: Array | None,
    untreated: Array,
    treated: Array,
    inspected: int,
) -> Prediction:
    """From the donors' weights at each arm, (units, donors)."""
    scores = effects.scores
    value = treated @ scores.by_arm[:, 1] - untreated @ scores.by_arm[:, 0]
    squares = (untreated**2 + treated**2) / 2
    scatter = np.sum(squares * (scores.values() - value[:, None]) ** 2, axis=1)
    estimate = donor_estimate(effects, rows.evidence, value, squares.sum(1), scatter)
    shown = np.stack([arm[:inspected] for arm in (untreated, treated)], axis=1)
    return donor_answer(effects, rows, grid, estimate, shown)


def fit_route(
    effects: EffectModel, evidence: Array, route: str, family: FamilyName, bandwidth: float | None
) -> Route:
    """`evidence` is the training rows'. Each gets its belief from the models that held it out."""
    location, deviation = (out_of_fold(p, effects.fold) for p in effects.fold_beliefs(evidence))
    scores = effects.scores.values(effects.arm)
    if route == "inversion":
        return Inversion.fit(location, deviation, scores, family)
    cells = DonorCells.of(location, deviation, effects.fold, scores)
    return Neighbours(cells, family, bandwidth or choose_bandwidth(cells, family))


def family_scale(deviation: Array, family: FamilyName) -> Array:
    """A Gaussian's standard deviation, or the scale of the Cauchy law with its quartiles."""
    return deviation if family == "gaussian" else NORMAL_MAD * deviation


def divergence(first: _LocationAndScale, second: _LocationAndScale, family: FamilyName) -> Array:
    """Bhattacharyya's, or for Cauchy laws the KL."""
    gap, product = (first[0] - second[0]) ** 2, first[1] * (2 * second[1])
    power = first[1] ** 2 + second[1] ** 2
    if family == "cauchy":
        return np.log((power + gap + product) / product / 2)
    return (gap / power / 2 + np.log(power / product)) / 2


@dataclass(frozen=True)
class DonorCells:
    """Donors of one fold whose beliefs nearly agree share a cell, and with it their mean belief.

    A query then costs the same however many donors there are. In a small fold each has its own.
    """

    of_donor: Array
    fold: Array
    count: Array
    location: Array
    deviation: Array
    mean: Array
    variance: Array
    """`mean` and `variance` are those of the cell's scores."""

    @classmethod
    def of(cls, location: Array, deviation: Array, fold: Array, scores: Array) -> Self:
        label = np.empty(len(fold), int)
        for own in (fold == value for value in range(fold.max() + 1)):
            label[own] = _round(location[own], deviation[own])
        key = label * (fold.max() + 1) + fold
        _, first, cell = np.unique(key, return_index=True, return_inverse=True)
        count = np.bincount(cell)
        means = [np.bincount(cell, part) / count for part in (location, deviation, scores)]
        variance = np.bincount(cell, (scores - means[2][cell]) ** 2) / count
        return cls(cell, fold[first], count, means[0], means[1], means[2], variance)


@dataclass(frozen=True)
class Neighbours(Route):
    """Donor j's weight is proportional to `exp(-D / bandwidth)`.

    D compares the unit with donor j under the models that held j out.
    """

    cells: DonorCells
    family: FamilyName
    bandwidth: float

    def weights(self, location: Array, deviation: Array) -> Array:
        weights = self._by_cell(location, deviation)
        return (weights / (self.cells.count @ weights)).T[:, self.cells.of_donor]

    def summarise(self, location: Array, deviation: Array) -> tuple[Array, Array, Array]:
        cells, weights = self.cells, self._by_cell(location, deviation)
        centre = np.average(cells.mean, weights=cells.count)
        mean = cells.mean - centre
        powers = cells.count * np.array([np.ones_like(mean), mean, mean**2 + cells.variance])
        mass, total = powers[:2] @ weights
        value = total / mass
        squares, first, second = powers @ np.square(weights, out=weights) / mass**2
        return centre + value, squares, (second - 2 * value * first + value**2 * squares).clip(0)

    @property
    def facts(self) -> dict[str, float]:
        return {"bandwidth": self.bandwidth}

    def _by_cell(self, location: Array, deviation: Array) -> Array:
        """(cells, units), not yet normalised."""
        cells = self.cells
        centre, unit = cells.location.mean(), cells.deviation.mean()

        def single(location: Array, deviation: Array) -> Array:
            # Divergences have no units. In these, the models' own float32 suffices, and its
            # logarithm and exponential take a third of the time.
            belief = location - centre, family_scale(deviation, self.family)
            return (np.array(belief) / unit).astype(np.float32)

        units, donors = single(location.T, deviation.T), single(cells.location, cells.deviation)
        gaps = divergence(units.take(cells.fold, 1), donors[..., None], self.family)
        return kernel(gaps - gaps.min(0), self.bandwidth).astype(float)


def choose_bandwidth(cells: DonorCells, family: FamilyName) -> float:
    folds = []
    for own in (cells.fold == fold for fold in range(cells.fold.max() + 1)):
        location, scale = cells.location[own], family_scale(cells.deviation[own], family)
        gaps = divergence((location[:, None], scale[:, None]), (location, scale), family)
        folds.append((gaps, cells.count[own], cells.mean[own]))
    return best_bandwidth(folds)


def best_bandwidth(folds: Sequence[tuple[Array, Array, Array]]) -> float:
    """The one under which the other cells of its fold best predict each cell's scores.

    A fold is the divergences between its cells, their numbers of donors, and their mean scores.
    """
    losses = np.zeros(len(_BANDWIDTHS))
    for gaps, count, mean in folds:
        np.fill_diagonal(gaps, np.inf)
        gaps -= gaps.min(1, keepdims=True)
        for place, bandwidth in enumerate(_BANDWIDTHS):
            weights = kernel(gaps, bandwidth)
            losses[place] += count @ (mean - weights @ (count * mean) / (weights @ count)) ** 2
    # A query draws on every fold, and the best squared width falls as donors ** -0.4.
    return float(_BANDWIDTHS[losses.argmin()] * len(folds) ** -0.4)


def kernel(gaps: Array, bandwidth: float) -> Array:
    """`gaps` are divergences less the nearest's. Both bounds keep float32 within its range."""
    power = gaps * -(1 / min(max(bandwidth, 1e-20), 1e20))
    return np.exp(power.clip(_LEAST_POWER, 0, out=power), out=power)


def _round(location: Array, deviation: Array) -> Array:
    rows = len(location)
    if rows <= _LOCATIONS * _DEVIATIONS:
        return np.arange(rows)
    # Half by rank and half by value, so that cells are narrow in the tails too.
    place = _ranks(location) + (location - location.min()) / (np.ptp(location) or 1)
    column = (place * _LOCATIONS / 2).astype(int)
    return column * _DEVIATIONS + (_ranks(deviation) * _DEVIATIONS).astype(int)


def _ranks(values: Array) -> Array:
    return np.argsort(np.argsort(values)) / len(values)


@dataclass(frozen=True)
class StepBasis:
    """A constant, and smooth steps that are CDFs of the beliefs' family, so bounded.

    A step's mean under a belief is the CDF of a sum of two laws of that family.
    """

    centres: Array
    width: float
    family: FamilyName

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
    """Solves `E[score | O] = integral of tau(u) Q(du | O)` for tau, by ridge regression.

    Its donor weights can be negative. `smoother` takes the donors' scores to `coefficients`; `gram`
    and `sandwich` are its products with itself, plain and through the squared residuals.
    """

    basis: StepBasis
    smoother: Array
    coefficients: Array
    gram: Array
    sandwich: Array
    ridge: float
    condition: float
    """Of the ridged normal equations."""
    unridged_condition: float

    @classmethod
    def fit(cls, location: Array, deviation: Array, scores: Array, family: FamilyName) -> Self:
        low, high = location.min(), location.max()
        width = float(max((high - low) / _BASIS_STEPS, 1e-3 * deviation.mean()))
        basis = StepBasis(np.linspace(low, high, _BASIS_STEPS), width, family)
        design = basis.means(location, deviation)
        moments = Moments.of(design, (scores - scores.mean()) / (scores.std() or 1))
        fit = regress(moments, np.repeat([FREE, 0], [1, _BASIS_STEPS]))
        ridge = float(fit.precision[-1] * fit.noise + 1e-9 * len(scores))
        ridged = moments.gram + np.diag(np.repeat([0, ridge], [1, _BASIS_STEPS]))
        raw, tamed = (float(min(np.linalg.cond(m), 1e18)) for m in (moments.gram, ridged))
        smoother = Cholesky.of(ridged).solve(design.T)
        coefficients = smoother @ scores
        scaled = smoother * (scores - design @ coefficients)
        gram, sandwich = smoother @ smoother.T, scaled @ scaled.T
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
