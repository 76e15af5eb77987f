from pathlib import Path

import numpy as np
import pytest
import torch
from scipy import stats

from unitmech.laws import Mixture, Stable
from unitmech.learners.networks import InspectedUnit
from unitmech.methods.base import Task
from unitmech.models.unit import source_gaps
from unitmech.scoring.base import Case
from unitmech.scoring.latent import LatentDiagnostics, effective_slopes, median_and_mad
from unitmech.worlds.base import Folders
from unitmech.worlds.table import TableWorld

DRAW = TableWorld(dataset="diabetes").draw(0, Folders(Path(), Path()))
TASKS = [Task(DRAW.public.train, DRAW.public.validation, seed) for seed in range(3)]


def learner(epochs=5, **settings):
    budget = {"epochs": epochs, "patience": epochs, "batch_size": 64, "learning_rate": 0.003}
    return InspectedUnit(hidden=(16,), budget=budget, **settings)


def measure(learner):
    prediction = learner.fit(TASKS[0]).predict(DRAW.public.test, None)
    return LatentDiagnostics().measure(Case(prediction, DRAW.public, DRAW.truth))


@pytest.mark.parametrize("abduction", ["cauchy", "gaussian"])
def test_only_a_closed_query_channel_gives_the_factual_form(abduction):
    closed = measure(learner(abduction=abduction, query="none"))
    assert closed["factual_form_gap"] < 1e-5
    assert "slope_size" not in closed
    assert measure(learner(abduction=abduction))["factual_form_gap"] > 0.05


@pytest.mark.parametrize(("alpha", "law"), [(1, stats.cauchy), (2, stats.norm)])
def test_the_penalty_measures_mass_as_scipy_does(alpha, law):
    reference = law(0.3, 0.7 * np.sqrt(alpha))
    expected = [reference.cdf(0) - 0.5, reference.cdf(1) - reference.cdf(-1) - 0.5]
    gaps = source_gaps(torch.full((1, 1, 1), 0.3), torch.full((1, 1, 1), 0.7), alpha)
    assert gaps.ravel().tolist() == pytest.approx(expected, abs=1e-6)


def test_the_penalty_fixes_the_median_and_mad():
    assert measure(learner(60, source_penalty=10))["source_offset"] < 0.25
    assert measure(learner(60))["source_offset"] > 0.4


def test_a_penalised_fit_does_not_depend_on_its_neighbours():
    alone = learner(source_penalty=10).fit(TASKS[1])
    stacked = list(learner(source_penalty=10).fit_many(TASKS, "cpu"))[1]
    first, second = (each.predict(DRAW.public.test, None).factual for each in (alone, stacked))
    assert np.array_equal(first.arrays(), second.arrays())


def test_median_and_mad_match_samples():
    law = Mixture(Stable([[-2, 0, 5]], [[0.2, 1, 0.5]], 1), 1 / 3)
    draws = law.sample(200_000, 0)
    expected = np.median(draws), stats.median_abs_deviation(draws)[0]
    assert np.ravel(median_and_mad(law)) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("alpha", [1, 2])
def test_effective_slopes_match_slopes_of_sampled_sources(alpha):
    rng = np.random.default_rng(alpha)
    location, scale = rng.normal(size=(5, 3)), rng.uniform(0.1, 1, (5, 3))
    slopes = rng.normal(size=(4, 2))
    extras = {"latent_location": location, "latent_scale": scale, "mechanism_slopes": slopes}
    sampled = (
        slopes[0] + Stable(location, scale, alpha).sample(40_000, 0).reshape(-1, 3) @ slopes[1:]
    )
    levels = np.array([0.25, 0.5, 0.75])
    law = effective_slopes(extras | {"latent_alpha": np.array([alpha])})
    assert law.quantile(levels[:, None]) == pytest.approx(np.quantile(sampled, levels, 0), abs=0.04)
