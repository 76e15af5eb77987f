"""Outcomes whose noise is too heavy-tailed for least squares."""

import numpy as np

from unitmech.errors import CellError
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
    arms, arm = np.unique(treatment, return_inverse=True)
    return np.array([np.median(values[treatment == each]) for each in arms])[arm]


def check_ties(outcome: Array, treatment: Array) -> None:
    if not _standardised(outcome, treatment)[1].all():
        raise CellError(
            "half of an arm's outcomes are equal, so its location is that value whatever the "
            "treatment does. Estimate the effect on the mean."
        )


def bounded(outcome: Array, fitted: Array, treatment: Array) -> Array:
    """Huber's pseudo-outcomes: least squares on them is a Newton step of the robust fit."""
    residual, spread = _standardised(outcome - fitted, treatment)
    centre = fitted + arm_medians(outcome - fitted, treatment)
    return centre + spread * residual.clip(-_HUBER, _HUBER) / np.mean(abs(residual) < _HUBER)


def _standardised(values: Array, treatment: Array) -> tuple[Array, Array]:
    """Each value in robust standard deviations of its arm, and those. Ties give zeros."""
    gaps = values - arm_medians(values, treatment)
    spread = arm_medians(abs(gaps), treatment) / NORMAL_MAD
    return np.divide(gaps, spread, out=np.zeros_like(gaps), where=spread > 0), spread
