"""Which labels are bad, judged by predictions that did not see them.

A label is sound, mislinked (a draw from the outcomes' marginal law) or a gross error (a draw from
a far wider law). Outcomes are in standard units here.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from unitmech.laws import StudentT, cauchy, gaussian
from unitmech.methods.regression.features import evenly
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array

FREEDOM = 8.0
"""Of the Student-t law of a sound label, until calibration estimates it."""
START = np.array([0.15, 0.02])
"""Shares come in pairs: mislinked labels, then gross errors."""
CEILING = np.array([0.45, 0.3])
DOUBT = 2.0
"""Rows taken off each source's count, so that a few odd rows are put down to the law's tails."""
GROSS_SCALE = 3.5
PROBES = 48
"""The marginal law is a mixture of this many rows' laws, each widened by BANDWIDTH."""
BANDWIDTH = 0.25
TINY = 1e-30
"""Keeps a weight or a density above zero."""
NEVER = -1e4
"""A log density that stands for zero, and keeps gradients finite."""


def standardise(outcome: Array) -> Scaling:
    """The median, and a spread that neither gross errors nor a heap of ties can move far."""
    scaling = Scaling.by_quartiles(outcome)
    gaps = abs(outcome - scaling.centre)
    wide = np.median(gaps[gaps > 0]) if gaps.any() else 0.0
    return Scaling(scaling.centre, np.asarray(max(scaling.spread, wide)))


class Suspected(NamedTuple):
    """The sources of bad labels that are allowed for."""

    mislinked: bool = True
    gross: bool = True


BOTH = Suspected()


@dataclass(frozen=True)
class Verdicts:
    """`sound` is each row's probability of a sound label."""

    sound: Array
    shares: Array


@dataclass(frozen=True)
class Labels:
    """`weight` has a mean of one. `floor` is the least scale that the outcomes' rounding allows."""

    outcome: Array
    weight: Array
    floor: float
    suspected: Suspected
    vouched: Array | None = None
    """Marks the rows that are taken as sound, whatever their residuals."""

    @classmethod
    def of(cls, outcome: Array, weight: Array, suspected: Suspected = BOTH) -> "Labels":
        values, which, counts = np.unique(outcome, return_inverse=True, return_counts=True)
        gaps = np.r_[np.inf, np.diff(values), np.inf]
        nearest = np.median(np.minimum(gaps[:-1], gaps[1:])[which]) if len(values) > 1 else 1.0
        if len(values) > 1 and counts.max() > len(outcome) / 2:
            # The heap's nearest neighbour may be a hair away, so the typical other value serves.
            away = abs(outcome - values[counts.argmax()])
            nearest = max(nearest, np.median(away[away > 0]))
        # A weight divides its row's noise, and the kernel's matrix must stay well conditioned.
        return cls(
            outcome, (weight / weight.mean()).clip(1e-6, 1e3), 0.4 * float(nearest), suspected
        )

    def take(self, index: Array) -> "Labels":
        vouched = None if self.vouched is None else self.vouched[index]
        return replace(
            self, outcome=self.outcome[index], weight=self.weight[index], vouched=vouched
        )

    def none_mislinked(self) -> "Labels":
        return replace(self, suspected=self.suspected._replace(mislinked=False))

    def weighed(self, trust: Array) -> Array:
        """Each row's weight as a sound label."""
        return self.weight * trust + TINY

    def backgrounds(self, location: Array, scale: Array) -> Array:
        """(rows, 2): each outcome's log density as a mislinked label, and as a gross error.

        The marginal law is the one that the predictions imply. An estimate from the outcomes alone
        would fit their ties and modes better than a one-peaked law can, and claim sound rows.
        """
        order = np.argsort(location, kind="stable")
        probes = order[evenly(len(order), PROBES)]
        width = np.hypot(scale[probes], max(BANDWIDTH, self.floor))
        gaps = (self.outcome[:, None] - location[probes]) / width
        marginal = (np.exp(-0.5 * gaps**2) / width).mean(1) / np.sqrt(2 * np.pi)
        doubted = np.array([True]) if self.vouched is None else ~self.vouched
        allowed = doubted[:, None] & self.suspected
        return np.where(allowed, np.column_stack([np.log(marginal + TINY), self._gross]), NEVER)

    @cached_property
    def _gross(self) -> Array:
        """An error is gross only if it lands far out, so its law is hollow."""
        hollow = (self.outcome / GROSS_SCALE) ** 2 + TINY
        return np.logaddexp(
            gaussian(0, GROSS_SCALE).log_density(self.outcome) + np.log(0.95 * hollow),
            cauchy(0, GROSS_SCALE).log_density(self.outcome) + np.log(0.05),
        )

    def judge(
        self, location: Array, scale: Array, shares: Array, rounds: int, freedom: float = FREEDOM
    ) -> Verdicts:
        """Some rounds of EM on the shares, from `shares`."""
        law = StudentT(location, np.maximum(scale, self.floor), freedom)
        logs = np.column_stack([law.log_density(self.outcome), self.backgrounds(location, scale)])
        density = np.exp(logs - logs.max(1, keepdims=True))
        for _ in range(rounds):
            joint = density * np.r_[1 - shares.sum(), shares]
            posterior = joint / joint.sum(1, keepdims=True)
            counts = (self.weight @ posterior[:, 1:] - DOUBT).clip(0.1)
            shares = np.minimum(counts / self.weight.sum(), CEILING)
        return Verdicts(posterior[:, 0], shares)
