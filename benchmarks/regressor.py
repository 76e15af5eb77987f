"""`UnitRegressor` beside CatBoost and NGBoost, at their defaults, on 18 real tables.

    python benchmarks/regressor.py speed
    python benchmarks/regressor.py accuracy [--cache FOLDER] [--every-fold] [TABLE ...]
    python benchmarks/regressor.py parts [--cache FOLDER] [TABLE ...]

Each table has five folds, and test labels are always clean. Corrupted labels, the peers' laws and
the parts take long, so they use only the first fold, unless told otherwise.
"""

import argparse
import tempfile
import warnings
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.stats import gmean
from timing import header, row, seconds

from unitmech import UnitRegressor
from unitmech.corruptions.outcomes import Outliers, Shuffle
from unitmech.laws import gaussian
from unitmech.project import Project
from unitmech.tables.encoding import Encoder
from unitmech.worlds.base import Folders
from unitmech.worlds.table import TableWorld

TABLES = (
    "yacht", "auto_mpg", "diabetes", "recreation_demand", "energy", "qsar_fish",
    "superconductivity", "concrete", "airfoil", "abalone", "nmes1988", "med_exp", "computers",
    "wine", "california", "cps1988", "protein", "diamonds",
)  # fmt: skip
TIMED = ("computers", "wine", "california", "cps1988", "protein", "diamonds")
FOLDS = 5
ARMS = {"outliers": (Outliers(), 0.1), "shuffles": (Shuffle(), 0.2)}
LEVELS = (np.arange(100)[:, None] + 0.5) / 100
RESAMPLES = 1000


@cache
def load(name):
    """The encoded rows and their outcomes, in a fixed random order."""
    table = TableWorld(dataset=name).read(Folders(Path(), Project(Path()).data))
    order = np.random.default_rng(0).permutation(len(table.target))
    features = Encoder.fit(table.features).transform(table.features)
    return features[order], table.target.to_numpy(float)[order]


def split(name, fold, arm="clean"):
    X, y = load(name)
    test = np.arange(len(y)) % FOLDS == fold
    labels = y[~test]
    if arm in ARMS:
        (corruption, level), rng = ARMS[arm], np.random.default_rng(fold)
        rows, values = corruption.corrupt(labels, round(level * len(labels)), labels.std(), rng)
        labels[rows] = values
    return X[~test], labels, X[test], y[test]


def catboost(**settings):
    from catboost import CatBoostRegressor

    return CatBoostRegressor(verbose=0, allow_writing_files=False, **settings)


def ours(X, y, new, **settings):
    model = UnitRegressor(random_state=0, **settings).fit(X, y)
    return model.predict_dist(new), model.bad_label_share_


def catboost_mean(X, y, new):
    return gaussian(catboost().fit(X, y).predict(new), 1), 0


def catboost_uncertainty(X, y, new):
    mean, variance = catboost(loss_function="RMSEWithUncertainty").fit(X, y).predict(new).T
    return gaussian(mean, np.sqrt(variance)), 0


def ngboost(X, y, new):
    from ngboost import NGBRegressor

    law = NGBRegressor(random_state=0, verbose=False).fit(X, y).pred_dist(new).params
    return gaussian(law["loc"], law["scale"]), 0


PARTS = ("process", "trees", "network")
METHODS = {
    "ours": ours,
    "catboost": catboost_mean,
    "uncertainty": catboost_uncertainty,
    "ngboost": ngboost,
    **{part: partial(ours, mean_model=part) for part in PARTS},
}


@dataclass(frozen=True)
class Scores:
    folder: Path
    every_fold: bool

    def __call__(self, name, method, arm="clean", slow=False):
        """Arrays with one entry a test row."""
        folds = 1 if slow and not self.every_fold else FOLDS
        parts = [self._fold(name, method, arm, fold) for fold in range(folds)]
        return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}

    def _fold(self, name, method, arm, fold):
        path = self.folder / f"{method}-{name}-{arm}-{fold}.npz"
        if not path.exists():
            X, y, new, truth = split(name, fold, arm)
            law, bad = METHODS[method](X, y, new)
            gaps, (low, high) = truth - law.quantile(LEVELS), law.interval(0.9)
            crps = 2 * np.mean(gaps * (LEVELS - (gaps < 0)), axis=0)
            found = {"mean": law.mean(), "crps": crps, "low": low, "high": high}
            np.savez(path, truth=truth, bad=np.full(len(truth), bad), **found)
        with np.load(path) as saved:
            return dict(saved) | {"squares": (saved["mean"] - saved["truth"]) ** 2}


def ratio(above, below, power=1.0):
    """A ratio of means over the same rows, and that with its 95% bootstrap interval as text."""
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(above), size=len(above)) for _ in range(RESAMPLES))
    ends = np.quantile([above[rows].sum() / below[rows].sum() for rows in draws], [0.025, 0.975])
    value, low, high = np.r_[above.sum() / below.sum(), ends] ** power
    return value, f"{value:.2f} [{low:.2f}, {high:.2f}]"


def accuracy(scores, tables):
    header(
        "Table", "Rows", "RMSE ÷ CatBoost's", "Predicted ÷ actual total", "90% interval covers",
        "Misses below, above", "Judged bad",
    )  # fmt: skip
    ratios = []
    for name in tables:
        own = scores(name, "ours")
        value, text = ratio(own["squares"], scores(name, "catboost")["squares"], 0.5)
        below, above = np.mean(own["truth"] < own["low"]), np.mean(own["truth"] > own["high"])
        row(
            name, len(own["truth"]), text, f"{own['mean'].sum() / own['truth'].sum():.2f}",
            f"{1 - below - above:.1%}", f"{below:.1%}, {above:.1%}", f"{own['bad'].mean():.1%}",
        )  # fmt: skip
        ratios.append(value)
    row("Geometric mean", "", f"{gmean(ratios):.2f}", *[""] * 4)

    header(
        "Table", "CRPS ÷ CatBoost's", "CRPS ÷ NGBoost's", "Outliers: RMSE ÷ clean", "Judged bad",
        "Shuffles: RMSE ÷ clean", "Judged bad",
    )  # fmt: skip
    for name in tables:
        clean, cells = scores(name, "ours", slow=True), []
        for peer in ("uncertainty", "ngboost"):
            cells.append(f"{clean['crps'].sum() / scores(name, peer, slow=True)['crps'].sum():.2f}")
        for arm in ARMS:
            own = scores(name, "ours", arm, slow=True)
            cells += ratio(own["squares"], clean["squares"], 0.5)[1], f"{own['bad'].mean():.0%}"
        row(name, *cells)


def parts(scores, tables):
    header("Table", *(f"{part}: RMSE ÷ the stack's" for part in PARTS))
    ratios = []
    for name in tables:
        whole, *alone = (
            scores(name, each, slow=True)["squares"].sum() for each in ("ours", *PARTS)
        )
        ratios.append(np.sqrt(np.divide(alone, whole)))
        row(name, *(f"{value:.2f}" for value in ratios[-1]))
    row("Geometric mean", *(f"{value:.2f}" for value in gmean(ratios)))


def speed(tables):
    """The better of two fits to four fifths of a table, on every core."""
    header("Table", "Rows", "Fit, s", "CatBoost's", "Predict, µs a row", "CatBoost's")
    for name in tables:
        X, y, _, _ = split(name, 0)
        models = UnitRegressor(random_state=0), catboost()
        fits = [seconds(partial(model.fit, X, y), 2) for model in models]
        answers = [1e6 * seconds(partial(model.predict, X), 2) / len(X) for model in models]
        row(name, len(y), *fits, *answers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", nargs="?", default="speed", choices=["speed", "accuracy", "parts"])
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--cache", type=Path, help="keeps each fit's scores, and reuses them")
    parser.add_argument("--every-fold", action="store_true")
    given = parser.parse_intermixed_args()
    warnings.simplefilter("ignore")
    if given.task == "speed":
        return speed(given.tables or TIMED)
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.cache or Path(scratch)
        folder.mkdir(exist_ok=True)
        task = accuracy if given.task == "accuracy" else parts
        return task(Scores(folder, given.every_fold), given.tables or TABLES)


if __name__ == "__main__":
    main()
