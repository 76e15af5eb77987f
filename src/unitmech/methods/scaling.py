"""Standardisation from the rows that a learner can see."""

from dataclasses import dataclass

import numpy as np

from unitmech.rows import Array

_NORMAL_IQR = 1.349


@dataclass(frozen=True)
class Scaling:
    centre: Array
    spread: Array

    @classmethod
    def by_moments(cls, values: Array) -> "Scaling":
        """Mean and standard deviation of each column. A constant column keeps its units."""
        varies = np.ptp(values, axis=0) > 0
        return cls(values.mean(0), np.where(varies, values.std(0), 1.0))

    @classmethod
    def by_quartiles(cls, values: Array) -> "Scaling":
        """For outcomes, which may have no moments. Where over half tie, the mean gap serves."""
        low, centre, high = np.quantile(values, [0.25, 0.5, 0.75])
        spread = (high - low) / _NORMAL_IQR or np.abs(values - centre).mean() or 1.0
        return cls(np.asarray(centre), np.asarray(spread))

    def __call__(self, values: Array) -> Array:
        return (values - self.centre) / self.spread
