"""Confounded doses with an exact density, a window for each unit, and a gap that none enters."""

from typing import Literal, get_args

import numpy as np
from pydantic import Field, PositiveFloat

from unitmech.rows import Array, Rows
from unitmech.worlds.base import Folders
from unitmech.worlds.dosed import DOSES, POPULATION, DoseWorld, Trial, logistic

Shape = Literal["linear", "saturating", "peaked", "threshold", "wave"]

_FEATURES = 8
_GAP_AT = 0.65


class GappedDoses(DoseWorld):
    """Eight normal features. The first three move both the dose and the outcome."""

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
