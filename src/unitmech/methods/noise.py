"""Student's t as the law of residuals about zero."""

import numpy as np
from scipy import optimize, special

from unitmech.rows import Array

NORMAL_MAD = 0.6745
"""A normal law's median absolute value, in standard deviations."""

_FINITE_VARIANCE = (2.1, 100.0)
_HEAVY_TAILS = np.geomspace(0.7, 30, 40)


def student_by_likelihood(residual: Array, design: Array) -> tuple[Array, float]:
    """The coefficients of a log scale that is linear in `design`, and the degrees of freedom.

    The first column of `design` is ones, and the others are standardised. The law has a variance.
    """
    squares = residual**2 + 1e-12

    def loss(point: Array) -> tuple[float, Array]:
        freedom, log_scale = np.exp(point[0]), design @ point[1:]
        ratio = squares * np.exp(-2 * log_scale) / freedom
        tail, pull = np.log1p(ratio).mean(), (freedom + 1) * ratio / (1 + ratio)
        constant = special.betaln(0.5, freedom / 2) + np.log(freedom) / 2
        turn = special.digamma(freedom / 2) - special.digamma((freedom + 1) / 2)
        by_freedom = (freedom * (turn + tail) + 1 - pull.mean()) / 2
        value = constant + log_scale.mean() + (freedom + 1) / 2 * tail
        return float(value), np.r_[by_freedom, (1 - pull) @ design / len(squares)]

    start = np.r_[np.log(10), np.log(np.median(squares)) / 2, np.zeros(design.shape[1] - 1)]
    bounds = [tuple(np.log(_FINITE_VARIANCE)), (-20, 20), *[(-2, 2)] * (design.shape[1] - 1)]
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return best[1:], float(np.exp(best[0]))


def student_by_quantiles(residual: Array) -> tuple[float, float]:
    """The scale and degrees of freedom that match the quartiles and the 5% tails.

    It is for noise that may have no moments, and no single row can move it far.
    """
    inner, outer = np.quantile(abs(residual), [0.5, 0.9])
    ratios = special.stdtrit(_HEAVY_TAILS, 0.95) / special.stdtrit(_HEAVY_TAILS, 0.75)
    freedom = _HEAVY_TAILS[abs(ratios * inner - outer).argmin()]
    return float(inner / special.stdtrit(freedom, 0.75)), float(freedom)


def lacks_variance(residual: Array) -> bool:
    """Whether one row holds most of it, or Hill's tail index lies clearly below 2.

    `residual` is in standard deviations of the outcome. A nearly exact fit has no noise to judge.
    """
    squares = residual**2
    if squares.mean() < 0.01:
        return False
    if len(squares) >= 100 and squares.max() > squares.sum() / 2:
        return True
    count = max(10, int(np.sqrt(len(residual))))
    top = np.log(np.sort(abs(residual))[-count - 1 :] + 1e-9)
    return bool(2 * np.mean(top[1:] - top[0]) > 1 + count**-0.5)
