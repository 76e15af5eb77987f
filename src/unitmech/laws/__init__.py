"""Predictive laws: arrays of distributions with a log density, a CDF, quantiles and samples."""

from unitmech.laws.base import Law, stack
from unitmech.laws.categorical import Categorical
from unitmech.laws.mixture import Mixture
from unitmech.laws.simple import Point, Stable, StudentT, cauchy, gaussian
from unitmech.laws.transformed import Transformed

__all__ = [
    "Categorical",
    "Law",
    "Mixture",
    "Point",
    "Stable",
    "StudentT",
    "Transformed",
    "cauchy",
    "gaussian",
    "stack",
]
