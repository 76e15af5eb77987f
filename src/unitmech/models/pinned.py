"""The unit model with a penalty that fixes the source density's median and MAD."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from unitmech.models.base import Batch, Weights, batch_mean
from unitmech.models.densities import stable_log_density
from unitmech.models.unit import UnitModel


@dataclass(frozen=True)
class PinnedUnitModel(UnitModel):
    """The source density is the mixture of the rows' latent laws.

    The likelihood leaves each coordinate's shift and scale free. The penalty spends that freedom
    on a median of 0 and a MAD of 1, and says nothing else of the mixture's shape.
    """

    penalty: float

    def objective(self, weights: Weights, batch: Batch) -> Tensor:
        belief, alpha = self.abduction(weights, batch["evidence"]), self.mechanism.alpha
        assert belief.scale is not None
        location, scale = self.mechanism(weights, belief, batch["query"])
        fit = batch_mean(-stable_log_density(batch["outcome"], location, scale, alpha), batch)
        gaps = source_gaps(belief.location, belief.scale, alpha) * batch["share"]
        # Less its diagonal, the square of a batch's mean gap is unbiased. With it, the penalty
        # would also reward making all rows' laws alike.
        squares = gaps.sum(2).square() - gaps.square().sum(2)
        return fit + self.penalty * squares.sum(1)


def source_gaps(location: Tensor, scale: Tensor, alpha: int) -> Tensor:
    """Each row's mass below 0, and within 1 of 0, less a half: (models, 2 coordinates, rows)."""

    def centred_cdf(value: float) -> Tensor:
        standard = (value - location) / scale
        return standard.atan() / math.pi if alpha == 1 else (standard / 2).erf() / 2

    return torch.cat([centred_cdf(0), centred_cdf(1) - centred_cdf(-1) - 0.5], dim=1)
