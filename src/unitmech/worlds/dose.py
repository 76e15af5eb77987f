"""Worlds that simulate a dose between 0 and 1, and know each unit's curve."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from pydantic import Field, PositiveFloat

from unitmech.laws import gaussian
from unitmech.rows import LEAST_DENSITY, Array, PublicRows, Rows
from unitmech.worlds.base import Draw, Folders, SealedTruth, World
from unitmech.worlds.random_functions import RandomFunctions

DOSES = 0.01 + np.arange(64) / 64
"""The grid of the published comparisons."""

POPULATION = 20_000
"""A simulator's true population curve is the mean curve of this many further units."""


@dataclass(frozen=True)
class Trial:
    """Labelled rows, of which the last `len(curves)` are for testing.

    `curves` and `density` hold the test units' mean outcomes and dose densities on the grid.
    """

    rows: Rows
    curves: Array
    density: Array
    population: Array
    noise: float


class DoseWorld(World, ABC):
    kind = "dose"
    has_oracle = True

    @property
    def grid(self) -> Array:
        return DOSES[:, None]

    @abstractmethod
    def trial(self, seed: int, folders: Folders) -> Trial: ...

    def draw(self, seed: int, folders: Folders) -> Draw:
        trial = self.trial(seed, folders)
        public, outcome = publish(trial.rows, len(trial.curves), self.grid)
        oracle, supported = gaussian(trial.curves, trial.noise), trial.density >= LEAST_DENSITY
        truth = SealedTruth(outcome, oracle, supported, {"population": trial.population})
        return Draw(public, truth, {"supported_share": float(supported.mean())})


def publish(rows: Rows, tested: int, grid: Array) -> tuple[PublicRows, Array]:
    """The public side, and the outcomes of the last `tested` rows.

    No rows are set aside for validation, as in the published comparisons.
    """
    train, test = rows.take(slice(-tested)), rows.take(slice(-tested, None))
    public = PublicRows(train, rows.take(slice(0)), test.unlabelled(), grid)
    return public, test.y


def logistic(values: Array) -> Array:
    return np.asarray((1 + np.tanh(values / 2)) / 2)


def logit_normal_density(centre: Array, spread: float) -> Array:
    """On the grid, of logistic(Z) for a normal Z. `centre` is (units, 1)."""
    logit = np.log(DOSES / (1 - DOSES))
    return np.asarray(np.exp(gaussian(centre, spread).log_density(logit)) / (DOSES * (1 - DOSES)))


Shape = Literal["linear", "saturating", "peaked", "threshold", "wave"]

_FEATURES = 8
_GAP_AT = 0.65


class GappedDoses(DoseWorld):
    """Confounded doses with an exact density, a window for each unit, and a gap that none enters.

    Eight normal features. The first three move both the dose and the outcome.
    """

    shape: Shape = "saturating"
    units: int = Field(500, ge=20, le=1_000_000)
    test_units: int = Field(200, ge=1, le=100_000)
    noise: PositiveFloat = 0.5
    window: float = Field(0.75, gt=0, le=1)
    """The share of the doses outside the gap that any one unit can be given."""
    gap: float = Field(0.1, ge=0, le=0.5)

    def trial(self, seed: int, folders: Folders) -> Trial:
        rng = np.random.default_rng([seed, get_args(Shape).index(self.shape)])
        evidence = rng.standard_normal((self.units + self.test_units, _FEATURES))
        doses = self.doses(evidence, rng)
        outcome = self.mean(evidence, doses)[:, 0] + self.noise * rng.standard_normal(len(doses))
        tested = evidence[self.units :]
        population = self.mean(rng.standard_normal((POPULATION, _FEATURES)), DOSES).mean(0)
        curves, density = self.mean(tested, DOSES), self.density(tested, DOSES)
        return Trial(Rows(evidence, doses, outcome), curves, density, population, self.noise)

    def mean(self, evidence: Array, doses: Array) -> Array:
        """`doses` is (doses,) or (units, doses)."""
        a, b, c, d, e = evidence.T[:5, :, None]
        level = 0.8 * a + 0.5 * np.sin(2 * d) + 0.3 * b * e
        curves = {
            "linear": lambda: doses * (2 + b - 0.5 * e),
            "saturating": lambda: (3 + 0.8 * b) * doses / (doses + 0.2 * np.exp(0.5 * c)),
            "peaked": lambda: 2.5 * np.exp(-(((doses - logistic(0.6 * c - 0.3)) / 0.25) ** 2)),
            "threshold": lambda: (2 + np.tanh(b)) * logistic(25 * (doses - 0.4 - 0.03 * c)),
            "wave": lambda: np.sin(3 * np.pi * doses) * (1 + 0.5 * c) + doses * np.abs(b),
        }
        return np.asarray(level + curves[self.shape]())

    def doses(self, evidence: Array, rng: np.random.Generator) -> Array:
        """One a unit, shaped (units, 1)."""
        start, tilt = self._design(evidence)
        within = np.log1p(rng.random(start.shape) * np.expm1(tilt)) / tilt
        closed = (start + self.window * within) * (1 - self.gap)
        return np.asarray(closed + self.gap * (closed > self._gap_start))

    def density(self, evidence: Array, doses: Array) -> Array:
        start, tilt = self._design(evidence)
        past = doses - self._gap_start
        within = ((doses - self.gap * (past > 0)) / (1 - self.gap) - start) / self.window
        possible = (within >= 0) & (within <= 1) & ((past <= 0) | (past >= self.gap))
        height = tilt * np.exp(tilt * within.clip(0, 1)) / np.expm1(tilt)
        return np.asarray(possible * height / (self.window * (1 - self.gap)))

    @property
    def _gap_start(self) -> float:
        return _GAP_AT * (1 - self.gap)

    def _design(self, evidence: Array) -> tuple[Array, Array]:
        """Where a unit's window starts, and the log ratio of the densities at its two ends."""
        a, b, c = evidence.T[:3, :, None]
        tilt = 1.5 * np.tanh(0.7 * a + 0.7 * c)
        start = (1 - self.window) * (0.5 + 0.6 * (a - 0.6 * b)).clip(0, 1)
        return start, np.where(tilt == 0, 1e-9, tilt)


Form = Literal["product", "shifted", "network"]

_DOSE_SPREAD = 1.2
_HIDDEN_UNITS = 8


class RandomDoses(DoseWorld):
    """Confounded doses, with a new mechanism for every seed.

    A unit has a level and two traits, which are random functions of five of eight normal features.
    Its curve is a shared wave that the first trait scales (`product`), a peak whose place and width
    are the traits (`shifted`), or a tanh network of the dose and both traits (`network`).
    """

    form: Form = "product"
    units: int = Field(500, ge=20, le=1_000_000)
    test_units: int = Field(200, ge=1, le=100_000)
    noise: PositiveFloat = 0.5

    def trial(self, seed: int, folders: Folders) -> Trial:
        rng = np.random.default_rng([seed, get_args(Form).index(self.form)])
        functions, response = RandomFunctions.draw(4, rng), self._response(rng)

        def mean(evidence: Array, doses: Array) -> Array:
            level, first, second, _ = functions(evidence).T[..., None]
            return np.asarray(level + response(doses, first, second))

        evidence = rng.standard_normal((self.units + self.test_units, _FEATURES))
        centre = functions(evidence) @ np.array([[0.3], [0.3], [0], [0.4]])
        doses = logistic(rng.normal(centre, _DOSE_SPREAD))
        rows = Rows(evidence, doses, rng.normal(mean(evidence, doses)[:, 0], self.noise))
        population = mean(rng.standard_normal((POPULATION, _FEATURES)), DOSES).mean(0)
        density = logit_normal_density(centre[self.units :], _DOSE_SPREAD)
        return Trial(rows, mean(evidence[self.units :], DOSES), density, population, self.noise)

    def _response(self, rng: np.random.Generator) -> Callable[[Array, Array, Array], Array]:
        """From the doses and the two traits."""
        pace, phase, peak = rng.uniform([3, 0, -0.7], [10, 2 * np.pi, 0.7])
        layer = rng.normal(size=(_HIDDEN_UNITS, 5)) * [5, 0.7, 0.7, 1, 2 / np.sqrt(_HIDDEN_UNITS)]

        def product(t: Array, a: Array, b: Array) -> Array:
            return np.asarray(np.sin(pace * t + phase) * (1.5 + a))

        def shifted(t: Array, a: Array, b: Array) -> Array:
            width = 0.25 * np.exp(0.3 * np.tanh(b))
            return np.asarray(3 * np.exp(-(((t - logistic(peak + 0.7 * a)) / width) ** 2)))

        def network(t: Array, a: Array, b: Array) -> Array:
            terms = (h * np.tanh(u * (t - 0.5) + v * a + w * b + c) for u, v, w, c, h in layer)
            return np.asarray(sum(terms))

        return {"product": product, "shifted": shifted, "network": network}[self.form]


_SIMU1_NOISE = 0.5


class Simu1(DoseWorld):
    """The first simulation of Nie, Ye, Liu and Nicolae (2021): six uniform covariates."""

    units: int = Field(500, ge=20, le=1_000_000)
    test_units: int = Field(200, ge=1, le=100_000)

    def trial(self, seed: int, folders: Folders) -> Trial:
        rng = np.random.default_rng(seed)
        evidence = rng.random((self.units + self.test_units, 6))
        centre = _simu1_centre(evidence)
        doses = logistic(rng.normal(centre, _SIMU1_NOISE))
        rows = Rows(evidence, doses, rng.normal(_simu1_mean(evidence, doses)[:, 0], _SIMU1_NOISE))
        population = _simu1_mean(rng.random((POPULATION, 6)), DOSES).mean(0)
        density = logit_normal_density(centre[self.units :], _SIMU1_NOISE)
        return Trial(
            rows, _simu1_mean(evidence[self.units :], DOSES), density, population, _SIMU1_NOISE
        )


def _simu1_centre(evidence: Array) -> Array:
    x1, x2, x3, x4, x5, _ = evidence.T[:, :, None]
    peaks = 10 * np.sin(np.max([x1, x2, x3], 0)) + np.max([x3, x4, x5], 0) ** 3
    rest = np.sin(x3 / 2) * (1 + np.exp(x4 - x3 / 2)) + x3**2 + 2 * np.sin(x4) + 2 * x5 - 6.5
    return np.asarray(peaks / (1 + (x1 + x5) ** 2) + rest)


def _simu1_mean(evidence: Array, doses: Array) -> Array:
    x1, _, x3, x4, _, x6 = evidence.T[:, :, None]
    own = 4 * np.maximum(x1, x6) ** 3 * np.sin(x4) / (1 + 2 * x3**2)
    return np.asarray(np.cos(2 * np.pi * (doses - 0.5)) * (doses**2 + own))
