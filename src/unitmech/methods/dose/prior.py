"""A Gaussian prior over units' dose curves, whose settings are learned from the evidence.

A unit's coordinates are the coefficients of its curve in a spline basis. Their prior covariance
between two units is a sum of terms, each a similarity of the units' evidence times a covariance of
the coefficients. Training maximises the marginal likelihood of each batch.

Training magnifies rounding: reordering a sum here moves a fit's errors by a percent or so.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor, bmm

from unitmech.models.base import Batch, Model, Parameter, Weights

_HARMONICS = 32
_BENDS = 4
_TREND = 1.7
_NOISE_FLOOR = 1e-3
# A padding row gets so much noise that it says nothing.
_PADDING_NOISE = 1e12
# Adam moves every weight at one pace, and these weights act on a finer scale than the others.
_FINE = 0.3

# Added to the diagonal, as a share of it, so that single precision can factorise a batch.
_JITTER = 1e-4
_COLUMNS = 64


class KernelTerm(NamedTuple):
    """`scales` is (models, features, 1). A radial term has a `direction`, an additive one none.

    `covariance` is (models, splines, splines), or (models, 1, 1) where the dose plays no part.
    """

    scales: Tensor
    direction: Tensor | None
    covariance: Tensor

    @property
    def radial(self) -> bool:
        return self.direction is not None

    @property
    def flat(self) -> bool:
        return self.covariance.shape[1] == 1

    def embed(self, warped: Tensor) -> Tensor:
        if self.direction is None:
            kinked = 0.7 * (1 + 4 * warped * warped).sqrt() - 1.3
            return torch.cat([warped, kinked], 1) * self.scales
        return torch.cat([warped * self.scales, (warped * self.direction).sum(1, True)], 1)

    def similarity(self, left: Tensor, right: Tensor) -> Tensor:
        """Of embeddings: their product, or for a radial term 1 / (1 + squared distance)."""
        if not self.radial:
            return bmm(left.mT, right)
        near, far = (left * left).sum(1, True), (right * right).sum(1, True)
        left = torch.cat([-2 * left, near + 1, torch.ones_like(near)], 1)
        return bmm(left.mT, torch.cat([right, torch.ones_like(far), far], 1)).reciprocal_()


class Prior(NamedTuple):
    """`shared` is the covariance of the curve that all units have in common."""

    skew: Tensor
    shared: Tensor
    terms: list[KernelTerm]

    def embed(self, evidence: Tensor) -> list[Tensor]:
        """One embedding a term. The skew stretches one tail of a feature, and shrinks the other."""
        warped = evidence + self.skew * ((1 + evidence * evidence).sqrt() - 1)
        return [term.embed(warped) for term in self.terms]

    def gram(self, left: list[Tensor], basis: Tensor, right: list[Tensor], other: Tensor) -> Tensor:
        """The covariance of the mean outcomes of two sets of rows: embeddings, and dose bases."""
        total = bmm(basis.mT, bmm(self.shared, other))
        for term, ours, theirs in zip(self.terms, left, right, strict=True):
            doses = term.covariance if term.flat else bmm(basis.mT, bmm(term.covariance, other))
            total = torch.addcmul(total, term.similarity(ours, theirs), doses)
        return total


@dataclass(frozen=True)
class CurvePrior(Model):
    """One radial term sets a unit's level, and `shapes` more each scale a learned dose shape.

    Of the `additive` terms, the first varies with the dose and the second does not. `rows` is how
    many rows the batches are drawn from. A batch's `noise_ratio` scales each row's noise variance.
    If `clustered`, rows with the same `group` in a batch share a random intercept.
    With `trend`, the common curve has a slope that is hardly shrunk: a shrunken one would leave
    part of the dose's effect to be fitted by its confounders.
    """

    inputs: int
    splines: int
    rows: int
    shapes: int
    additive: int
    clustered: bool = False
    trend: bool = False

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
        } | ({"log_cluster": Parameter((1, 1))} if self.clustered else {})

    def prior(self, weights: Weights) -> Prior:
        smooth, shaped = self._waves(weights)
        size, offset = (2 * weights["log_size"]).exp().unbind(1)
        level, tied = (2 * weights["log_level"]).exp().unbind(1)
        free = size * _squared(smooth) + offset
        shape = (shaped * weights["shape"]).sum(3, True) * weights["shape_log_size"].exp()
        learned, share = shape * shape.mT, weights["shape_share"].square()

        relevance, direction, additive = (
            (_FINE * weights[name]).unbind(1) for name in ("relevance", "direction", "additive")
        )
        terms = [
            *map(KernelTerm, relevance, direction, [level, *(free[:, 2:] + learned).unbind(1)])
        ]
        doses = [free[:, 1] + tied * learned[:, -1], torch.ones_like(level)][: self.additive]
        terms += [KernelTerm(additive[k], None, covariance) for k, covariance in enumerate(doses)]
        common = free[:, 0] + (share * learned).sum(1)
        if self.trend:
            line = torch.linspace(-_TREND, _TREND, self.splines).to(common)
            common = common + torch.outer(line, line)
        return Prior(1.5 * _FINE * weights["skew"], common, terms)

    def unlearned(self, weights: Weights) -> Tensor:
        """What the common curve's covariance would gain if the shapes were not yet known."""
        size = weights["shape_share"] * weights["shape_log_size"].exp()
        return _squared(size * self._waves(weights)[1]).sum(1)

    def noise(self, weights: Weights) -> Tensor:
        """The event noise's variance."""
        return (2 * weights["log_noise"]).exp() + _NOISE_FLOOR

    def cluster_variance(self, weights: Weights) -> Tensor:
        return (2 * weights["log_cluster"]).exp()

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        """The rows are not independent, so each bears an equal part of the batch's loss."""
        prior, real = self.prior(weights), batch["share"] > 0
        embedded = prior.embed(batch["evidence"])
        covariance = prior.gram(embedded, batch["basis"], embedded, batch["basis"])
        if self.clustered:
            together = batch["group"] == batch["group"].mT
            covariance = covariance + self.cluster_variance(weights) * together
        noise = torch.where(real, self.noise(weights) * batch["noise_ratio"], _PADDING_NOISE)
        total = JointNormalLoss.apply(covariance, noise[:, 0], (batch["outcome"] * real).mT)
        return total.view(-1, 1, 1) / real.sum(2, True)

    def objective(self, weights: Weights, batch: Batch) -> Tensor:
        # A shape fitted as a point chases the noise, so it is drawn from a variational posterior.
        draw = batch["noise"][:, :, None, :_HARMONICS] * weights["shape_log_spread"].exp()
        fit = self.loss(weights | {"shape": weights["shape"] + draw}, batch)
        return fit.view(-1) + _penalty(weights) / self.rows

    def _waves(self, weights: Weights) -> tuple[Tensor, ...]:
        """Roots of Matern 5/2 covariances of the coefficients, (models, lengths, splines, waves).

        First come those of the smooth terms, then those of the shapes. The coefficients lie on a
        learned, bent axis, so a curve may be rough in just one region.
        """
        bend, length = weights["bend"], weights["log_length"].exp()
        ripples, frequency = _harmonics(self.splines, bend.dtype, bend.device)
        pace = (_FINE * bend * ripples).sum(2, True).exp().cumsum(1)
        axis = 1.1 * (pace - pace[:, :1]) / (pace[:, -1:] - pace[:, :1]) + 0.65
        spectrum = (-3 * (1 + (frequency * length).square() / 5).log()).exp()
        heights = (4 / 3 * spectrum / spectrum.sum(3, True)).sqrt()
        waves = torch.sin(frequency * axis)[:, None] * heights
        return waves.split_with_sizes([self.shapes + 2, self.shapes], 1)


@cache
@torch.inference_mode(False)
def _harmonics(splines: int, dtype: torch.dtype, device: torch.device) -> tuple[Tensor, Tensor]:
    """The ripples that bend the coefficients' axis, and the frequencies of the waves along it."""
    places = (torch.arange(splines, dtype=dtype, device=device)[:, None] + 0.5) / splines
    turns = torch.arange(1, _HARMONICS + 1, dtype=dtype, device=device) * math.pi
    # The waves vanish at the ends of an interval of 2.4, whose middle 1.1 holds the doses.
    return torch.cos(places * turns[:_BENDS]), turns / 2.4


def _squared(roots: Tensor) -> Tensor:
    flat = roots.flatten(0, 1)
    return bmm(flat, flat.mT).unflatten(0, roots.shape[:2])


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


class JointNormalLoss(torch.autograd.Function):
    """A centred normal's negative log density. Its gradient needs only the inverse covariance.

    `noise` holds variances, which are added to the diagonal of `covariance` in place.
    """

    @staticmethod
    def forward(ctx: Any, covariance: Tensor, noise: Tensor, values: Tensor) -> Tensor:
        diagonal = covariance.diagonal(0, 1, 2)
        diagonal += noise + _JITTER * diagonal
        root, _ = torch.linalg.cholesky_ex(covariance)
        inverse_root = _inverse(root)
        precision = bmm(inverse_root.mT, inverse_root)
        solved = (precision * values.mT).sum(2, True)
        ctx.save_for_backward(precision, solved)
        return (solved * values).sum((1, 2)) / 2 + root.diagonal(0, 1, 2).log().sum(1)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        precision, solved = ctx.saved_tensors
        slope = precision.addcmul_(solved, solved.mT, value=-1)
        slope *= gradient[:, None, None] / 2
        return slope, slope.diagonal(0, 1, 2), None


def _inverse(lower: Tensor) -> Tensor:
    """Of triangular matrices, by blocks of columns, so that the zeros above each cost nothing."""
    inverse = torch.diag_embed(torch.ones_like(lower[:, 0])).mT
    for start in range(0, lower.shape[1], _COLUMNS):
        block = inverse[:, start:, start : start + _COLUMNS]
        block.copy_(torch.linalg.solve_triangular(lower[:, start:, start:], block, upper=False))
    return inverse
