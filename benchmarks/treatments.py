"""Fit plus predict beside EconML's causal forest, and DiscoCATE's memory on 100,000 rows.

The forest is timed on 5,000 and 50,000 rows with every core; ours uses one.
"""

import sys

import numpy as np
from timing import command, header, row, seconds

from unitmech import DiscoCATE, UnitEffect

COLUMNS = 10


def draw(rows):
    """Friedman's first function, with a confounded treatment whose effect varies."""
    rng = np.random.default_rng(rows)
    X = rng.random((rows, COLUMNS))
    wave = np.sin(np.pi * X[:, 0] * X[:, 1])
    treated = (rng.random(rows) < 0.2 + 0.6 * wave).astype(int)
    effect = 4 * X[:, 0] * X[:, 5]
    level = 10 * wave + 20 * (X[:, 2] - 0.5) ** 2 + 10 * X[:, 3] + 5 * X[:, 4]
    return X, treated, level + treated * effect + rng.normal(size=rows), effect


def measure(estimator, rows):
    """Seconds to fit and to give every row's effect, and the root PEHE."""
    X, treated, outcome, effect = draw(rows)
    found = []
    taken = seconds(lambda: found.append(estimator.fit(outcome, treated, X=X).effect(X)))
    return taken, float(np.sqrt(np.mean((found[0] - effect) ** 2)))


def main():
    from unitmech.learners.fitted.effects.peers import causal_forest

    makers = {
        "Causal forest": lambda: causal_forest(100, 5, seed=0, jobs=-1),
        "UnitEffect": lambda: UnitEffect(random_state=0),
        "DiscoCATE": lambda: DiscoCATE(random_state=0),
    }
    # First, since a child's peak counts the memory that it inherits.
    taken, gigabytes = command([sys.executable, __file__, "--large"])
    header("Estimator", "Rows", "Seconds with start-up", "Peak GB")
    row("DiscoCATE", "100,000", taken, gigabytes)
    for make in makers.values():
        measure(make(), 300)
    header("Estimator", "Rows", "Seconds", "Times the forest's speed", "Root PEHE")
    for rows in (5_000, 50_000):
        results = {name: measure(make(), rows) for name, make in makers.items()}
        for name, (taken, error) in results.items():
            row(name, f"{rows:,}", taken, results["Causal forest"][0] / taken, error)


if __name__ == "__main__":
    if "--large" in sys.argv:
        measure(DiscoCATE(random_state=0), 100_000)
    else:
        main()
