"""How often the 95% intervals of effects cover, over replications of small simulated studies.

Arguments: the number of replications (200), then the names of some studies (all).
"""

import sys
import warnings
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from timing import header, row

from unitmech import DiscoCATE, UnitEffect
from unitmech.learners.dose_unit import DoseUnit
from unitmech.methods.base import Task
from unitmech.methods.inference import Sample
from unitmech.rows import Rows

POPULATION = 600_000
DOSES = np.array([0.25]), np.array([0.75])


class Study(NamedTuple):
    """`effect` is each row's, given X. The subgroup is the rows whose second column exceeds 0.5."""

    X: np.ndarray
    T: np.ndarray
    Y: np.ndarray
    effect: np.ndarray
    design: dict = {}


def draw(rng, chance):
    return 1 * (rng.random(len(chance)) < chance)


def trial(rng, rows=400):
    """Noise hides most of the differences between effects, so predictions are shrunk."""
    X = rng.normal(size=(rows, 4))
    T, effect = rng.integers(2, size=rows), 1 + 0.4 * X[:, 1]
    return Study(X, T, X[:, 0] + T * effect + 2 * rng.normal(size=rows), effect)


def confounded(rng, rows=600):
    """The outcome's level falls from one shelf to another just where treatment becomes likely."""
    X = rng.normal(size=(rows, 4))
    index, effect = X[:, 0] + X[:, 2] - 0.5 * X[:, 3], 1 + 0.5 * (X[:, 1] > 0)
    T = draw(rng, expit(1.5 * index))
    return Study(
        X, T, X[:, 0] - 2 * np.tanh(index) + T * effect + 0.3 * rng.normal(size=rows), effect
    )


def clusters(rng, rows=480):
    """Schools of 20 are randomised. A school's number and its wealth are covariates."""
    school, schools = np.arange(rows) // 20, rows // 20
    wealth, own = rng.normal(size=(2, schools))[:, school]
    X = np.column_stack([rng.normal(size=(rows, 2)), wealth, school])
    T = rng.permutation(np.arange(schools) % 2)[school]
    Y = X[:, 0] + 0.3 * wealth + 0.5 * own + 0.5 * T + rng.normal(size=rows)
    return Study(X, T, Y, np.full(rows, 0.5), {"groups": school})


def heavy_tails(rng, rows=500):
    """Most of the effect on the mean comes from stretching a long upper tail."""
    X = rng.normal(size=(rows, 4))
    T = draw(rng, expit(0.5 * X[:, 0]))
    Y = X[:, 0] + (1 + T) * rng.lognormal(size=rows) + rng.standard_t(3, rows)
    return Study(X, T, Y, np.full(rows, np.exp(0.5)))


def codes(rng, rows=900):
    """Sixty clinics, known by their numbers, differ in whom they treat and in their outcomes."""
    clinic, quality = rng.integers(60, size=rows), rng.normal(size=60)
    X = np.column_stack([rng.normal(size=(rows, 2)), clinic])
    T = draw(rng, expit(quality[clinic]))
    return Study(X, T, X[:, 0] + quality[clinic] + T + rng.normal(size=rows), np.ones(rows))


def rare_events(rng, rows=800):
    """One row in twenty is treated, and expects about one event in that arm."""
    X = rng.normal(size=(rows, 3))
    T, risk = draw(rng, np.full(rows, 0.05)), expit(-3.4 + 0.5 * X[:, 0])
    return Study(X, T, draw(rng, risk * (1 - 0.3 * T)), -0.3 * risk)


def missing(rng, rows=400):
    """The treated with the largest effects are the likeliest to have no outcome: 28% in all."""
    X = rng.normal(size=(rows, 4))
    T, effect = rng.integers(2, size=rows), 1 + X[:, 0]
    Y = X[:, 0] + X[:, 1] + T * effect + rng.normal(size=rows)
    return Study(X, T, np.where(draw(rng, T * expit(X[:, 0] - 1.15)), np.nan, Y), effect)


def arms(rng, rows=600):
    """Three arms. The rows of the one that is not asked about differ from the others."""
    X = rng.normal(size=(rows, 4))
    T = (np.outer(X[:, 0], [0, -0.4, 0.8]) + rng.gumbel(size=(rows, 3))).argmax(1)
    effect = 1 + X[:, 0] + 0.3 * X[:, 1]
    return Study(X, T, X[:, 0] + (T == 1) * effect - (T == 2) + rng.normal(size=rows), effect)


def survey(rng, rows=400):
    """Rows with large effects are oversampled, and weighted down."""
    whole = trial(rng, 2 * rows)
    chance = 0.2 + 0.6 * expit(2 * whole.X[:, 1])
    kept = draw(rng, chance) > 0
    return Study(*(part[kept] for part in whole[:4]), {"sample_weight": 1 / chance[kept]})


def controls(rng, rows=400):
    """The confounder is only a control, and changes the effect too."""
    X, W = rng.normal(size=(rows, 2)), rng.normal(size=rows)
    T, effect = draw(rng, expit(W)), 1 + 0.5 * X[:, 1]
    Y = 2 * W + T * (effect + 0.5 * W) + rng.normal(size=rows)
    return Study(X, T, Y, effect, {"W": W[:, None]})


def dose(rng, rows=200):
    """Confounded, and with the outcomes of a fifth of the rows missing, mostly at high doses."""
    X = rng.normal(size=(rows, 3))
    T, size = expit(0.5 * X[:, 0] + 1.2 * rng.normal(size=rows)), 2 + 0.5 * X[:, 1]
    Y = X[:, 0] + size * np.sqrt(T) + 0.5 * rng.normal(size=rows)
    effect = size * np.diff(np.sqrt(DOSES), axis=0)[0]
    return Study(X, T, np.where(draw(rng, T * expit(X[:, 1] - 0.5)), np.nan, Y), effect)


def dose_confounded(rng, rows=300):
    """The level falls from one shelf to another just where doses rise, and noise is slight."""
    X = rng.normal(size=(rows, 6))
    index = X[:, 0] + X[:, 2] - 0.5 * X[:, 3] + 0.5 * X[:, 4]
    T = expit(0.7 * index + 0.8 * rng.normal(size=rows))
    Y = X[:, 0] - 2 * np.tanh(index) + 2 * T + 0.2 * rng.normal(size=rows)
    return Study(X, T, Y, np.ones(rows))


def dose_clusters(rng, rows=240):
    """Each site of 10 rows has one dose."""
    site, X = np.arange(rows) // 10, rng.normal(size=(rows, 2))
    T, own = rng.random(rows // 10)[site], rng.normal(size=rows // 10)[site]
    Y = X[:, 0] + 2 * T + 0.5 * own + 0.5 * rng.normal(size=rows)
    return Study(X, T, Y, np.ones(rows), {"groups": site})


def dose_codes(rng, rows=240):
    clinic, quality = rng.integers(15, size=rows), rng.normal(size=15)
    X = np.column_stack([rng.normal(size=(rows, 2)), clinic])
    T = expit(0.7 * quality[clinic] + rng.normal(size=rows))
    return Study(
        X, T, X[:, 0] + quality[clinic] + 2 * T + 0.5 * rng.normal(size=rows), np.ones(rows)
    )


STUDIES = (
    trial, confounded, clusters, heavy_tails, codes, rare_events, missing, arms, survey, controls,
    dose, dose_confounded, dose_clusters, dose_codes,
)  # fmt: skip


def subgroup(study):
    return study.X[:, 1] > 0.5


def truths(simulate):
    """The population's average effect, and its subgroup's."""
    study = simulate(np.random.default_rng(0), POPULATION)
    weights = study.design.get("sample_weight", np.ones(len(study.T)))
    return [np.average(study.effect, weights=weights * rows) for rows in (1, subgroup(study))]


def covers(interval, truth):
    return np.mean((interval[0] <= truth) & (truth <= interval[1]))


def with_arms(simulate, seeds):
    """DiscoCATE's averages are UnitEffect's, so the trial scores its units' intervals instead."""
    whole, part = truths(simulate)
    for seed in seeds:
        study, new = (simulate(np.random.default_rng([seed, k])) for k in (1, 2))
        kind = DiscoCATE if simulate is trial else UnitEffect
        model = kind(random_state=seed).fit(study.Y, study.T, X=study.X, **study.design)
        kept = subgroup(new)
        if simulate is survey:
            # A new sample has no weights, so it must be drawn from the population itself.
            kept = subgroup(new := trial(np.random.default_rng([seed, 2])))
        yield (
            covers(model.ate_interval(T1=1), whole),
            covers(model.ate_interval(study.X[subgroup(study)], T1=1), part),
            covers(model.ate_interval(new.X[kept], T1=1), part),
            covers(model.effect_interval(study.X, T1=1), study.effect),
            model.heterogeneity(T1=1).p_value < 0.05,
            model.ate(T1=1) - whole,
            model.ate_stderr(T1=1),
        )


def with_doses(simulate, seeds):
    """Through the learner, which trains the replications in one stack."""
    whole, part = truths(simulate)
    studies = [simulate(np.random.default_rng([seed, 1])) for seed in seeds]
    tables = [Rows(s.X, s.T[:, None], s.Y, unit=s.design.get("groups")) for s in studies]
    tasks = [
        Task(rows, rows.take(slice(0)), seed) for rows, seed in zip(tables, seeds, strict=True)
    ]
    models = DoseUnit(support=False).fit_many(tasks, "cpu")
    for seed, study, model in zip(seeds, studies, models, strict=True):
        groups = [s.X[subgroup(s)] for s in (study, simulate(np.random.default_rng([seed, 2])))]
        populations = [model.population_of(X, Sample.of(len(X))) for X in groups]
        average, doses = model.average(*DOSES), np.repeat(DOSES, len(study.X), axis=1)
        yield (
            covers(average.interval(), whole),
            *(covers(model.average(*DOSES, each).interval(), part) for each in populations),
            covers(model.effects(study.X, *doses).interval(), study.effect),
            np.nan,
            average.value[0] - whole,
            average.error[0],
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    count, *names = sys.argv[1:] or [200]
    header(
        "Study", "Average", "Subgroup", "New subgroup", "Units", "Effects differ", "Bias",
        "Deviation", "Standard error",
    )  # fmt: skip
    for simulate in (each for each in STUDIES if not names or each.__name__ in names):
        run = with_doses if simulate.__name__.startswith("dose") else with_arms
        # The first seeds of a short run are not among those of the full one.
        found = np.array([*run(simulate, range(10 * int(count), 11 * int(count)))], float)
        *shares, bias, error = found.mean(0)
        shown = ("" if np.isnan(share) else f"{share:.1%}" for share in shares)
        row(simulate.__name__, *shown, bias, found[:, -2].std(), error)
