"""A belief about units' levels and effects, and the mechanism that answers an arm from it."""

from dataclasses import dataclass

import numpy as np

from unitmech.errors import InputError
from unitmech.laws import Law, Mixture, Point, StudentT, gaussian
from unitmech.methods.binary.scores import Estimate
from unitmech.rows import Array


@dataclass(frozen=True)
class Mechanism:
    """`y = level + (t - share) effect + noise[t] E`, where E is normal, or t with `freedom`.

    If the outcome is `binary`, the first two terms are the probability of a 1.
    """

    share: float
    noise: Array
    freedom: float | None = None
    binary: bool = False

    def possible(self, effect: Array) -> Array:
        """A difference of probabilities lies between -1 and 1."""
        return effect.clip(-1, 1) if self.binary else effect


@dataclass(frozen=True)
class EffectBelief:
    """Gaussian in (level, effect): `location` is (units, 2) and `covariance` (units, 2, 2).

    It is read-only and holds no evidence, so it cannot abduct again.
    """

    mechanism: Mechanism
    location: Array
    covariance: Array
    supported: Array
    """Whether both arms occur among units like this one."""

    def __post_init__(self) -> None:
        for values in (self.location, self.covariance, self.supported):
            values.setflags(write=False)

    @property
    def effect(self) -> Estimate:
        return Estimate(self.location[:, 1].copy(), np.sqrt(self.covariance[:, 1, 1]))

    def respond(self, treatment: Array | float) -> Law:
        """The outcome's law under an arm, 0 or 1: one for all units, or one each."""
        if not np.isin(treatment, (0, 1)).all():
            raise InputError("a belief answers the arms 0 or 1: the control, or the treated.")
        mechanism, (level, effect) = self.mechanism, self.location.T
        arm = np.broadcast_to(treatment, level.shape).astype(int)
        if mechanism.binary:
            # Both arms move together into [0, 1], so their gap stays the effect.
            untreated = level - mechanism.share * effect
            chance = (
                untreated.clip(np.maximum(0, -effect), np.minimum(1, 1 - effect)) + arm * effect
            )
            values = Point(np.tile([0.0, 1.0], (len(arm), 1)))
            return Mixture(values, np.column_stack([1 - chance, chance]).clip(0, 1))
        loading = np.column_stack([np.ones(len(arm)), arm - mechanism.share])
        variance = np.einsum("ui,uij,uj->u", loading, self.covariance, loading)
        location, spread = (
            level + loading[:, 1] * effect,
            np.sqrt(variance + mechanism.noise[arm] ** 2),
        )
        if mechanism.freedom is None:
            return gaussian(location, spread)
        return StudentT(location, spread, mechanism.freedom)
