"""Trains one network a task, all as one stack, and predicts from the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter1d

from unitmech.errors import CellError
from unitmech.laws import Categorical, Law
from unitmech.methods.base import Effort, Prediction, Predictor, Task
from unitmech.methods.scaling import Scaling
from unitmech.models.base import LawModel, Weights
from unitmech.models.linkage import LinkageAware, log_shares
from unitmech.rows import Array, Rows
from unitmech.training.budget import Budget
from unitmech.training.inference import infer, stack_weights
from unitmech.training.member import Member, Trained
from unitmech.training.stack import train

BINS = 512


@dataclass(frozen=True)
class NetworkScaling:
    """Takes rows to a network's units. Only training rows set it."""

    query_of: Callable[[Array, Array], Array]
    evidence: Scaling
    query: Scaling
    outcome: Scaling

    @classmethod
    def fit(cls, task: Task, query_of: Callable[[Array, Array], Array]) -> "NetworkScaling":
        rows, anchor = task.train, task.disclosed
        if rows.classes:
            outcome = Scaling(np.asarray(0.0), np.asarray(1.0))
        elif "scale" in anchor:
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
    scaling: NetworkScaling
    trained: Trained

    @cached_property
    def weights(self) -> Weights:
        return stack_weights([self.trained.weights])

    def law(self, outputs: Sequence[Array], shape: tuple[int, ...]) -> Law:
        """The law of `infer`'s outputs, in the outcome's own units."""
        law = self.model.law(*(part.reshape(*shape, part.shape[-1]) for part in outputs))
        if isinstance(law, Categorical):
            return law
        return law.affine(self.scaling.outcome.centre, self.scaling.outcome.spread)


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
        columns = network.scaling.inputs(evidence, query)
        return network.law(infer(network.model.outputs, network.weights, columns), shape)


def fit_networks(
    tasks: Sequence[Task],
    models: Sequence[LawModel],
    query_of: Callable[[Array, Array], Array],
    budget: Budget,
    linkage_aware: bool,
    device: str,
) -> list[Network | CellError]:
    scalings = [NetworkScaling.fit(task, query_of) for task in tasks]
    members = [*map(_member, tasks, models, scalings)]
    if linkage_aware:
        members = [*map(_with_linkage, members, map(LinkageAware, models))]
    results = zip(models, scalings, train(members, budget, device), strict=True)
    return [
        trained if isinstance(trained, CellError) else Network(model, scaling, trained)
        for model, scaling, trained in results
    ]


def _member(task: Task, model: LawModel, scaling: NetworkScaling) -> Member:
    rows = task.train.join(task.validation)
    train_rows, validation_rows = np.split(np.arange(len(rows)), [len(task.train)])
    return Member(model, scaling.columns(rows), train_rows, validation_rows, task.seed)


def marginal_log_density(seen: Array, outcome: Array) -> Array:
    """A kernel estimate from the standardised outcomes `seen`, at each of `outcome`.

    It is made on their arctangents. There even Cauchy tails are short, so a far outcome is not
    left alone under its own kernel.
    """
    angles = np.arctan(seen)
    counts, edges = np.histogram(angles, BINS, (-np.pi / 2, np.pi / 2))
    step = np.pi / BINS
    bandwidth = max(step, 0.9 * angles.std() * len(seen) ** -0.2)
    smooth = gaussian_filter1d(counts + 1 / BINS, bandwidth / step, mode="reflect")
    density = np.interp(np.arctan(outcome), edges[1:] - step / 2, smooth / smooth.sum() / step)
    return np.log(density) - 2 * np.log(np.hypot(1, outcome))


def _with_linkage(member: Member, model: LinkageAware) -> Member:
    """`member` under `model`. Only its training rows shape the marginal law."""
    outcome = member.columns["outcome"]
    background = marginal_log_density(outcome[member.train], outcome)
    return replace(member, model=model, columns=member.columns | {"background": background})


class ReportsShare(Predictor):
    """Adds the learned share of mislinked outcomes to a predictor's facts."""

    def __init__(self, predictor: Predictor, trained: Trained) -> None:
        self.predictor = predictor
        self.share = float(log_shares(stack_weights([trained.weights]))[0, 1, 0].exp())

    @property
    def effort(self) -> Effort:
        effort = self.predictor.effort
        return replace(effort, parameters=(effort.parameters or 0) + 1)

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        prediction = self.predictor.predict(rows, grid)
        return replace(prediction, facts=prediction.facts | {"mislinked_share": self.share})
