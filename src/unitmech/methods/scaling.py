"""Standardisation from the rows that a learner can see."""

from dataclasses import dataclass, replace

import numpy as np

from unitmech.rows import Array

SAFE_SIZE = 1e60
_NORMAL_IQR = 1.349


def magnitude(values: Array, axis: int | None = None) -> Array:
    """A power of two near the largest size. Dividing by it is exact, and makes squares safe."""
    return np.ldexp(1.0, np.frexp(abs(values).max(axis))[1] - 1)


def safe_unit(values: Array) -> float:
    """1, or the values' magnitude if their fourth powers would overflow or vanish."""
    size = float(magnitude(values))
    return 1.0 if 1 / SAFE_SIZE < size < SAFE_SIZE else size


@dataclass(frozen=True)
class Scaling:
    """If there are `limits`, standardised values are clipped to them: a low one and a high one."""

    centre: Array
    spread: Array
    limits: tuple[Array | float, Array | float] | None = None

    @classmethod
    def by_moments(cls, values: Array) -> "Scaling":
        """Mean and standard deviation of each column. A constant column keeps its units."""
        varies, size = values.max(0) > values.min(0), magnitude(values, axis=0)
        scaled = values / size
        return cls(size * scaled.mean(0), np.where(varies, size * scaled.std(0), 1.0))

    @classmethod
    def by_quartiles(cls, values: Array) -> "Scaling":
        """For outcomes, which may have no moments. Where over half tie, the mean gap serves."""
        low, centre, high = np.quantile(values, [0.25, 0.5, 0.75])
        spread = (high - low) / _NORMAL_IQR or np.abs(values - centre).mean() or 1.0
        return cls(np.asarray(centre), np.asarray(spread))

    @classmethod
    def for_distances(cls, values: Array) -> "Scaling":
        """For a kernel's inputs. New values are held within half a range of those seen."""
        low, high, moments = values.min(0), values.max(0), cls.by_moments(values)
        # Divided by its deviation, a rare flag would put its rows far from all others.
        flag = ((values == low) | (values == high)).all(0) & (high > low)
        plain = cls(moments.centre, np.where(flag, high - low, moments.spread))
        margin = (high - low) / 2
        return replace(plain, limits=(plain(low - margin), plain(high + margin)))

    def clipped(self, reach: float) -> "Scaling":
        """Within `reach` spreads of the centre, so that one wild value cannot swamp a model."""
        return replace(self, limits=(-reach, reach))

    def __call__(self, values: Array) -> Array:
        standard = (values - self.centre) / self.spread
        return standard if self.limits is None else standard.clip(*self.limits)

    def restore(self, standard: Array) -> Array:
        return self.centre + self.spread * standard

    def within_limits(self, values: Array) -> Array:
        """Whether each row is left unclipped."""
        return np.all(self(values) == replace(self, limits=None)(values), axis=1)
