"""A Gaussian prior over units' dose curves, whose settings are learned from the evidence.

A unit's coordinates are the coefficients of its curve in a spline basis. Their prior covariance
between two units is a sum of terms, each a similarity of the units' evidence times a covariance of
the coefficients. Training maximises the marginal likelihood of each batch.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor

from unitmech.models.base import Batch, Model, Parameter, Weights

_HARMONICS = 32
_BENDS = 4
_NOISE_FLOOR = 1e-3
# Adam moves every weight at one pace, and these weights act on a finer scale than the others.
_FINE = 0.3


class Term(NamedTuple):
    """`scales` is (models, features, 1). A radial term has a `direction`, an additive one none.

    `covariance` is (models, splines, splines), or (models, 1, 1) where the dose plays no part.
    """

    scales: Tensor
    direction: Tensor | None
    covariance: Tensor

    def embed(self, warped: Tensor) -> Tensor:
        if self.direction is None:
            kinked = 0.7 * (1 + 4 * warped * warped).sqrt() - 1.3
            return torch.cat([warped, kinked], 1) * self.scales
        return torch.cat([warped * self.scales, (warped * self.direction).sum(1, True)], 1)

    def similarity(self, left: Tensor, right: Tensor) -> Tensor:
        """Of embeddings: their product, or for a radial term 1 / (1 + squared distance)."""
        if self.direction is None:
            return left.mT @ right
        near, far = (left * left).sum(1, True), (right * right).sum(1, True)
        left = torch.cat([-2 * left, near + 1, torch.ones_like(near)], 1)
        return (left.mT @ torch.cat([right, torch.ones_like(far), far], 1)).reciprocal_()


class Prior(NamedTuple):
    """`shared` is the covariance of the curve that all units have in common.

    `unlearned` is what the common curve would add to it if the learned shapes were not yet known.
    """

    skew: Tensor
    shared: Tensor
    unlearned: Tensor
    terms: list[Term]

    def warp(self, evidence: Tensor) -> Tensor:
        """Stretches one tail of each feature, and shrinks the other."""
        return evidence + self.skew * ((1 + evidence * evidence).sqrt() - 1)

    def embed(self, evidence: Tensor) -> list[Tensor]:
        warped = self.warp(evidence)
        return [term.embed(warped) for term in self.terms]

    def gram(self, left: list[Tensor], basis: Tensor, right: list[Tensor], other: Tensor) -> Tensor:
        """The covariance of the mean outcomes of two sets of rows: embeddings, and dose bases."""
        total = basis.mT @ (self.shared @ other)
        for term, ours, theirs in zip(self.terms, left, right, strict=True):
            level = term.covariance.shape[1] == 1
            doses = term.covariance if level else basis.mT @ (term.covariance @ other)
            total = torch.addcmul(total, term.similarity(ours, theirs), doses)
        return total


@dataclass(frozen=True)
class CurvePrior(Model):
    """One radial term sets a unit's level, and `shapes` more each scale a learned dose shape.

    Of the `additive` terms, the first varies with the dose and the second does not. `rows` is how
    many rows the batches are drawn from. A batch's `noise_ratio` scales each row's noise variance.
    """

    inputs: int
    splines: int
    rows: int
    shapes: int
    additive: int

    @property
    def noise_width(self) -> int:
        return self.shapes

    def parameters(self) -> dict[str, Parameter]:
        radial, smooth = self.shapes + 1, self.shapes + 2
        return {
            "relevance": Parameter((radial, self.inputs, 1), centre=0.5 / _FINE / self.inputs**0.5),
            "direction": Parameter((radial, self.inputs, 1), min(0.2, self.inputs**-0.5)),
            "additive": Parameter((2, 2 * self.inputs, 1), centre=min(0.15, self.inputs**-0.5)),
            "skew": Parameter((self.inputs, 1)),
            "bend": Parameter((1, _BENDS)),
            "log_size": Parameter((2, smooth, 1, 1), centre=-1),
            "log_level": Parameter((2, 1, 1), centre=-1),
            "log_length": Parameter((smooth + self.shapes, 1, 1), centre=-1.2),
            "shape": Parameter((self.shapes, 1, _HARMONICS), 0.3),
            "shape_log_spread": Parameter((self.shapes, 1, _HARMONICS), centre=-1.5),
            "shape_log_size": Parameter((self.shapes, 1, 1)),
            "shape_share": Parameter((self.shapes, 1, 1), centre=1),
            "log_noise": Parameter((1, 1), centre=-1),
        }

    def prior(self, weights: Weights) -> Prior:
        smooth = self.shapes + 2
        waves = self._waves(weights["bend"], weights["log_length"])
        size, offset = (2 * weights["log_size"]).exp().unbind(1)
        level, tied = (2 * weights["log_level"]).exp().unbind(1)
        plain = waves @ waves.mT
        free = size * plain[:, :smooth] + offset
        shape_size = weights["shape_log_size"].exp()
        shape = (waves[:, smooth:] * weights["shape"]).sum(3, True) * shape_size
        learned, share = shape * shape.mT, weights["shape_share"].square()

        relevance, direction, additive = (
            (_FINE * weights[name]).unbind(1) for name in ("relevance", "direction", "additive")
        )
        terms = [*map(Term, relevance, direction, [level, *(free[:, 2:] + learned).unbind(1)])]
        doses = [free[:, 1] + tied * learned[:, -1], torch.ones_like(level)][: self.additive]
        terms += [Term(additive[k], None, covariance) for k, covariance in enumerate(doses)]
        return Prior(
            1.5 * _FINE * weights["skew"],
            free[:, 0] + (share * learned).sum(1),
            (share * shape_size.square() * plain[:, smooth:]).sum(1),
            terms,
        )

    def noise(self, weights: Weights) -> Tensor:
        """The event noise's variance."""
        return (2 * weights["log_noise"]).exp() + _NOISE_FLOOR

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        """Each row's negative log likelihood, given the batch's earlier rows."""
        root = torch.linalg.cholesky(self._covariance(weights, batch))
        white = torch.linalg.solve_triangular(root, batch["outcome"].mT, upper=False).mT
        return white * white / 2 + root.diagonal(0, 1, 2).log()[:, None]

    def objective(self, weights: Weights, batch: Batch) -> Tensor:
        # A shape fitted as a point chases the noise, so it is drawn from a variational posterior.
        draw = batch["noise"][:, :, None, :_HARMONICS] * weights["shape_log_spread"].exp()
        covariance = self._covariance(weights | {"shape": weights["shape"] + draw}, batch)
        real = batch["share"] > 0
        fit = _GaussianLoss.apply(covariance, (batch["outcome"] * real).mT)
        return fit / real.sum((1, 2)) + _penalty(weights) / self.rows

    def _covariance(self, weights: Weights, batch: Batch) -> Tensor:
        prior, real = self.prior(weights), batch["share"] > 0
        embedded = prior.embed(batch["evidence"])
        signal = prior.gram(embedded, batch["basis"], embedded, batch["basis"])
        # A padding row gets so much noise that it says nothing.
        noise = torch.where(real, self.noise(weights) * batch["noise_ratio"], 1e12)
        diagonal = signal.diagonal(0, 1, 2)
        diagonal += noise[:, 0] + 1e-4 * diagonal.detach()
        return signal

    def _waves(self, bend: Tensor, log_length: Tensor) -> Tensor:
        """Roots of Matern 5/2 covariances of the coefficients, (models, lengths, splines, waves).

        The coefficients lie on a learned, bent axis, so a curve may be rough in just one region.
        """
        places = (torch.arange(self.splines).to(bend)[:, None] + 0.5) / self.splines
        turns = torch.arange(1, _HARMONICS + 1).to(bend) * math.pi
        pace = (_FINE * bend * torch.cos(places * turns[:_BENDS])).sum(2, True).exp().cumsum(1)
        axis = 1.1 * (pace - pace[:, :1]) / (pace[:, -1:] - pace[:, :1]) + 0.65
        # The waves vanish at the ends of their interval, which lie well beyond the doses.
        frequency = turns / 2.4
        spectrum = (-3 * (1 + (frequency * log_length.exp()).square() / 5).log()).exp()
        heights = (4 / 3 * spectrum / spectrum.sum(3, True)).sqrt()
        return torch.sin(frequency * axis)[:, None] * heights


def _penalty(weights: Weights) -> Tensor:
    """Minus the log prior of the settings, and the shapes' divergence from theirs."""
    spread = weights["shape_log_spread"]
    centred = [weights[name] for name in ("shape", "shape_log_size", "skew", "bend")]
    centred += [weights[name] + 1 for name in ("log_size", "log_level", "log_length")]
    normal = _joined([*centred, spread.exp()]).square().sum(1) / 2 - _joined([spread]).sum(1)
    # Logarithmic, so that it closes weak inputs and hardly shrinks strong ones.
    gates = [weights[name] for name in ("relevance", "additive", "direction", "direction")]
    return normal + (1 + 3 * _joined(gates).abs()).log().sum(1)


def _joined(parts: list[Tensor]) -> Tensor:
    return torch.cat([part.flatten(1) for part in parts], 1)


class _GaussianLoss(torch.autograd.Function):
    """A centred normal's negative log density. Its gradient needs only the inverse covariance."""

    @staticmethod
    def forward(ctx: Any, covariance: Tensor, values: Tensor) -> Tensor:
        root, _ = torch.linalg.cholesky_ex(covariance)
        identity = torch.eye(root.shape[1], device=root.device).expand_as(root)
        inverse_root = torch.linalg.solve_triangular(root, identity, upper=False)
        precision = inverse_root.mT @ inverse_root
        solved = (precision * values.mT).sum(2, True)
        ctx.save_for_backward(precision, solved)
        return (solved * values).sum((1, 2)) / 2 + root.diagonal(0, 1, 2).log().sum(1)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        precision, solved = ctx.saved_tensors
        slope = torch.addcmul(precision, solved, solved.mT, value=-1)
        return slope.mul_(gradient[:, None, None] / 2), None
