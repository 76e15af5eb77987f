"""Dose curves for 100,000 units at 64 doses, beside boosting with the dose as a feature.

The response, a damped wave whose period differs by unit, played no part in choosing the defaults.
Boosting answers 10,000 units, and its time is multiplied by ten.
"""

import resource
import time
import warnings

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from timing import header, row

from unitmech import DoseResponse

UNITS, SAMPLE, FEATURES = 100_000, 10_000, 25
DOSES = np.linspace(2, 48, 64)


def mean(X, doses):
    a, b, c, d = X.T[:4, :, None]
    return a - 0.5 * np.abs(d) + (3 + b) * np.exp(-doses / 40) * np.cos(doses / (6 + np.tanh(c)))


def timed(action, *arguments, **keywords):
    start = time.perf_counter()
    return action(*arguments, **keywords), time.perf_counter() - start


def boosted_curves(model, X):
    return np.column_stack([model.predict(np.c_[X, np.full(len(X), dose)]) for dose in DOSES])


def main():
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(7)
    new = rng.normal(size=(UNITS, FEATURES))
    true = mean(new[:SAMPLE], DOSES)
    header("Training rows", "Method", "Fit, s", "Curves, s", "Root MISE", "Peak so far, GB")
    for rows in (500, 5000):
        X = rng.normal(size=(rows, FEATURES))
        doses = 50 * rng.beta(np.exp(0.5 + 0.3 * X[:, 0]), np.exp(0.5 - 0.3 * X[:, 1]))
        y = rng.normal(mean(X, doses[:, None])[:, 0], 0.5)
        ours, fitting = timed(DoseResponse(random_state=0).fit, y, doses, X=X)
        curves, answering = timed(ours.curves, new, DOSES)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        error = float(np.sqrt(np.mean((curves[:SAMPLE] - true) ** 2)))
        row(rows, "DoseResponse", fitting, answering, error, peak)
        peer, fitting = timed(HistGradientBoostingRegressor(random_state=0).fit, np.c_[X, doses], y)
        curves, answering = timed(boosted_curves, peer, new[:SAMPLE])
        error = float(np.sqrt(np.mean((curves - true) ** 2)))
        row(rows, "Boosting", fitting, answering * UNITS / SAMPLE, error, "")


if __name__ == "__main__":
    main()
