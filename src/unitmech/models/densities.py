"""The training side of the stable laws, in the same convention as `unitmech.laws.Stable`."""

import math

from torch import Tensor
from torch.distributions import Cauchy, Normal

ALPHA = {"cauchy": 1, "gaussian": 2}


def stable_log_density(value: Tensor, location: Tensor, scale: Tensor, alpha: int) -> Tensor:
    if alpha == 1:
        return Cauchy(location, scale, validate_args=False).log_prob(value)
    return Normal(location, math.sqrt(2) * scale, validate_args=False).log_prob(value)


def student_log_density(value: Tensor, location: Tensor, scale: Tensor, freedom: float) -> Tensor:
    # torch's StudentT evaluates the gamma functions anew for every row.
    constant = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)
    constant -= math.log(math.pi * freedom) / 2
    squared = ((value - location) / scale).square()
    return constant - scale.log() - (freedom + 1) / 2 * (squared / freedom).log1p()
