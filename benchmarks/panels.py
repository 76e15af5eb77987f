"""PanelRegressor beside its peers on the development panels: errors, coverage and CPU time.

Every unit is held out once, in one of four folds. Name panels, `few_units`, `wages` or `simulated`
to run only those. The peers take most of the time, so their errors are kept in
results/benchmarks/panels. Delete that folder to fit them again.
"""

import sys
import time
from dataclasses import replace

import gpboost  # noqa: F401  (so that no fit's time includes loading it)
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from timing import ROOT, header, row

from unitmech.corruptions.outcomes import Outliers, Shuffle
from unitmech.learners.panel import PanelRegressorLearner
from unitmech.learners.panel_peers import GPBoost, HistoryBoosting, LastValue, LinearMixedModel
from unitmech.methods.base import Task
from unitmech.methods.panel.fit import fit_panel
from unitmech.pipeline.stages.corrupt import corrupt
from unitmech.project import Project
from unitmech.worlds.base import Folders
from unitmech.worlds.panel import TEST, TRAIN, VALIDATION, PanelWorld, UnitCurves

SHOWN = {"sleepstudy": 3, "chick_weight": 3, "pbcseq": 3, "males": 3, "egsingle": 2}
ARMS = {"clean": (Outliers(), 0), "outliers": (Outliers(), 0.1), "shuffle": (Shuffle(), 0.1)}
OURS = PanelRegressorLearner()
PEERS = {
    "Mixed model": LinearMixedModel(),
    "GPBoost": GPBoost(),
    "LightGBM": HistoryBoosting(),
    "Last value": LastValue(),
}
SIMULATED = {
    "Random queries": {},
    "In time": {"timed": True},
    "In time, with half of the noise serial": {"timed": True, "serial_share": 0.5},
}
FOLDS, DRAWS = 4, 2000
FOLDERS = Folders(ROOT, Project(ROOT).data)
KEPT = ROOT / "results" / "benchmarks" / "panels"


def draws(panel, shown):
    world = PanelWorld(dataset=panel, shown=shown)
    world.prepare(FOLDERS)
    labelled = world.read(FOLDERS)
    number = np.random.default_rng(0).permutation(labelled.groups.max() + 1)
    for fold in range(FOLDS):
        others = np.where(number // FOLDS % 4 == fold, VALIDATION, TRAIN)
        yield world.divide(labelled, np.where(number % FOLDS == fold, TEST, others), number)


def errors(learner, panel, arm):
    """One row for each sealed event. Errors are over the training outcomes' deviation."""
    parts = []
    for fold, draw in enumerate(draws(panel, SHOWN[panel])):
        public, start = draw.public, time.process_time()
        outcomes, _ = corrupt(public, *ARMS[arm], seed=fold)
        rows = (replace(getattr(public, split), outcome=y) for split, y in outcomes.items())
        predictor = learner.fit(Task(*rows, seed=fold))
        seconds = time.process_time() - start
        gaps = predictor.predict(public.test, None).factual.location - draw.truth.outcome
        found = {"unit": public.test.unit, "error": gaps / public.train.y.std(), "seconds": seconds}
        parts.append(pd.DataFrame(found))
    return pd.concat(parts, ignore_index=True)


def kept_errors(name, panel, arm):
    if not (path := KEPT / f"{panel}-{arm}-{name}.csv").exists():
        KEPT.mkdir(parents=True, exist_ok=True)
        errors(PEERS[name], panel, arm).to_csv(path, index=False)
    return pd.read_csv(path)


def ratio_interval(ours, peer):
    """Of the two RMSEs, by a bootstrap over units."""
    squares = np.stack([(each.error**2).groupby(each.unit).sum() for each in (ours, peer)])
    picks = np.random.default_rng(0).integers(squares.shape[1], size=(DRAWS, squares.shape[1]))
    return np.quantile(np.sqrt(np.divide(*squares[:, picks].sum(2))), [0.025, 0.975])


def accuracy(panels, arm):
    header(
        f"RMSE, {arm}", "PanelRegressor", *PEERS, "Over the best peer", "Fit, s", "GPBoost's, s"
    )  # fmt: skip
    ratios = []
    for panel in panels:
        ours, peers = errors(OURS, panel, arm), [kept_errors(n, panel, arm) for n in PEERS]
        own, *others = (np.sqrt(np.mean(each.error**2)) for each in (ours, *peers))
        low, high = ratio_interval(ours, peers[np.argmin(others)])
        ratios.append(own / np.array([*others, min(others)]))
        versus = f"{ratios[-1][-1]:.3f} [{low:.3f}, {high:.3f}]"
        row(panel, own, *others, versus, ours.seconds.mean(), peers[1].seconds.mean())
    row("Geometric mean of ours over each", "", *np.exp(np.log(ratios).mean(0)), "", "")


def coverage(panels, counts=(0, 1, 3, 10)):
    """Of units that the fit never saw, with a 95% interval by unit."""
    header("Coverage of 90% intervals", *(f"K = {count}" for count in counts))
    for panel in panels:
        hits = {count: [] for count in counts}
        for fold, draw in enumerate(draws(panel, 0)):
            model = fit_panel(OURS, draw.public.train.join(draw.public.validation), fold)
            test, truth = draw.public.test, draw.truth.outcome
            position = pd.Series(test.unit).groupby(test.unit).cumcount().to_numpy()
            for count in counts:
                later = position >= count
                given = replace(test, outcome=np.where(later, np.nan, truth))
                low, high = model.predict(given, None).factual.interval(0.9)
                hits[count].append(pd.Series((low <= truth) & (truth <= high), test.unit)[later])
        row(panel, *(rate(pd.concat(each)) for each in hits.values()))


def few_units(panels, counts=(5, 8, 12, 24), draws_each=24):
    """Fits to a few units. The others show two events, and their later ones are forecast."""
    header("Coverage without and with the correction", *(f"{count} units" for count in counts))
    found = np.full((len(panels), len(counts), 2), np.nan)
    for own, panel in zip(found, panels, strict=True):
        draw = next(draws(panel, 0))
        rows = draw.public.train.join(draw.public.validation)
        rows = rows.join(replace(draw.public.test, outcome=draw.truth.outcome))
        for place, count in enumerate(counts):
            if count < len(np.unique(rows.unit)):
                own[place] = np.mean([covered(rows, count, seed) for seed in range(draws_each)], 0)
    for name, own in zip([*panels, "Mean"], [*found, np.nanmean(found, 0)], strict=True):
        row(name, *("" if np.isnan(old) else f"{old:.1%}, {new:.1%}" for old, new in own))


def covered(rows, count, seed):
    chosen = np.random.default_rng([count, seed]).choice(np.unique(rows.unit), count, replace=False)
    fitted, new = (rows.take(np.isin(rows.unit, chosen, invert=rest)) for rest in (False, True))
    later = pd.Series(new.query[:, 0]).groupby(new.unit).rank().to_numpy() > 2
    given, rates = replace(new, outcome=np.where(later, np.nan, new.y)), []
    for corrected in (False, True):
        model = fit_panel(PanelRegressorLearner(small_sample_correction=corrected), fitted, seed)
        low, high = model.predict(given, None).factual.interval(0.9)
        rates.append(np.mean(((low <= new.y) & (new.y <= high))[later]))
    return rates


def rate(hits):
    if hits.empty:
        return ""
    error = np.sqrt(((hits - hits.mean()).groupby(level=0).sum() ** 2).sum()) / len(hits)
    return f"{100 * hits.mean():.1f} ± {196 * error:.1f}"


def event_share(seeds=20):
    header("True share 0.3", "Mean estimate", "Its deviation", f"Intervals that cover, of {seeds}")
    for name, settings in SIMULATED.items():
        tasks = (UnitCurves(**settings).draw(seed, FOLDERS).public for seed in range(seeds))
        fits = (OURS.fit(Task(each.train, each.validation, 0)) for each in tasks)
        estimate, low, high = np.array([fit.event_share for fit in fits]).T
        row(name, estimate.mean(), estimate.std(ddof=1), int(np.sum((low < 0.3) & (high > 0.3))))


def wages():
    """The folds of Sigrist (2023) divide rows at random, so most test units are in the fit."""
    from unitmech import PanelRegressor

    folder = FOLDERS.data / "development" / "panels"
    if not (folder / "wages_folds.csv").exists():
        print(f"\nThe wages panel is left out: {folder} holds no wages_folds.csv.")
        return
    X, folds = pd.read_csv(folder / "wages.csv.gz"), pd.read_csv(folder / "wages_folds.csv")
    y = X.pop("ln_wage")
    header("wages, fold", "MSE", "Fit, s")
    for fold in np.unique(folds.test_fold):
        test, start = folds.test_fold == fold, time.process_time()
        model = PanelRegressor(unit="idcode", time="t", random_state=0).fit(X[~test], y[~test])
        seconds = time.process_time() - start
        row(int(fold), np.mean((model.predict(X[test]) - y[test]) ** 2), seconds)


if __name__ == "__main__":
    chosen = sys.argv[1:] or [*SHOWN, "few_units", "wages", "simulated"]
    with threadpool_limits(1):
        if panels := [name for name in chosen if name in SHOWN]:
            for arm in ARMS:
                accuracy(panels, arm)
            coverage(panels)
        if "few_units" in chosen:
            few_units([*SHOWN])
        if "wages" in chosen:
            wages()
        if "simulated" in chosen:
            event_share()
