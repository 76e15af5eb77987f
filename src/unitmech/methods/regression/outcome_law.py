"""The law of a sound outcome, given a prediction of it and a sign of its spread.

It is a transformation model: outcome = curve(location + scale * noise). The curve gives skew,
peaks, bounds and atoms. The noise is a rising function of a standard normal.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from unitmech.laws import Transformed, gaussian
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array


class Summary(NamedTuple):
    """What a row's law depends on: its prediction in standard units, and its log spread."""

    prediction: Array
    spread: Array


@dataclass(frozen=True)
class Covariates:
    """Makes the terms of the latent location and of the log scale.

    `level` standardises a prediction. `terms` centres the two variables, and holds them within the
    range that was seen.
    """

    level: Scaling
    terms: Scaling

    @classmethod
    def fit(cls, summary: Summary, error: float) -> "Covariates":
        """`error` is the predictions' typical one."""
        level = Scaling.by_quartiles(summary.prediction)
        # A prediction that leaves its row out falls a little as that row's outcome rises. Where
        # predictions hardly vary otherwise, magnifying them would give the outcomes away.
        least = 3 * error / np.sqrt(len(summary.prediction))
        level = Scaling(level.centre, np.maximum(level.spread, least))
        raw = np.column_stack([np.arcsinh(level(summary.prediction)), summary.spread])
        terms = Scaling(raw.mean(0), np.array([1, max(summary.spread.std(), 0.1)]))
        return cls(level, replace(terms, limits=(terms(raw.min(0)), terms(raw.max(0)))))

    def __call__(self, summary: Summary) -> tuple[Array, Array]:
        """Each is (rows, 3). The location's terms start with a constant."""
        raw = np.column_stack([np.arcsinh(self.level(summary.prediction)), summary.spread])
        level, spread = self.terms(raw).T
        bend = np.hypot(1, 2 * level) - 1.7
        return np.c_[np.ones(len(level)), level, bend], np.c_[level, bend, spread]


@dataclass(frozen=True)
class OutcomeLaw:
    """`location` and `scale` are the coefficients of the covariates' terms.

    The rest are curves of (2, knots): inputs, then outputs. `link` takes a prediction to the latent
    scale, `noise` takes a standard normal to the noise, and `curve` takes the latent scale to the
    outcome over `unit`. That is a power of two, so atoms keep their exact values.
    """

    covariates: Covariates
    location: Array
    scale: Array
    link: Array
    noise: Array
    curve: Array
    unit: float

    def __call__(self, summary: Summary) -> Transformed:
        by_location, by_scale = self.covariates(summary)
        scale = np.exp((by_scale * self.scale).sum(1))
        shift = scale * (by_location * self.location).sum(1)
        location = np.interp(summary.prediction, *self.link) + shift
        latent = Transformed(gaussian(0, 1), self.noise[0], self.noise[1], location, scale)
        return Transformed(latent, self.curve[0], self.curve[1], factor=self.unit)
