"""Doubly robust (AIPW) scores, and every average that is taken from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from unitmech.methods.binary.study import factual
from unitmech.methods.inference import Sample, TwoMeans
from unitmech.rows import Array


class Target(NamedTuple):
    """A population whose density is the sampled one's times `tilt`, a function of the evidence.

    `weights` is an observed quantity whose mean given the evidence is `tilt`.
    """

    tilt: Array | float = 1.0
    weights: Array | float = 1.0

    @classmethod
    def of(cls, tilt: Array) -> Self:
        return cls(tilt, tilt)


EVERYONE = Target()
_LEAST_EVENTS = 10


@dataclass(frozen=True)
class Scores:
    """The training rows, with what was predicted for them out of fold, in the outcome's units.

    `treatment` numbers the arms from 0, and `outcome` is NaN where it is missing. `arms` (the
    predicted outcomes), `propensity`, `chance` and `supported` are (rows, arms). `chance` is the
    probability of getting an arm and showing an outcome, raised where the arm is not `supported`.
    `allowance` is the error that is granted to an effect there.
    """

    treatment: Array
    outcome: Array
    arms: Array
    propensity: Array
    chance: Array
    supported: Array
    sample: Sample
    allowance: float = 0.0
    binary: bool = False

    @classmethod
    def pooled(cls, splits: Sequence[Self]) -> Self:
        """The mean predictions of several splits. None has trained on the row that it is for."""
        names = "outcome", "arms", "propensity", "chance"
        means = {name: np.mean([getattr(each, name) for each in splits], 0) for name in names}
        return replace(splits[0], **means)

    def as_probabilities(self) -> Self:
        """An arm with few events, or few without, is predicted by its weighted share of them.

        A regression on so few would only add noise.
        """
        events, rows = np.nan_to_num(self.outcome) @ self._shown, self._shown.sum(0)
        few = np.minimum(events, rows - events) < _LEAST_EVENTS
        shares = np.nan_to_num(self.outcome) @ self._loads(1.0)
        return replace(self, arms=np.where(few, shares, self.arms.clip(0, 1)))

    def with_allowance(self) -> Self:
        """The standard error of the mean outcome of the rows that got an arm where it is missing.

        With no such row, it is the deviation of one outcome.
        """
        exceptions = np.sum(self._shown & ~self.supported)
        return replace(
            self, allowance=float(self.residual[self.seen].std() / np.sqrt(1 + exceptions))
        )

    def unadjusted(self) -> Self:
        """As if there were no covariates, so that comparisons are of the arms' plain means."""
        weights, shape = self._shown * self.sample.weights[:, None], self.arms.shape
        arms = np.broadcast_to(np.nan_to_num(self.outcome) @ weights / weights.sum(0), shape)
        chance = np.broadcast_to(weights.mean(0), shape)
        return replace(self, arms=arms, chance=chance, supported=np.ones(shape, bool))

    @cached_property
    def seen(self) -> Array:
        return ~np.isnan(self.outcome)

    @cached_property
    def residual(self) -> Array:
        """Zero where the outcome is missing."""
        return np.nan_to_num(self.outcome - factual(self.arms, self.treatment))

    @cached_property
    def by_arm(self) -> Array:
        """Each row's score for the mean outcome of each arm, (rows, arms)."""
        return self.arms + self.inverse_weights() * self.residual[:, None]

    def values(self, arm: int = 1) -> Array:
        """Each row's score for an arm's effect against the control."""
        return self.by_arm[:, arm] - self.by_arm[:, 0]

    def corrections(self, arm: int = 1) -> Array:
        """What that score adds to the predicted effect."""
        return self.values(arm) - (self.arms[:, arm] - self.arms[:, 0])

    def noise(self, arm: int = 1) -> Array:
        """The factor by which each row's residual enters that score."""
        return self.inverse_weights()[:, [0, arm]].sum(1)

    def unseen_variance(self, arm: int = 1) -> Array:
        """What one more event in each arm would add to each score's variance, if they are binary.

        An arm with few events would otherwise seem to have almost none.
        """
        rows = self._shown.sum(0)[self.treatment.astype(int)]
        return self.binary * self.noise(arm) ** 2 / rows

    def inverse_weights(self, tilt: Array | float = 1.0) -> Array:
        """Inverse-probability weights whose weighted mean is one in each arm, (rows, arms)."""
        weights = self._shown / self.chance * np.reshape(tilt, (-1, 1))
        return weights / (np.average(weights, 0, self.sample.weights) + 1e-300)

    def effective_rows(self, tilt: Array | float = 1.0) -> Array:
        """Kish's count for each arm."""
        loads = self._loads(tilt)
        return loads.sum(0) ** 2 / (np.sum(loads**2, 0) + 1e-300)

    def compare(
        self,
        arms: Sequence[int] = (0, 1),
        target: Target = EVERYONE,
        outside: tuple[Array, Array] | None = None,
    ) -> TwoMeans:
        """The mean outcomes of two arms in a population.

        If other rows stand for that population, `outside` holds the two arms' predicted effects
        for the training rows and for those others. The scores then only correct the others' mean.
        """
        pair, sample = [*arms], self.sample
        shares = sample.weights * target.weights / np.sum(sample.weights * target.weights)
        loads = self._loads(target.tilt)[:, pair]
        own, others = outside or (np.zeros(2), np.zeros((1, 2)))
        predicted, corrections = self.arms[:, pair] - own, loads * self.residual[:, None]
        means = shares @ predicted + corrections.sum(0)
        covariance = sample.covariance(shares[:, None] * (predicted - means) + corrections)
        covariance += np.cov(others.T, bias=True) / len(others)
        # An arm's missing rows matter only as far as the population has rows of other arms there.
        at_risk = ~self.supported[:, pair]
        at_risk &= (np.reshape(target.weights, (-1, 1)) * ~self._shown[:, pair]).any(0)
        covariance += np.eye(2) * (shares @ at_risk.any(1) * self.allowance) ** 2 / 2
        means, freedom = means + others.mean(0), float(sample.freedom(loads.sum(1)))
        if not self.binary:
            return TwoMeans(means, covariance, freedom)
        # Wilson's interval takes its variance from the probability, unless clusters add to it.
        freedom = np.inf if sample.groups is None else freedom
        return TwoMeans(means.clip(0, 1), covariance, freedom, 1 / np.sum(loads**2, 0))

    def treated(self, arm: int = 1) -> Target:
        return Target(self.propensity[:, arm], self.treatment == arm)

    def overlapping(self, arm: int = 1) -> Target:
        """Units weigh `p (1 - p)`, so those with a missing arm hardly count."""
        control, treated = self.propensity[:, [0, arm]].T
        chance, paired = treated / (control + treated), np.isin(self.treatment, (0, arm))
        return Target(control * chance, paired * ((self.treatment == arm) - chance) ** 2)

    def robustness(self, effect: float, arm: int = 1) -> float:
        """How strong a hidden confounder must be to bias the average effect by `effect`.

        It is the share that the confounder would have to explain both of the outcome's residual
        variance and of the inverse weights' mean square (the robustness value).
        """
        weights = self.sample.weights
        variance = np.average(self.residual**2, weights=weights * (self.noise(arm) > 0))
        strength = variance * np.average(self.noise(arm) ** 2, weights=weights)
        return float(2 / (1 + np.sqrt(1 + 4 * strength / effect**2))) if effect else 0.0

    @cached_property
    def _shown(self) -> Array:
        """Whether each row shows an outcome of each arm."""
        return (self.treatment[:, None] == np.arange(self.arms.shape[1])) & self.seen[:, None]

    def _loads(self, tilt: Array | float) -> Array:
        """Each row's share in each arm's mean."""
        return self.inverse_weights(tilt) * self.sample.weights[:, None] / len(self.treatment)
