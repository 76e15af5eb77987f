import numpy as np
from scipy.special import expit


def confounded(rows, seed=0, columns=4):
    """Evidence, treatment, the untreated mean, the effect, and the stream for the noise."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    t = (rng.random(rows) < expit(0.8 * X[:, 0])).astype(int)
    return X, t, 2 * X[:, 0] + np.sin(X[:, 1]), 1 + X[:, 2], rng


def study(rows, seed=0, columns=4):
    X, t, base, effect, rng = confounded(rows, seed, columns)
    return X, t, base + t * effect + 0.5 * rng.normal(size=rows), effect


def rmse(estimate, truth):
    return np.sqrt(np.mean((estimate - truth) ** 2))
