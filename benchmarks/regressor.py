"""A default UnitRegressor fit beside NGBoost's, on one thread. Needs the `peers` extra."""

import numpy as np
from ngboost import NGBRegressor
from sklearn.datasets import make_friedman1
from threadpoolctl import threadpool_limits
from timing import header, row, seconds

from unitmech import UnitRegressor


def compare(rows: int, rounds: int, repeats: int) -> None:
    """Each of NGBoost's rounds fits two trees to all rows, so some can stand for all of them."""
    X, y = make_friedman1(rows, n_features=9, noise=1.0, random_state=rows)
    # A skewed target costs ours a second smoothing, and costs NGBoost nothing.
    for name, target in {"plain": y, "skewed": np.exp(y / 5)}.items():
        if rows > 1000 and name == "skewed":
            continue
        full = NGBRegressor().n_estimators
        ours = seconds(lambda y=target: UnitRegressor().fit(X, y), repeats)
        peer = NGBRegressor(n_estimators=rounds, verbose=False)
        theirs = seconds(lambda y=target, peer=peer: peer.fit(X, y)) * full / rounds
        row(f"{rows:,}", name, ours, theirs, f"{rounds} of {full}", theirs / ours)


def main() -> None:
    header("Rows", "Target", "UnitRegressor (s)", "NGBoost (s)", "Rounds timed", "Speed-up")
    with threadpool_limits(1):
        compare(500, rounds=500, repeats=2)
        compare(45_000, rounds=50, repeats=1)


if __name__ == "__main__":
    main()
