"""The base of learners that train one network a task."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from pydantic import PositiveInt

from unitmech.errors import CellError
from unitmech.learners.base import Predictor, StackedLearner, Task
from unitmech.rows import Array
from unitmech.training.budget import Budget

if TYPE_CHECKING:
    from unitmech.methods.networks.network import Network
    from unitmech.models.base import LawModel

Activation = Literal["relu", "elu", "silu", "tanh"]


class NetworkLearner(StackedLearner, ABC):
    hidden: tuple[PositiveInt, ...] = (64, 64)
    activation: Activation = "relu"
    budget: Budget = Budget()
    linkage_aware: bool = False
    """Allow for a learned share of outcomes that belong to other rows. It needs a likelihood."""

    @abstractmethod
    def model(self, evidence: int, queries: int) -> "LawModel":
        """The network for these numbers of evidence and query features."""

    def query_of(self, evidence: Array, query: Array) -> Array:
        """What enters the network as its query."""
        return query

    def predictor(self, network: "Network") -> Predictor:
        from unitmech.methods.networks.network import NetworkPredictor

        return NetworkPredictor(network)

    def model_for(self, task: Task) -> "LawModel":
        evidence, query = task.train.evidence, task.train.query
        return self.model(evidence.shape[1], self.query_of(evidence, query).shape[1])

    def size(self, task: Task) -> int:
        return self.model_for(task).size + self.linkage_aware

    def fit_many(self, tasks: Sequence[Task], device: str) -> Iterator[Predictor | CellError]:
        from unitmech.methods.networks.linkage import ReportsShare
        from unitmech.methods.networks.network import fit_networks

        for result in fit_networks(self, tasks, device):
            if isinstance(result, CellError):
                yield result
            elif self.linkage_aware:
                yield ReportsShare(self.predictor(result), result.trained)
            else:
                yield self.predictor(result)
