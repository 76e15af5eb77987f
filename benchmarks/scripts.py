"""What a user would write without our commands: `scripts.py predict|compare|binary|dose TABLE`."""

import sys
import warnings
from itertools import product

import methods
import numpy as np
import pandas as pd


def encoded(table):
    y, days = table.pop("y").to_numpy(), pd.to_datetime(table.pop("day")).astype("int64")
    X = pd.get_dummies(table.drop(columns="order_id").assign(day=days)).astype(float)
    return ((X - X.mean()) / X.std()).fillna(0).to_numpy(), y


def predict(table):
    """Each row's mean and variance, by a CatBoost that left out its fold of five."""
    from catboost import CatBoostRegressor

    X, y = encoded(table)
    found, fold = np.empty((len(y), 2)), np.arange(len(y)) % 5
    for held in (fold == k for k in range(5)):
        model = CatBoostRegressor(
            loss_function="RMSEWithUncertainty", verbose=0, allow_writing_files=False
        )
        found[held] = model.fit(X[~held], y[~held]).predict(X[held])
    pd.DataFrame(found).to_csv("script.csv")


def compare(table):
    """The screen's splits, arms and budgets, on every core, with a peer for each of its methods."""
    from joblib import Parallel, delayed

    from unitmech.analysis.comparison import protocol

    X, y = encoded(table)
    screen = protocol({}, len(y), [])
    seeds = range(screen["tiers"]["development"]["seeds"]["count"])
    cells = product(screen["learners"].values(), screen["corruptions"].items(), seeds)
    print(Parallel(n_jobs=-1)(delayed(error)(X, y, *cell) for cell in cells))


def error(X, y, learner, arm, seed):
    rng, (corruption, settings) = np.random.default_rng(seed), arm
    train, test = np.split(rng.permutation(len(y)), [len(y) * 4 // 5])
    labels = y[train]
    bad = rng.choice(len(train), round(settings["levels"][0] * len(train)), replace=False)
    outlying = labels[bad] + 5 * labels.std() * rng.choice([-1, 1], len(bad))
    labels[bad] = outlying if corruption == "outliers" else np.roll(labels[bad], 1)
    with warnings.catch_warnings(action="ignore"):
        guess = peer_of(learner).fit(X[train], labels).predict(X[test])
    return np.sqrt(np.mean((guess - y[test]) ** 2))


def peer_of(learner):
    """NGBoost stands for UnitRegressor, and scikit-learn's network for each of our three."""
    from pydoc import locate

    if "path" in learner:
        return locate(learner["path"])(**learner["params"])
    if "budget" not in learner:
        return locate("ngboost.NGBRegressor")(verbose=False)
    budget = learner["budget"]
    return locate("sklearn.neural_network.MLPRegressor")(
        hidden_layer_sizes=(64, 64),
        max_iter=budget["epochs"],
        batch_size=budget["batch_size"],
        learning_rate_init=budget["learning_rate"],
        early_stopping=True,
        validation_fraction=0.25,
        n_iter_no_change=budget["patience"],
    )


def effect(table, fit):
    y, treatment = table.pop("y").to_numpy(), table.pop("t").to_numpy()
    X = table.to_numpy()
    answers = fit(X, treatment, y)
    bounds = answers.interval(X) if answers.interval else ()
    pd.DataFrame(np.column_stack([answers.point(X), *bounds])).to_csv("script.csv")


if __name__ == "__main__":
    job, path = sys.argv[1:]
    if job in ("predict", "compare"):
        globals()[job](pd.read_csv(path))
    else:
        effect(
            pd.read_csv(path), methods.causal_forest if job == "binary" else methods.spline_forest
        )
