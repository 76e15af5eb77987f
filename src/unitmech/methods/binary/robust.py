"""Outcomes whose noise is too heavy-tailed for least squares."""

import numpy as np

from unitmech.methods.noise import NORMAL_MAD
from unitmech.rows import Array

_FAR = 4
"""In robust standard deviations, as is `_HUBER`."""
_HUBER = 1.345


def heavy_on_both_sides(outcome: Array, fitted: Array, treatment: Array) -> bool:
    """Whether far residuals are common, above and below alike.

    Skewed outcomes such as earnings fail this on purpose: their location is not their mean, and
    bounding them would change the question.
    """
    about_median = _standardised(outcome, treatment)[0]
    residual = _standardised(outcome - fitted, treatment)[0]
    fewer, more = sorted([np.sum(residual < -_FAR), np.sum(residual > _FAR)])
    reach = min(-about_median.min(), about_median.max())
    return bool(reach > _FAR and fewer >= max(3, 0.008 * len(outcome), more / 3))


def arm_medians(values: Array, treatment: Array) -> Array:
    """The median of each row's own arm."""
    medians = [np.median(values[treatment == arm]) for arm in (0, 1)]
    return np.where(treatment, medians[1], medians[0])


def bounded(outcome: Array, fitted: Array, treatment: Array) -> Array:
    """Huber's pseudo-outcomes: least squares on them is a Newton step of the robust fit."""
    residual, spread = _standardised(outcome - fitted, treatment)
    centre = fitted + arm_medians(outcome - fitted, treatment)
    return centre + spread * residual.clip(-_HUBER, _HUBER) / np.mean(abs(residual) < _HUBER)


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


def _standardised(values: Array, treatment: Array) -> tuple[Array, Array]:
    """Each value in robust standard deviations of its arm, and those. Ties give zeros."""
    gaps = values - arm_medians(values, treatment)
    spread = arm_medians(abs(gaps), treatment) / NORMAL_MAD
    return np.divide(gaps, spread, out=np.zeros_like(gaps), where=spread > 0), spread
