"""Stacking: the blend of some models that does best on rows which they did not train on."""

import numpy as np
from scipy.optimize import nnls

from unitmech.rows import Array

# The weight of the equation that holds the sum at one. The other equations are homogeneous, so
# any value gives the same direction.
_SUMMING = 1e4


def stacking_weights(
    errors: Array, pull: float, anchor: Array | None = None, noise: float | None = None
) -> Array:
    """Weights from 0 to 1, summing to one, for the columns of held-out `errors` (rows, models).

    They minimise `|errors @ w|^2 / noise + pull |w - anchor|^2`, so `pull` counts rows. By default
    `anchor` weighs the models equally, and `noise` is the mean squared error.
    """
    models = errors.shape[1]
    unit = np.sqrt(np.mean(errors**2) if noise is None else noise) or 1.0
    # Where weights sum to one, `w - anchor` is linear in them, and `|w|^2` is least at equal ones.
    away = np.eye(models) if anchor is None else np.eye(models) - anchor[:, None]
    design = np.vstack([errors / unit, np.sqrt(pull) * away, [_SUMMING] * models])
    weights, _ = nnls(design, np.r_[np.zeros(len(design) - 1), _SUMMING])
    return weights / weights.sum()
