"""The generalised propensity score method of Hirano and Imbens (2004)."""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import PositiveInt

from unitmech.errors import CellError
from unitmech.laws import Law, Point, gaussian
from unitmech.learners.base import Predictor, QueryPredictor
from unitmech.learners.dosed import DoseLearner, Fit
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array, Rows

_RIDGES = np.logspace(-3, 4, 15)


class PropensityScore(DoseLearner):
    """A normal linear model of the dose, then a surface in the dose and its density.

    The method estimates the population's curve. Its curves for single units are a by-product.
    """

    degree: PositiveInt = 8
    """Of the polynomial in the dose. The paper's is 2, which cannot follow a wave."""

    def fit_doses(self, fits: Sequence[Fit], device: str) -> Iterator[Predictor | CellError]:
        return (_Surface(rows, self.degree) for rows, _ in fits)


class _Surface(QueryPredictor):
    def __init__(self, rows: Rows, degree: int) -> None:
        from sklearn.linear_model import RidgeCV

        self.degree, self.scaling = degree, Scaling.by_moments(rows.evidence)
        self.dose = Scaling(rows.query.min() + np.ptp(rows.query) / 2, np.ptp(rows.query) / 2)
        evidence, doses = self.scaling(rows.evidence), self.dose(rows.query[:, 0])
        self.centre = RidgeCV(_RIDGES).fit(evidence, doses)
        self.spread = max(float(np.std(doses - self.centre.predict(evidence))), 1e-6)
        self.surface = RidgeCV(_RIDGES).fit(self._terms(rows.evidence, rows.query), rows.y)

    def respond(self, evidence: Array, query: Array) -> Law:
        return Point(self._terms(evidence, query) @ self.surface.coef_ + self.surface.intercept_)

    def _terms(self, evidence: Array, query: Array) -> Array:
        doses = self.dose(query[:, 0]).clip(-1, 1)
        centre = self.scaling(evidence) @ self.centre.coef_ + self.centre.intercept_
        score = self.spread * np.exp(gaussian(centre, self.spread).log_density(doses))
        powers = np.polynomial.legendre.legvander(doses, self.degree)
        return np.column_stack([powers, score, score**2, score * doses])
