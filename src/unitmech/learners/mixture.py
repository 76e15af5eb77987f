"""Cauchy experts with a gate."""

from typing import TYPE_CHECKING

from pydantic import PositiveInt

from unitmech.learners.network import NetworkLearner

if TYPE_CHECKING:
    from unitmech.models.base import LawModel


class Mixture(NetworkLearner):
    experts: PositiveInt = 4

    def model(self, evidence: int, queries: int) -> "LawModel":
        from unitmech.models.baselines import CauchyMixture

        return CauchyMixture(evidence, queries, self.hidden, self.activation, self.experts)
