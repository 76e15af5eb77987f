"""Worlds with a binary treatment: their base, and simulators."""

from abc import ABC
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from unitmech.laws import Law, Stable, cauchy, gaussian
from unitmech.laws.propagation import Affine, propagate
from unitmech.rows import Array, PublicRows, Rows
from unitmech.worlds.base import Draw, Folders, SealedTruth, World, mechanism_seed
from unitmech.worlds.random_functions import RELEVANT, RandomFunctions

_ARMS = np.array([-0.5, 0.5])


class TwoArmWorld(World, ABC):
    kind = "treatment"
    has_oracle = True


def split(rows: Rows, test: Array, seed: int) -> tuple[PublicRows, Array]:
    """The public rows, and the places in `rows` of the training and then the validation rows."""
    labelled = np.random.default_rng([seed, 1]).permutation(np.setdiff1d(range(len(rows)), test))
    train, validation = (rows.take(part) for part in np.split(labelled, [len(labelled) * 4 // 5]))
    sealed = rows.take(test).unlabelled()
    return PublicRows(train, validation, sealed, np.array([[0.0], [1.0]])), labelled


def seal(rows: Rows, oracle: Law, test: Array, seed: int, average: float | None = None) -> Draw:
    """`oracle` is every row's law under both arms.

    `average` is the population's effect. Without it, that of the labelled rows is the truth.
    """
    public, labelled = split(rows, test, seed)
    effects = np.diff(oracle.location[labelled])[:, 0]
    average = effects.mean() if average is None else average
    extras = {"donor_effects": effects, "average": np.array([average])}
    truth = SealedTruth(rows.y[test], oracle[test], extras=extras)
    return Draw(public, truth, {"treated_share": float(rows.query.mean())})


class Treatment(TwoArmWorld):
    """A simulated binary treatment.

    Standard normal evidence, of which four columns matter. Noise has a scale of one.

    level = x0 + (x1^2 - 1) / 2 + sin(1.5 x2) + x0 x3 / 2
    effect = `effect` (1 + 0.8 tanh(1.5 x0) + 0.4 x3), whose mean is `effect`
    log odds of treatment = `confounding` (0.6 x0 + 0.8 (|x1| - 0.8))
    """

    units: int = Field(1000, ge=40, le=5_000_000)
    test_units: int = Field(200, ge=2, le=5_000_000)
    evidence: int = Field(8, ge=4, le=1000)
    effect: float = 1.0
    confounding: NonNegativeFloat = 1.0
    noise: Literal["gaussian", "cauchy"] = "gaussian"
    known_propensity: bool = False
    evidence_noise: NonNegativeFloat = 0.0
    """The deviation of noise added to what is recorded. The truth stays each unit's own."""
    shift: float = 0.0
    """Moves the test units' first four columns away from the training rows'."""

    @property
    def heavy_tailed(self) -> bool:
        return self.noise == "cauchy"

    def draw(self, seed: int, folders: Folders) -> Draw:
        rng, rows = np.random.default_rng(seed), self.units + self.test_units
        features = rng.normal(size=(rows, self.evidence))
        features[self.units :, :4] += self.shift
        oracle, own, tilt = self.responses(features, seed)
        chance = 1 / (1 + np.exp(-self.confounding * tilt))
        treated = rng.random(rows) < chance
        outcome = own[np.arange(rows), treated.astype(int)].sample(1, rng)[0]
        recorded = features + self.evidence_noise * rng.normal(size=features.shape)
        known = {"propensity": chance} if self.known_propensity else {}
        table = Rows(recorded, treated[:, None].astype(float), outcome, known)
        draw = seal(table, oracle, np.arange(self.units, rows), seed, self.average)
        draw.truth.extras["unit_curves"] = own.location[self.units :]
        return draw

    @property
    def average(self) -> float | None:
        """The population's effect, where it is known exactly."""
        return self.effect

    def responses(self, features: Array, seed: int) -> tuple[Law, Law, Array]:
        """The arms' laws given the features, and given the unit's state too; and the log odds."""
        x0, x1, x2, x3 = features.T[:4]
        level = x0 + (x1**2 - 1) / 2 + np.sin(1.5 * x2) + x0 * x3 / 2
        effect = self.effect * (1 + 0.8 * np.tanh(1.5 * x0) + 0.4 * x3)
        oracle = self._family(level[:, None] + np.outer(effect, _ARMS), 1.0)
        return oracle, oracle, 0.6 * x0 + 0.8 * (abs(x1) - 0.8)

    def _family(self, location: Array, size: Array | float) -> Stable:
        return (cauchy if self.heavy_tailed else gaussian)(location, size)


class RandomTreatment(Treatment):
    """A simulated binary treatment, with a new mechanism for every seed.

    A unit's state is its level and its effect. Their locations and scales, and the log odds of
    treatment, are random functions of five features. The log odds follow the level too.
    """

    evidence: int = Field(8, ge=RELEVANT, le=1000)
    unit_scale: NonNegativeFloat = 0.0
    """The state's typical scale given the features. Above 0, the state is hidden."""
    noise_scale: PositiveFloat = 1.0

    @property
    def average(self) -> None:
        return None

    def responses(self, features: Array, seed: int) -> tuple[Law, Law, Array]:
        rng = np.random.default_rng(mechanism_seed(None, seed))
        level, effect, tilt, *widths = RandomFunctions.draw(5, rng)(features).T
        location = np.column_stack([1.5 * level, self.effect * (1 + 0.7 * effect)])
        state = self._family(location, self.unit_scale * np.exp(0.7 * np.tanh(widths).T))
        noise = self._family(np.zeros(()), self.noise_scale).scale
        terms = Affine(0.0, np.column_stack([[1, 1], _ARMS]), noise)
        own = self._family(terms.centre(state.sample(1, rng)[0][:, None]), self.noise_scale)
        return propagate(state[:, None], terms), own, 0.5 * (level + tilt)
