"""The intervals and tests that gates share. Arrays hold their samples along the last axis."""

import numpy as np
from scipy.special import bdtrc, stdtrit

from unitmech.rows import Array

_RESAMPLES = 10_000


def sign_test(wins: Array | int, trials: Array | int) -> Array:
    """The exact chance of at least `wins` heads in `trials` fair tosses."""
    return np.where(np.asarray(wins) > 0, bdtrc(np.asarray(wins) - 1, trials, 0.5), 1.0)


def t_interval(sample: Array, alpha: float) -> tuple[Array, Array]:
    """The two-sided interval for the mean. One observation bounds nothing, and gives NaN."""
    n = sample.shape[-1]
    mean = sample.mean(-1)
    if n < 2:
        return mean * np.nan, mean * np.nan
    half = stdtrit(n - 1, 1 - alpha / 2) * sample.std(-1, ddof=1) / np.sqrt(n)
    return mean - half, mean + half


def median_interval(sample: Array, alpha: float) -> tuple[float, float]:
    """The percentile bootstrap interval of a vector's median, whatever the vector's order."""
    # NumPy promises never to change RandomState's stream, so an old gate recomputes exactly.
    stream, ordered = np.random.RandomState(0), np.sort(sample)
    blocks = (stream.choice(ordered, (1000, len(ordered))) for _ in range(_RESAMPLES // 1000))
    medians = np.concatenate([np.median(block, axis=1) for block in blocks])
    low, high = np.quantile(medians, [alpha / 2, 1 - alpha / 2])
    return float(low), float(high)
