"""Whether effects differ between rows, and with what. All of it is read from the AIPW scores."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from unitmech.methods.binary.aipw import Scores
from unitmech.methods.inference import Estimates, Regression
from unitmech.rows import Array

_SHARES = np.linspace(0, 1, 21)
_COLLINEAR = 1e-6


class Qini(NamedTuple):
    """What is gained by treating rows in the order of the effects predicted for them out of fold.

    `gain` is the rise in the mean outcome of all rows if the first `share` are treated. `area` lies
    between that curve and the line of a random order. `p_value` tests whether it exceeds zero.
    """

    share: Array
    gain: Estimates
    area: Estimates
    p_value: float


def qini(scores: Scores, arm: int, predicted: Array) -> Qini:
    """Rows with one predicted effect share a rank, and are treated in part."""
    sample, values = scores.sample, scores.values(arm)
    shares = sample.weights / sample.weights.sum()
    tie = np.unique(-predicted.round(9), return_inverse=True)[1]
    mass = np.bincount(tie, shares)
    before, width = (np.cumsum(mass) - mass)[tie], mass[tie] + 1e-300
    treated = ((_SHARES - before[:, None]) / width[:, None]).clip(0, 1)
    centred = values - shares @ values
    factors = np.column_stack([treated, 0.5 - before - width / 2])
    each = factors * np.column_stack([values] * len(_SHARES) + [centred])
    means = shares @ each
    variances = sample.covariance(shares[:, None] * (each - means)).diagonal()
    errors = np.sqrt(variances + (shares**2 * scores.unseen_variance(arm)) @ factors**2)
    freedom = float(sample.freedom(shares * scores.noise(arm)))
    # Each fold both ranks the others and is ranked by them. Where effects are all alike, that
    # counts every pair of rows twice, and doubles the variance.
    area = Estimates(means[-1], np.sqrt(2) * errors[-1], freedom)
    p_value = stdtr(freedom, -area.value / area.error) if len(mass) > 1 else 1.0
    return Qini(_SHARES, Estimates(means[:-1], errors[:-1], freedom), area, float(p_value))


def project(scores: Scores, arm: int, features: Array) -> tuple[Regression, Array]:
    """The best linear projection of the effect on a constant and `features`, (rows, features).

    It leaves out those that earlier ones determine, and also gives the places of the rest.
    """
    centre, spread = features.mean(0), np.where(np.ptp(features, axis=0) > 0, features.std(0), 1)
    standard, kept = (features - centre) / spread, list[int]()
    gram = standard.T @ standard / len(standard)
    for place in range(len(gram)):
        if gram[place, place] > _COLLINEAR:
            gram -= np.outer(gram[place], gram[place]) / gram[place, place]
            kept.append(place)
    design = np.column_stack([np.ones(len(features)), standard[:, kept]])
    fit = scores.sample.regress(
        design, scores.values(arm), scores.noise(arm), scores.unseen_variance(arm)
    )
    restore = np.diag(np.r_[1, 1 / spread[kept]])
    restore[0, 1:] = -centre[kept] / spread[kept]
    value, covariance = restore @ fit.coefficients.value, restore @ fit.covariance @ restore.T
    estimate = Estimates(value, np.sqrt(covariance.diagonal()), fit.coefficients.freedom)
    return Regression(estimate, covariance), np.array(kept, int)
