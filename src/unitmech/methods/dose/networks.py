"""VCNet and DRNet, two published networks for a dose in [0, 1], written from their papers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from unitmech.errors import CellError
from unitmech.laws import Point
from unitmech.methods.base import Effort, Fit, Prediction, Predictor
from unitmech.methods.scaling import Scaling
from unitmech.models.base import Batch, Model, Parameter, Weights, batch_mean
from unitmech.models.layers import MLP, linear
from unitmech.rows import Array, Rows
from unitmech.training.budget import Budget
from unitmech.training.inference import infer, stack_weights
from unitmech.training.member import Member, Trained
from unitmech.training.stack import train

_DENSITY_CELLS = 10
_DENSITY_FLOOR = 1e-2
# The inner knots of the weights' splines, and of the targeted perturbation's.
_KNOTS, _PERTURBATION_KNOTS = 2, 9


@dataclass(frozen=True)
class DoseNetwork(Model, ABC):
    """Two layers of features, then two layers whose weights depend on the dose."""

    inputs: int
    width: int
    penalty: float

    @cached_property
    def trunk(self) -> MLP:
        return MLP("trunk", (self.inputs, self.width, self.width))

    def features(self, weights: Weights, batch: Batch) -> tuple[Tensor]:
        return (self.trunk(weights, batch["evidence"]).relu(),)

    @abstractmethod
    def respond(self, weights: Weights, batch: Batch) -> tuple[Tensor]:
        """The mean outcome at `batch["dose"]`, from `batch["features"]`."""

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        (mean,) = self.respond(weights, batch | {"features": self.features(weights, batch)[0]})
        return (mean - batch["outcome"]) ** 2

    def objective(self, weights: Weights, batch: Batch) -> Tensor:
        return super().objective(weights, batch) + self._ridge(weights)

    def _ridge(self, weights: Weights) -> Tensor:
        squares = [part.square().sum((1, 2)) for name, part in weights.items() if "weight" in name]
        return self.penalty * torch.stack(squares).sum(0)


@dataclass(frozen=True)
class VaryingNetwork(DoseNetwork):
    """VCNet (Nie, Ye, Liu and Nicolae, 2021): each weight is a quadratic spline of the dose.

    `density` weighs the dose's log likelihood, and `targeting` the targeted regularisation.
    """

    density: float
    targeting: float

    def parameters(self) -> dict[str, Parameter]:
        width, terms = self.width, _KNOTS + 3
        return (
            self.trunk.parameters()
            | _varying("hidden", width, width, terms)
            | _varying("output", width, 1, terms)
            | self._density_head.parameters()
            | {"perturbation": Parameter((_PERTURBATION_KNOTS + 3, 1))}
        )

    @cached_property
    def _density_head(self) -> MLP:
        return MLP("density", (self.width, _DENSITY_CELLS + 1))

    def respond(self, weights: Weights, batch: Batch) -> tuple[Tensor]:
        return (self._heads(weights, batch["features"], batch["dose"])[1],)

    def objective(self, weights: Weights, batch: Batch) -> Tensor:
        (features,) = self.features(weights, batch)
        plain, targeted, density = self._heads(weights, features, batch["dose"])
        losses = (plain - batch["outcome"]) ** 2 - self.density * density.log()
        losses = losses + self.targeting * (targeted - batch["outcome"]) ** 2
        return batch_mean(losses, batch) + self._ridge(weights)

    def _heads(
        self, weights: Weights, features: Tensor, dose: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The plain mean, the targeted mean and the dose's density."""
        basis = _splines(dose, _KNOTS)
        hidden = _vary(weights, "hidden", features, basis).relu()
        plain = _vary(weights, "output", hidden, basis)
        cells = torch.arange(_DENSITY_CELLS + 1, device=dose.device)[:, None]
        nearness = (1 - (dose.clamp(0, 1) * _DENSITY_CELLS - cells).abs()).relu()
        heights = self._density_head(weights, features).softmax(1) * _DENSITY_CELLS
        density = (heights * nearness).sum(1, keepdim=True) + _DENSITY_FLOOR
        if not self.targeting:
            return plain, plain, density
        shift = (weights["perturbation"] * _splines(dose, _PERTURBATION_KNOTS)).sum(1, keepdim=True)
        return plain, plain + shift / density, density


@dataclass(frozen=True)
class StratifiedNetwork(DoseNetwork):
    """DRNet (Schwab and others, 2020): a head a stratum of doses, given the dose at each layer."""

    strata: int

    def parameters(self) -> dict[str, Parameter]:
        return (
            self.trunk.parameters()
            | _varying("hidden", self.width + 1, self.width, self.strata)
            | _varying("output", self.width + 1, 1, self.strata)
        )

    def respond(self, weights: Weights, batch: Batch) -> tuple[Tensor]:
        dose = batch["dose"]
        stratum = (dose * self.strata).floor().clamp(0, self.strata - 1)
        basis = (stratum == torch.arange(self.strata, device=dose.device)[:, None]).float()
        # On the scale of the standardised evidence, so that a head learns its slope as quickly.
        offset = 4 * (dose * self.strata - stratum - 0.5)
        hidden = _vary(weights, "hidden", torch.cat([batch["features"], offset], 1), basis).relu()
        return (_vary(weights, "output", torch.cat([hidden, offset], 1), basis),)


def _splines(dose: Tensor, knots: int) -> Tensor:
    """Quadratic B-splines: the span of the paper's truncated powers, and better conditioned."""
    centres = torch.arange(knots + 3, device=dose.device)[:, None] - 0.5
    gap = (dose.clamp(0, 1) * (knots + 1) - centres).abs()
    return 0.5 * (1.5 - gap).relu() ** 2 - 1.5 * (0.5 - gap).relu() ** 2


def _varying(name: str, inputs: int, outputs: int, terms: int) -> dict[str, Parameter]:
    return {
        f"{name}.weight": Parameter((terms * outputs, inputs), inputs**-0.5),
        f"{name}.bias": Parameter((terms * outputs, 1), inputs**-0.5),
    }


def _vary(weights: Weights, name: str, values: Tensor, basis: Tensor) -> Tensor:
    """A linear layer whose weights are a sum of one matrix a term of `basis`."""
    terms = linear(weights[f"{name}.weight"], weights[f"{name}.bias"], values)
    return (terms.unflatten(1, (basis.shape[1], -1)) * basis[:, :, None]).sum(1)


@dataclass(frozen=True)
class _Setup:
    """A network and its units. The training doses span [0, 1]."""

    model: DoseNetwork
    evidence: Scaling
    dose: Scaling
    outcome: Scaling

    @classmethod
    def fit(cls, model: DoseNetwork, rows: Rows) -> "_Setup":
        dose = Scaling(rows.query.min(), np.ptp(rows.query))
        return cls(model, Scaling.by_moments(rows.evidence), dose, Scaling.by_moments(rows.y))

    def member(self, rows: Rows, seed: int) -> Member:
        columns = {
            "evidence": self.evidence(rows.evidence),
            "dose": self.dose(rows.query),
            "outcome": self.outcome(rows.y),
        }
        return Member(self.model, columns, np.arange(len(rows)), np.arange(0), seed)


@dataclass(frozen=True)
class _Fitted(Predictor):
    setup: _Setup
    trained: Trained

    @property
    def effort(self) -> Effort:
        return Effort(self.trained.epochs, self.trained.best_epoch, self.setup.model.size)

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        setup, weights = self.setup, stack_weights([self.trained.weights])
        asked = np.empty(0) if grid is None else grid[:, 0]
        doses = np.column_stack([rows.query, np.tile(asked, (len(rows), 1))])
        evidence = {"evidence": setup.evidence(rows.evidence)}
        (features,) = infer(setup.model.features, weights, evidence)
        pairs = {"features": features.repeat(doses.shape[1], 0), "dose": setup.dose(doses.ravel())}
        (means,) = infer(setup.model.respond, weights, pairs)
        law = Point(means.reshape(doses.shape)).affine(setup.outcome.centre, setup.outcome.spread)
        return Prediction(law[:, 0], None if grid is None else law[:, 1:])


def fit_dose_networks(
    fits: Sequence[Fit], network: Callable[[int], DoseNetwork], budget: Budget, device: str
) -> Iterator[Predictor | CellError]:
    """`network` gives the network for a number of evidence columns."""
    setups = [_Setup.fit(network(rows.evidence.shape[1]), rows) for rows, _ in fits]
    members = [setup.member(*fit) for setup, fit in zip(setups, fits, strict=True)]
    for setup, trained in zip(setups, train(members, budget, device), strict=True):
        yield trained if isinstance(trained, CellError) else _Fitted(setup, trained)
