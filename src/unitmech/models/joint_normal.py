"""The likelihood of a batch whose rows are jointly normal."""

from typing import Any

import torch
from torch import Tensor, bmm

# Added to the diagonal, as a share of it, so that single precision can factorise a batch.
_JITTER = 1e-4
_COLUMNS = 64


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
