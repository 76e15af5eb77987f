"""Learners that train one network a task."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, Self, cast

from pydantic import NonNegativeFloat, PositiveInt, model_validator

from unitmech.errors import CellError, InputError
from unitmech.learners.base import StackedLearner
from unitmech.methods.base import Predictor, Task
from unitmech.rows import Array
from unitmech.training.budget import Budget

if TYPE_CHECKING:
    from unitmech.methods.networks.network import Network
    from unitmech.models.base import LawModel

Activation = Literal["relu", "elu", "silu", "tanh"]
Loss = Literal["cauchy", "gaussian", "squared", "huber", "absolute", "log1p"]


class NetworkLearner(StackedLearner, ABC):
    hidden: tuple[PositiveInt, ...] = (64, 64)
    activation: Activation = "relu"
    budget: Budget = Budget()
    linkage_aware: bool = False
    """Allow for a learned share of outcomes that belong to other rows. It needs a likelihood."""

    @abstractmethod
    def model(self, evidence: int, queries: int) -> "LawModel":
        """The network for these numbers of evidence and query features."""

    def classifier(self, evidence: int, queries: int, classes: int) -> "LawModel":
        """The network where the outcome is a class."""
        raise InputError(
            "it predicts a number, and this world's outcome is a class. Use unit_classifier, "
            "direct_classifier or another classifier."
        )

    def query_of(self, evidence: Array, query: Array) -> Array:
        """What enters the network as its query."""
        return query

    def predictor(self, network: "Network") -> Predictor:
        from unitmech.methods.networks.network import NetworkPredictor

        return NetworkPredictor(network)

    def model_for(self, task: Task) -> "LawModel":
        rows = task.train
        sizes = rows.evidence.shape[1], self.query_of(rows.evidence, rows.query).shape[1]
        return self.classifier(*sizes, len(rows.classes)) if rows.classes else self.model(*sizes)

    def size(self, task: Task) -> int:
        return self.model_for(task).size + self.linkage_aware

    def fit_many(self, tasks: Sequence[Task], device: str) -> Iterator[Predictor | CellError]:
        from unitmech.methods.networks.network import ReportsShare, fit_networks

        models = [self.model_for(task) for task in tasks]
        fits = fit_networks(tasks, models, self.query_of, self.budget, self.linkage_aware, device)
        for result in fits:
            if isinstance(result, CellError):
                yield result
            elif self.linkage_aware:
                yield ReportsShare(self.predictor(result), result.trained)
            else:
                yield self.predictor(result)


class Direct(NetworkLearner):
    """One network of the evidence and the query together."""

    loss: Loss = "cauchy"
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


class VaryingCoefficient(NetworkLearner):
    """A line in the query whose coefficients depend on the evidence, with no latent belief."""

    law: Literal["cauchy", "gaussian"] = "cauchy"

    def model(self, evidence: int, queries: int) -> "LawModel":
        from unitmech.models.baselines import VaryingCoefficientLaw
        from unitmech.models.densities import ALPHA

        sizes = evidence, queries, self.hidden, self.activation
        return VaryingCoefficientLaw(*sizes, ALPHA[self.law])


class MixtureLearner(NetworkLearner):
    """Cauchy experts with a gate."""

    experts: PositiveInt = 4

    def model(self, evidence: int, queries: int) -> "LawModel":
        from unitmech.models.baselines import CauchyMixture

        return CauchyMixture(evidence, queries, self.hidden, self.activation, self.experts)


class Unit(NetworkLearner):
    """The unit model with a bilinear mechanism."""

    abduction: Literal["point", "gaussian", "cauchy"] = "cauchy"
    point_noise: Literal["gaussian", "cauchy"] = "cauchy"
    """The event noise under a point belief. Other beliefs have noise of their own family."""
    coordinates: PositiveInt = 4
    query: Literal["world", "none"] = "world"
    """`world` is the world's query, or the evidence if it has none; `none` closes the channel."""

    def model(self, evidence: int, queries: int) -> "LawModel":
        from unitmech.models.densities import ALPHA
        from unitmech.models.unit import Abduction, Bilinear, UnitModel

        point = self.abduction == "point"
        alpha = ALPHA[self.point_noise if point else self.abduction]
        return UnitModel(
            Abduction(evidence, self.hidden, self.coordinates, point, self.activation),
            Bilinear(queries, self.coordinates, alpha),
        )

    def query_of(self, evidence: Array, query: Array) -> Array:
        if self.query == "none":
            return query[:, :0]
        return query if query.shape[1] else evidence

    def predictor(self, network: "Network") -> Predictor:
        from unitmech.methods.networks.unit import UnitPredictor

        return UnitPredictor(network)


class InspectedUnit(Unit):
    """The unit model, handing its latent laws and its mechanism to the `latent` metric."""

    abduction: Literal["gaussian", "cauchy"] = "cauchy"
    source_penalty: NonNegativeFloat = 0.0
    """The weight of the penalty that fixes the source density's median at 0 and its MAD at 1."""

    def model(self, evidence: int, queries: int) -> "LawModel":
        from unitmech.models.unit import PinnedUnitModel, UnitModel

        plain = cast(UnitModel, super().model(evidence, queries))
        if not self.source_penalty:
            return plain
        return PinnedUnitModel(plain.abduction, plain.mechanism, self.source_penalty)

    def predictor(self, network: "Network") -> Predictor:
        from unitmech.methods.networks.unit import InspectedPredictor

        return InspectedPredictor(network)
