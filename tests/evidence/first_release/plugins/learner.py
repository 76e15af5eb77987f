"""Least squares, on outcomes that are clipped to their central share if asked."""

import numpy as np

from unitmech.laws import Point
from unitmech.learners.base import Learner, Prediction, Predictor


class Line(Predictor):
    def __init__(self, weights):
        self.weights = weights

    def predict(self, rows, grid):
        return Prediction(Point(rows.evidence @ self.weights))


class Clipped(Learner):
    tail: float = 0.0

    def fit(self, task):
        outcome = np.clip(task.train.y, *np.quantile(task.train.y, [self.tail, 1 - self.tail]))
        return Line(np.linalg.lstsq(task.train.evidence, outcome)[0])
