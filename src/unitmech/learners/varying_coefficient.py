"""A line in the query whose coefficients depend on the evidence, with no latent belief."""

from typing import TYPE_CHECKING, Literal

from unitmech.learners.network import NetworkLearner

if TYPE_CHECKING:
    from unitmech.models.base import LawModel


class VaryingCoefficient(NetworkLearner):
    law: Literal["cauchy", "gaussian"] = "cauchy"

    def model(self, evidence: int, queries: int) -> "LawModel":
        from unitmech.models import baselines
        from unitmech.models.densities import ALPHA

        sizes = evidence, queries, self.hidden, self.activation
        return baselines.VaryingCoefficient(*sizes, ALPHA[self.law])
