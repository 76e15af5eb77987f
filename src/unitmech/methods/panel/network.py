"""The learned part of the model: networks that correct every term of the linear mixed model.

They start from it, and descend the same likelihood. A row of the trainer is one unit's series, or
a segment of a long one, padded to a common length.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from unitmech.errors import CellError
from unitmech.methods.folds import Ensemble, FoldPlan, train_folds
from unitmech.methods.panel.likelihood import Events, Posterior
from unitmech.methods.panel.linear_fit import Panel
from unitmech.methods.panel.settings import PanelSettings
from unitmech.models.base import Batch, Model, Parameter, Weights
from unitmech.models.layers import MLP
from unitmech.rows import Array
from unitmech.training.inference import infer

LONGEST_SEGMENT = 32
_LOG_LIMIT = 5


@dataclass(frozen=True)
class PanelNetwork(Model):
    """`abduct` gives a unit's prior, and `respond` the mechanism's terms at a query.

    `scale` is the linear model's scale of event noise, which is the unit of the corrections.
    """

    evidence: int
    query: int
    coordinates: int
    hidden: tuple[int, ...]
    scale: float
    freedom: float

    def _layers(self) -> tuple[MLP, MLP]:
        return (
            MLP("prior", (self.evidence, *self.hidden, 2 * self.coordinates + 1), "silu"),
            MLP("mechanism", (self.query, *self.hidden, self.coordinates + 3), "silu"),
        )

    def parameters(self) -> dict[str, Parameter]:
        prior, mechanism = self._layers()
        return prior.parameters() | mechanism.parameters()

    def start(self, lines: int, rng: np.random.Generator) -> dict[str, Array]:
        """No correction, but for small loadings on the coordinates beyond the linear model's.

        Members that share it find coordinates of the same meaning, so theirs can be averaged.
        """
        weights, last = self.initial(rng), len(self.hidden)
        for kind in ("weight", "bias"):
            weights[f"prior.{last}.{kind}"][:] = 0
            weights[f"mechanism.{last}.{kind}"][: 3 + lines] = 0
        return weights

    def abduct(self, weights: Weights, batch: Batch) -> tuple[Tensor]:
        """The coordinates' means, their log scales, and the log of a factor on event noise."""
        return (self._layers()[0](weights, batch["evidence"]),)

    def respond(self, weights: Weights, batch: Batch) -> tuple[Tensor]:
        """Changes to the mean, to the logs of the two scales of noise, and to the loadings."""
        return (self._layers()[1](weights, batch["query"]),)

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        query = batch["query"].reshape(len(batch["query"]), self.query, batch["known"][0].numel())
        prior, terms = *self.abduct(weights, batch), *self.respond(weights, {"query": query})
        return _Likelihood.apply(prior, terms, self, batch)

    def correct(self, series: Events, prior: Array, terms: Array) -> Events:
        """`prior` and `terms` are the networks' outputs, as (outputs, events)."""
        loadings, factors = self._loadings(series, terms), _factors(prior[self.coordinates :])
        serial, noise = _factors(terms[1:3]) * factors[-1]
        shift = self.scale * terms[0] + (loadings * prior[: self.coordinates]).sum(0)
        return replace(
            series,
            mean=series.mean + shift,
            loadings=loadings * factors[:-1],
            serial=series.serial * serial,
            noise=series.noise * noise,
        )

    def slopes(self, posterior: Posterior, prior: Array) -> tuple[Array, Array]:
        """The chain rule through `correct`: the loss's gradient by `prior` and by `terms`."""
        by, loadings = posterior.gradient(), posterior.series.loadings
        factors = _factors(prior[self.coordinates : -1])
        by_prior = by.mean * loadings / factors, by.loadings * loadings, by.serial + by.noise
        by_loadings = by.loadings * factors + by.mean * prior[: self.coordinates]
        by_terms = self.scale * by.mean, by.serial, by.noise, self.scale * by_loadings
        return np.vstack(by_prior), np.vstack(by_terms)

    def _loadings(self, series: Events, terms: Array) -> Array:
        loadings = self.scale * terms[3:].astype(float)
        loadings[: len(series.loadings)] += series.loadings
        return loadings


def _factors(logs: Array) -> Array:
    return np.exp(logs.clip(-_LOG_LIMIT, _LOG_LIMIT), dtype=float)


class _Likelihood(torch.autograd.Function):
    """Each segment's loss, (models, 1, rows). Padding is left out of the computation."""

    @staticmethod
    def forward(
        ctx: Any, prior: Tensor, terms: Tensor, model: PanelNetwork, batch: Batch
    ) -> Tensor:
        models, length, rows = batch["known"].shape
        member, row, step = np.nonzero((batch["known"] * batch["share"]).mT.numpy())

        def events(values: Tensor) -> Array:
            cells = values.detach().numpy().reshape(models, -1, length, rows)
            return np.ascontiguousarray(cells[member, :, step, row].T, float)

        losses = np.zeros((models, 1, rows), np.float32)
        time, residual, serial, noise, *loadings = events(batch["series"])
        zero = np.zeros(len(row))
        linear = Events(
            member * rows + row, time, residual, zero, np.array(loadings), serial, noise
        )
        own = np.ascontiguousarray(prior.detach().numpy()[member, :, row].T, float)
        posterior = Posterior(model.correct(linear, own, events(terms)), model.freedom)
        losses.flat[linear.unit[linear.starts]] = posterior.loss()
        ctx.kept = model, posterior, own, (member, step, row), (models, length, rows)
        return torch.from_numpy(losses)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        model, posterior, prior, (member, step, row), (models, length, rows) = ctx.kept
        found = []
        for slopes in model.slopes(posterior, prior):
            cells = np.zeros((models, len(slopes), length, rows), np.float32)
            cells[member, :, step, row] = slopes.T
            found.append(torch.from_numpy(cells) * gradient[:, None])
        return found[0].sum(2), found[1].flatten(2), None, None


@dataclass(frozen=True)
class Networks:
    """The members' outputs are averaged, and then shrunk by `weight` toward the linear model.

    Inputs are held within the range that training saw, so only the linear model extrapolates.
    """

    ensemble: Ensemble[PanelNetwork]
    evidence_range: Array
    query_range: Array
    weight: float = 1.0

    def priors(self, evidence: Array) -> Array:
        """(units, members, outputs)"""
        columns = {"evidence": evidence.clip(*self.evidence_range)}
        return infer(self.ensemble.model.abduct, self.ensemble.weights, columns)[0]

    def terms(self, query: Array) -> Array:
        """(events, members, outputs)"""
        columns = {"query": query.clip(*self.query_range)}
        return infer(self.ensemble.model.respond, self.ensemble.weights, columns)[0]

    def correct(self, series: Events, prior: Array, terms: Array) -> Events:
        """`prior` and `terms` are (events, outputs)."""
        return self.ensemble.model.correct(series, self.weight * prior.T, self.weight * terms.T)


def train_networks(
    panel: Panel, series: Events, freedom: float, fold: Array, settings: PanelSettings, seed: int
) -> Networks:
    """Member k holds out the units of fold k. `series` is the linear model's."""
    evidence, query = panel.evidence, panel.query
    size = float(np.hypot(series.serial[0], series.noise[0]))
    widths = evidence.shape[1], query.shape[1], settings.coordinates
    model = PanelNetwork(*widths, settings.hidden, size, freedom)
    kept = np.flatnonzero(series.known)
    series = series.take(kept)
    length = _segment_length(series.counts)
    step = series.position % length
    row, firsts = np.cumsum(step == 0) - 1, np.flatnonzero(step == 0)

    def segments(values: Array) -> Array:
        cells = np.zeros((len(firsts), len(values), length), np.float32)
        cells[row, :, step] = values.T
        return cells.reshape(len(firsts), len(values) * length)

    # Counted from its segment's start, a time keeps its gaps in single precision.
    time, residual = series.time - series.time[firsts][row], series.outcome - series.mean
    columns = {
        "evidence": evidence[series.unit[firsts]],
        "query": segments(query[kept].T),
        "known": segments(series.known[None]),
        "series": segments(
            np.vstack([time, residual, series.serial, series.noise, series.loadings])
        ),
    }
    start = model.start(len(series.loadings), np.random.default_rng([seed, 5]))
    budget = settings.budget_for(len(firsts), len(series))
    (ensemble,) = train_folds([FoldPlan(model, columns, fold[kept][firsts], seed, budget, start)])
    if isinstance(ensemble, CellError):
        raise ensemble
    ranges = [np.stack([part.min(0), part.max(0)]) for part in (evidence, query)]
    return Networks(ensemble, ranges[0], ranges[1])


def _segment_length(counts: Array) -> int:
    """The longest at which padding no more than triples the events."""
    lengths = range(min(counts.max(), LONGEST_SEGMENT), 0, -1)
    return next(n for n in lengths if n * np.sum(-(-counts // n)) <= 3 * counts.sum())
