"""UnitEffect beside Bayesian causal forests, DoubleML and statsmodels, each on one thread.

    python benchmarks/effects_and_peers.py acic FOLDER
    python benchmarks/effects_and_peers.py trials FOLDER

docs/effect-accuracy.md says which files each folder holds. Install `stochtree`, `doubleml`
and `statsmodels` first.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from timing import header, row

from unitmech import UnitEffect

ACTG = "age wtkg hemo homo drugs karnof oprior z30 preanti race gender str2 symptom cd40 cd80"
TRIALS = {
    # The treatment, its control, the arm compared, the outcome, and the covariates.
    "ACTG175.txt": ("arms", 0, 1, "cd420", ACTG),
    "Star.csv": ("classk", "regular", "small.class", "tmathssk", "sex freelunk race"),
    "black_politicians.csv.gz": (
        "treat_out", 0, 1, "responded", "leg_black leg_democrat leg_senator south blackpercent",
    ),
    "hillstrom.csv.gz": (
        "segment", "No E-Mail", "Mens E-Mail", "visit", "recency history mens womens newbie",
    ),
    "k401ksubs.csv.gz": ("e401k", 0, 1, "nettfa", "inc age marr male fsize pira"),
}  # fmt: skip


def scored(truth, estimate, low, high, start):
    """Root PEHE, the coverage and mean width of 95% intervals, and CPU seconds."""
    error, covered = np.sqrt(np.mean((estimate - truth) ** 2)), (low <= truth) & (truth <= high)
    return error, covered.mean(), np.mean(high - low), time.process_time() - start


def acic(folder):
    """The forests run at their defaults, and are given our propensity for nothing."""
    from stochtree import BCFModel

    names = "root PEHE", "coverage", "width", "seconds"
    header("Setting", "True average", "Interval", *names, *(f"Forests: {name}" for name in names))
    X, results = pd.read_csv(folder / "x.csv.gz"), []
    UnitEffect().fit(np.arange(4200.0), np.arange(4200) % 2).effect(T1=[1] * 4200)
    for setting in range(17, 25):
        treated, outcome, truth = pd.read_csv(folder / f"setting_{setting}.csv.gz").to_numpy().T
        start, model = time.process_time(), UnitEffect(random_state=0).fit(outcome, treated, X=X)
        ours = scored(truth, model.effect(X), *model.effect_interval(X), start)
        given, chance, forests = model.encoder_.transform(X), model.propensity_, BCFModel()
        start = time.process_time()
        forests.sample(given, treated, outcome, chance, general_params={"random_seed": 0})
        draws = forests.predict(given, treated, chance, terms="cate")
        theirs = scored(truth, draws.mean(1), *np.quantile(draws, [0.025, 0.975], axis=1), start)
        row(setting, truth.mean(), "[{:.3f}, {:.3f}]".format(*model.ate_interval()), *ours, *theirs)
        results.append(np.divide(ours, theirs))
    header("Ours over theirs", "Geometric mean", "Largest")
    for name, ratios in zip(names, np.transpose(results), strict=True):
        row(name, np.exp(np.log(ratios).mean()), ratios.max())


def trials(folder):
    import statsmodels.api as sm
    from doubleml import DoubleMLData, DoubleMLIRM
    from lightgbm import LGBMClassifier, LGBMRegressor

    def ours(Y, T, X, **design):
        model = UnitEffect(random_state=0).fit(Y, T, X=X, **design)
        return model.ate(), model.ate_stderr(), model.robustness_value()[0]

    header("Table", "Average", "Error", "Robustness", "Peer", "Average", "Error", "Robustness")
    boosting = {"max_depth": 3, "learning_rate": 0.04, "n_jobs": 1, "verbose": -1}
    for name, (treatment, control, treated, outcome, covariates) in TRIALS.items():
        table = pd.read_csv(folder / name, sep=" " if name.endswith(".txt") else ",")
        table = table[table[treatment].isin([control, treated])]
        X = pd.get_dummies(table[covariates.split()], drop_first=True).to_numpy(float)
        Y, T = table[outcome].to_numpy(float), 1.0 * (table[treatment] == treated).to_numpy()
        np.random.seed(0)
        learners = LGBMRegressor(**boosting), LGBMClassifier(**boosting)
        peer = DoubleMLIRM(DoubleMLData.from_arrays(X, Y, T), *learners).fit()
        strength = peer.sensitivity_analysis().sensitivity_params["rv"][0]
        row(name, *ours(Y, T, X), "DoubleML", peer.coef[0], peer.se[0], strength)
        if "schidkn" in table:
            schools = table["schidkn"].to_numpy()
            line = sm.OLS(Y, sm.add_constant(np.column_stack([T, X])))
            line = line.fit(cov_type="cluster", cov_kwds={"groups": schools})
            found = ours(Y, T, X, groups=schools)
            row(f"{name}, by school", *found, "statsmodels", line.params[1], line.bse[1], "")


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("acic", "trials"):
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        (acic if sys.argv[1] == "acic" else trials)(Path(sys.argv[2]))
