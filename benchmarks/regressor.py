"""A default UnitRegressor fit beside NGBoost's, on one thread. Needs the `peers` extra."""

import numpy as np
from ngboost import NGBRegressor
from sklearn.datasets import make_friedman1
from threadpoolctl import threadpool_limits
from timing import header, row, seconds

from unitmech import UnitRegressor


def compare(rows: int, rounds: int, skewed: bool = False) -> None:
    """Each of NGBoost's rounds fits two trees to all rows, so some can stand for all of them.

    A skewed target costs ours a second smoothing.
    """
    X, y = make_friedman1(rows, n_features=9, noise=1.0, random_state=rows)
    y, full = np.exp(y / 3) if skewed else y, NGBRegressor().n_estimators
    ours = seconds(lambda: UnitRegressor().fit(X, y), repeats=2 if rows < 1000 else 1)
    theirs = seconds(lambda: NGBRegressor(n_estimators=rounds, verbose=False).fit(X, y))
    theirs *= full / rounds
    target = "skewed" if skewed else "plain"
    row(f"{rows:,}", target, ours, theirs, f"{rounds} of {full}", theirs / ours)


def main() -> None:
    header("Rows", "Target", "UnitRegressor (s)", "NGBoost (s)", "Rounds timed", "Speed-up")
    with threadpool_limits(1):
        compare(500, rounds=500)
        compare(500, rounds=500, skewed=True)
        compare(45_000, rounds=50)


if __name__ == "__main__":
    main()
