"""The intervals and tests that gates share. Arrays hold their samples along the last axis.

`overlap` is a resplit table's test rows over its other rows, and 0 for independent replicates.
A pair of bounds is one-sided: each end alone errs with probability `alpha`. An end that the sample
cannot give is NaN, which fails every comparison.
"""

import numpy as np
from scipy.special import bdtr, bdtrc, betaincinv, stdtrit

from unitmech.rows import Array

Ends = tuple[Array, Array]

# Times the root of the sample's size: the skewness that a law may have unseen. They are set so that
# `benchmarks/gates.py` keeps the level for a lognormal law, and for a ratio of two.
UNSEEN_SKEW, UNSEEN_SKEW_OF_RATIO = 13, 24
_UNSEEN_SKEW_OF_TABLE = 4
_RESAMPLES = 10_000


def sign_test(wins: Array | int, trials: Array | int) -> Array:
    """The exact chance of at least `wins` heads in `trials` fair tosses."""
    return np.where(np.asarray(wins) > 0, bdtrc(np.asarray(wins) - 1, trials, 0.5), 1.0)


def t_interval(sample: Array, alpha: float, overlap: float = 0.0) -> Ends:
    """The two-sided interval for the mean, with Nadeau and Bengio's correction for resplits."""
    n, mean = sample.shape[-1], sample.mean(-1)
    half = stdtrit(n - 1, 1 - alpha / 2) * _deviation(sample) * np.sqrt(1 / n + overlap)
    return mean - half, mean + half


def mean_bounds(
    sample: Array,
    alpha: float,
    overlap: float = 0.0,
    unseen: float = UNSEEN_SKEW,
    log_ratios: bool = False,
) -> Ends:
    """Student's bounds for the mean, with the Cornish-Fisher term for skewness.

    A sample that misses a long tail looks both tighter and more symmetric than its law. So each
    end allows for three times the sample's skewness toward it, and for `unseen` / sqrt(n) more.
    """
    n, mean, deviation = sample.shape[-1], sample.mean(-1), _deviation(sample)
    t = stdtrit(n - 1, 1 - alpha)
    standard = (sample - mean[..., None]) / np.where(deviation > 0, deviation, 1)[..., None]
    skewness = (standard * standard * standard).sum(-1) * n / max(1, (n - 1) * (n - 2))

    def critical(skew: Array, size: float) -> Array:
        return np.asarray(t + np.maximum(0, skew) * (2 * t**2 + 1) / (6 * np.sqrt(size)))

    def reach(toward: Array) -> Array:
        of_seeds = critical(3 * toward + unseen / np.sqrt(n), n) / np.sqrt(n)
        # Resplits cannot average away the table's own error, and Nadeau and Bengio's variance for
        # it is too small where losses are skewed. A table is worth about four of its test sets.
        # The log of two learners' ratio cancels most of the skewness, and twice the variance does.
        of_table = np.sqrt(2) * t if log_ratios else critical(3 * toward + _UNSEEN_SKEW_OF_TABLE, 4)
        return np.asarray(deviation * np.hypot(of_seeds, of_table * np.sqrt(overlap)))

    return mean - reach(-skewness), mean + reach(skewness)


def is_rate(sample: Array) -> Array:
    """Whether values lie in [0, 1], at least half of them at its ends, as coverages of one do."""
    inside = ((sample >= 0) & (sample <= 1)).all(-1)
    return np.asarray(inside & (((sample == 0) | (sample == 1)).mean(-1) >= 0.5))


def rate_bounds(sample: Array, alpha: float, overlap: float = 0.0) -> Ends:
    """Clopper and Pearson's bounds, which keep their width when every replicate agrees."""
    trials = 1 / (1 / sample.shape[-1] + 2 * overlap)
    hits = trials * sample.mean(-1).clip(0, 1)
    low = np.where(hits > 0, betaincinv(hits, trials - hits + 1, alpha), 0)
    return low, np.where(hits < trials, betaincinv(hits + 1, trials - hits, 1 - alpha), 1)


def median_bounds(sample: Array, alpha: float, overlap: float = 0.0) -> Ends:
    """The order statistics at which the sign test rejects, moved out by a table's own error."""
    n, ordered = sample.shape[-1], np.sort(sample)
    rank = int((bdtr(np.arange(n), n, 0.5) <= alpha).sum())
    t = stdtrit(n - 1, 1 - alpha) if rank else np.nan
    error = t * _deviation(sample) * np.sqrt(2 * overlap)
    return ordered[..., rank - 1] - error, ordered[..., -rank] + error


def median_interval(sample: Array, alpha: float) -> Ends:
    """The median's percentile bootstrap interval, in the limit of many resamples.

    The resampled median is at most the j-th value when half of the draws are. Of an even
    sample's two middle values, each end takes the outer one.
    """
    n, ordered = sample.shape[-1], np.sort(sample)
    chances = bdtrc((n - 1) // 2, n, np.arange(1, n + 1) / n)
    rank = int((chances < alpha / 2).sum())
    return ordered[..., rank], ordered[..., n - 1 - rank]


def resampled_median_interval(sample: Array, alpha: float) -> Ends:
    """The same for one vector, as gate version 1 has it: from seeded resamples."""
    # NumPy promises never to change RandomState's stream, so an old gate recomputes exactly.
    stream, ordered = np.random.RandomState(0), np.sort(sample)
    blocks = (stream.choice(ordered, (1000, len(ordered))) for _ in range(_RESAMPLES // 1000))
    medians = np.concatenate([np.median(block, axis=1) for block in blocks])
    low, high = np.quantile(medians, [alpha / 2, 1 - alpha / 2])
    return low, high


def _deviation(sample: Array) -> Array:
    return np.asarray(sample.std(-1, ddof=1) if sample.shape[-1] > 1 else sample[..., 0] * np.nan)
