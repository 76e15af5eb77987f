"""A Gaussian belief whose coordinates and event noise share one unknown scale a unit."""

from dataclasses import dataclass

import numpy as np

from unitmech.laws.beliefs.base import StateBelief
from unitmech.laws.mixture import Mixture
from unitmech.laws.simple import StudentT, gaussian
from unitmech.rows import Array


@dataclass(frozen=True, eq=False)
class StudentBelief(StateBelief):
    """`normal` with its variances multiplied by stretch**2 * freedom / chi-square(freedom).

    Responses are Student-t, and the update is exact: the outcome moves the centre as it would for
    `normal`, and its size tells of the shared scale.
    """

    normal: StateBelief
    freedom: float
    stretch: Array | float = 1.0

    def __len__(self) -> int:
        return len(self.normal)

    def respond(self, query: Array) -> StudentT:
        law = self.normal.respond(query)
        return StudentT(law.mean(), self.stretch * np.sqrt(law.variance()), self.freedom)

    def by_state(self, query: Array) -> Mixture:
        given, centre = self.normal.by_state(query), self.normal.respond(query).mean()[:, None]
        squares = self.sampling.stream(3).chisquare(self.freedom, given.weights.shape[-1])
        factor = np.reshape(self.stretch, (-1, 1)) * np.sqrt(self.freedom / squares)
        centres = centre + factor * (given.components.mean() - centre)
        deviation = factor * np.sqrt(given.components.variance())
        return Mixture(gaussian(centres, deviation), given.weights)

    def _condition(self, query: Array, outcome: Array) -> "StudentBelief":
        law, freedom = self.respond(query), self.freedom
        surprise = (outcome - law.location) / law.scale
        stretch = self.stretch * np.sqrt((freedom + surprise**2) / (freedom + 1))
        normal = self.normal.update(query, outcome)
        return StudentBelief(normal, freedom + 1, stretch, sampling=self.sampling, updated=True)
