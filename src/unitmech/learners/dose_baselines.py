"""The published methods for a dose."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from unitmech.errors import CellError
from unitmech.laws import Law, Point, gaussian
from unitmech.learners.base import QueryPredictor
from unitmech.learners.dose import DoseLearner
from unitmech.methods.base import Fit, Predictor
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array, Rows
from unitmech.training.budget import Budget


class DoseNetworkLearner(DoseLearner):
    """VCNet and DRNet, the published networks for a dose."""

    head: Literal["varying", "stratified"] = "varying"
    """`varying` is VCNet, and `stratified` is DRNet."""
    width: PositiveInt = 50
    penalty: NonNegativeFloat = 0.005
    """On the sum of the squared weights."""
    density: NonNegativeFloat = 0.05
    """VCNet's weight on the dose's log likelihood."""
    targeting: NonNegativeFloat = 1.0
    """VCNet's weight on its targeted regularisation. Zero leaves that out."""
    strata: PositiveInt = 5
    budget: Budget = Budget(
        epochs=150, batch_size=512, learning_rate=0.02, weight_decay=0, schedule="cosine"
    )

    def fit_doses(self, fits: Sequence[Fit], device: str) -> Iterator[Predictor | CellError]:
        from unitmech.methods.dose import networks

        def network(inputs: int) -> networks.DoseNetwork:
            sizes = inputs, self.width, self.penalty
            if self.head == "varying":
                return networks.VaryingNetwork(*sizes, self.density, self.targeting)
            return networks.StratifiedNetwork(*sizes, self.strata)

        return networks.fit_dose_networks(fits, network, self.budget, device)


_RIDGES = np.logspace(-3, 4, 15)


class PropensityScore(DoseLearner):
    """The generalised propensity score method of Hirano and Imbens (2004).

    A normal linear model of the dose, then a regression on the dose and its density.

    The method estimates the population's curve. Its curves for single units are a by-product.
    """

    degree: PositiveInt = 8
    """Of the polynomial in the dose. The paper's is 2, which cannot follow a wave."""

    def fit_doses(self, fits: Sequence[Fit], device: str) -> Iterator[Predictor | CellError]:
        return (_ScoreRegression(rows, self.degree) for rows, _ in fits)


class _ScoreRegression(QueryPredictor):
    def __init__(self, rows: Rows, degree: int) -> None:
        from sklearn.linear_model import RidgeCV

        self.degree, self.scaling = degree, Scaling.by_moments(rows.evidence)
        self.dose = Scaling(rows.query.min() + np.ptp(rows.query) / 2, np.ptp(rows.query) / 2)
        evidence, doses = self.scaling(rows.evidence), self.dose(rows.query[:, 0])
        self.centre = RidgeCV(_RIDGES).fit(evidence, doses)
        self.spread = max(float(np.std(doses - self.centre.predict(evidence))), 1e-6)
        self.outcome = RidgeCV(_RIDGES).fit(self._terms(rows.evidence, rows.query), rows.y)

    def respond(self, evidence: Array, query: Array) -> Law:
        return Point(self._terms(evidence, query) @ self.outcome.coef_ + self.outcome.intercept_)

    def _terms(self, evidence: Array, query: Array) -> Array:
        doses = self.dose(query[:, 0]).clip(-1, 1)
        centre = self.scaling(evidence) @ self.centre.coef_ + self.centre.intercept_
        score = self.spread * np.exp(gaussian(centre, self.spread).log_density(doses))
        powers = np.polynomial.legendre.legvander(doses, self.degree)
        return np.column_stack([powers, score, score**2, score * doses])
