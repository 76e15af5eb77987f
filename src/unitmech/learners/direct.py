"""One network of the evidence and the query together."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import model_validator

from unitmech.learners.network import NetworkLearner

if TYPE_CHECKING:
    from unitmech.models.base import LawModel


class Direct(NetworkLearner):
    loss: Literal["cauchy", "gaussian", "squared", "huber", "absolute", "log1p"] = "cauchy"
    """The first two are likelihoods, and give a law. The others give a point."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.linkage_aware and self.loss not in ("cauchy", "gaussian"):
            raise ValueError("`linkage_aware` needs a likelihood. Use loss: cauchy or gaussian.")
        return self

    def model(self, evidence: int, queries: int) -> "LawModel":
        from unitmech.models.baselines import DirectLaw, DirectPoint
        from unitmech.models.densities import ALPHA

        if self.loss in ALPHA:
            return DirectLaw(evidence, queries, self.hidden, self.activation, ALPHA[self.loss])
        return DirectPoint(evidence, queries, self.hidden, self.activation, self.loss)
