"""Trains a NetworkLearner's tasks as one stack, and predicts from the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from unitmech.errors import CellError
from unitmech.laws import Law
from unitmech.learners.base import Effort, Prediction, Predictor, Task
from unitmech.methods.networks.linkage import aware
from unitmech.methods.scaling import Scaling
from unitmech.models.base import LawModel, Weights
from unitmech.models.linkage import LinkageAware
from unitmech.rows import Array, Rows
from unitmech.training.inference import infer, stack_weights
from unitmech.training.member import Member, Trained
from unitmech.training.stack import train

if TYPE_CHECKING:
    from unitmech.learners.network import NetworkLearner


@dataclass(frozen=True)
class Standardiser:
    """Takes rows to a network's units. Only training rows set it."""

    query_of: Callable[[Array, Array], Array]
    evidence: Scaling
    query: Scaling
    outcome: Scaling

    @classmethod
    def fit(cls, task: Task, query_of: Callable[[Array, Array], Array]) -> "Standardiser":
        rows, anchor = task.train, task.disclosed
        if "scale" in anchor:
            outcome = Scaling(np.asarray(anchor["centre"]), np.asarray(anchor["scale"]))
        else:
            outcome = Scaling.by_quartiles(rows.y)
        query = Scaling.by_moments(query_of(rows.evidence, rows.query))
        return cls(query_of, Scaling.by_moments(rows.evidence), query, outcome)

    def inputs(self, evidence: Array, query: Array) -> dict[str, Array]:
        query = self.query_of(evidence, query)
        return {"evidence": self.evidence(evidence), "query": self.query(query)}

    def columns(self, rows: Rows) -> dict[str, Array]:
        columns = self.inputs(rows.evidence, rows.query) | {"outcome": self.outcome(rows.y)}
        return {name: values.astype(np.float32) for name, values in columns.items()}


@dataclass(frozen=True)
class Network:
    """One trained network, with the way to and from its units."""

    model: LawModel
    standardiser: Standardiser
    trained: Trained

    @cached_property
    def weights(self) -> Weights:
        return stack_weights([self.trained.weights])

    def law(self, outputs: Sequence[Array], shape: tuple[int, ...]) -> Law:
        """The law of `infer`'s outputs, in the outcome's own units."""
        law = self.model.law(*(part.reshape(*shape, part.shape[-1]) for part in outputs))
        return law.affine(self.standardiser.outcome.centre, self.standardiser.outcome.spread)


class NetworkPredictor(Predictor):
    def __init__(self, network: Network) -> None:
        self.network = network

    @property
    def effort(self) -> Effort:
        trained = self.network.trained
        return Effort(trained.epochs, trained.best_epoch, self.network.model.size)

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        factual = self._respond(rows.evidence, rows.query, (len(rows),))
        if grid is None:
            return Prediction(factual)
        pairs = rows.evidence.repeat(len(grid), axis=0), np.tile(grid, (len(rows), 1))
        return Prediction(factual, self._respond(*pairs, (len(rows), len(grid))))

    def _respond(self, evidence: Array, query: Array, shape: tuple[int, ...]) -> Law:
        network = self.network
        columns = network.standardiser.inputs(evidence, query)
        return network.law(infer(network.model.outputs, network.weights, columns), shape)


def fit_networks(
    learner: "NetworkLearner", tasks: Sequence[Task], device: str
) -> list[Network | CellError]:
    models = [learner.model_for(task) for task in tasks]
    standardisers = [Standardiser.fit(task, learner.query_of) for task in tasks]
    members = [*map(_member, tasks, models, standardisers)]
    if learner.linkage_aware:
        members = [*map(aware, members, map(LinkageAware, models))]
    results = zip(models, standardisers, train(members, learner.budget, device), strict=True)
    return [
        trained if isinstance(trained, CellError) else Network(model, standardiser, trained)
        for model, standardiser, trained in results
    ]


def _member(task: Task, model: LawModel, standardiser: Standardiser) -> Member:
    rows = task.train.join(task.validation)
    train_rows, validation_rows = np.split(np.arange(len(rows)), [len(task.train)])
    return Member(model, standardiser.columns(rows), train_rows, validation_rows, task.seed)
