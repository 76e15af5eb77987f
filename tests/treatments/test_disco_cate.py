import tracemalloc

import numpy as np
import pytest
from scipy import integrate, stats
from treatments.samples import rmse, study

from unitmech import DiscoCATE
from unitmech.errors import InputError
from unitmech.methods.binary.outcome import EFFECT, fit_stepwise
from unitmech.methods.binary.study import Study
from unitmech.methods.binary.weighting import (
    DonorCells,
    Inversion,
    Neighbours,
    StepBasis,
    choose_bandwidth,
    divergence,
)


@pytest.mark.parametrize("seed", range(3))
def test_divergences_match_their_integrals(seed):
    first, second = np.random.default_rng(seed).uniform(0.3, 2, (2, 2))
    p, q = stats.cauchy(*first), stats.cauchy(*second)
    kl = integrate.quad(lambda u: p.pdf(u) * (p.logpdf(u) - q.logpdf(u)), -np.inf, np.inf)[0]
    assert divergence(first, second, "cauchy") == pytest.approx(kl, abs=1e-6)
    grid = np.linspace(-30, 30, 4001)
    shared = np.trapezoid(
        np.sqrt(stats.norm.pdf(grid, *first) * stats.norm.pdf(grid, *second)), grid
    )
    assert divergence(first, second, "gaussian") == pytest.approx(-np.log(shared), abs=1e-6)


@pytest.mark.parametrize(
    "settings", [{}, {"abduction": "cauchy"}, {"route": "inversion"}], ids=lambda s: str(s)
)
def test_effects_are_the_weighted_scores_and_cover_their_estimand(settings):
    X, t, y, effect = study(1200)
    estimator = DiscoCATE(random_state=0, **settings).fit(y, t, X=X)
    new, _, _, truth = study(300, seed=1)
    weights = estimator.weights(new)
    np.testing.assert_allclose(weights.sum(1), 1)
    np.testing.assert_allclose(weights @ estimator.scores_, estimator.effect(new))
    np.testing.assert_allclose(1 / (weights**2).sum(1), estimator.effective_sample_size(new))
    assert rmse(estimator.effect(new), truth) < 0.3
    low, high = estimator.effect_interval(new)
    assert np.mean((low < truth) & (truth < high)) > 0.9
    low, high = estimator.soft_population_interval(new)
    assert np.mean((low < weights @ effect) & (weights @ effect < high)) > 0.8


def test_a_huge_bandwidth_gives_the_average_and_its_standard_error():
    X, t, y, _ = study(300)
    estimator = DiscoCATE(bandwidth=1e12, random_state=0).fit(y, t, X=X)
    np.testing.assert_allclose(estimator.effect(X[:5]), estimator.ate(), atol=1e-6)
    np.testing.assert_allclose(
        estimator.soft_population_stderr(X[:5]), stats.sem(estimator.scores_), 0.02
    )


def test_the_outcomes_units_change_nothing():
    X, t, y, _ = study(150)
    plain, tiny = (DiscoCATE(random_state=0).fit(y * unit, t, X=X) for unit in (1, 2.0**-100))
    np.testing.assert_allclose(tiny.effect(X) * 2.0**100, plain.effect(X), atol=1e-5)


def test_a_donors_outcome_never_reaches_the_models_that_weigh_it():
    X, t, y, _ = study(200)
    fold = np.arange(200) % 4
    before, after = (
        [
            model.predict(X.T, EFFECT)
            for model in fit_stepwise(Study.of(X.T, t * 1.0, outcome, fold, 0))
        ]
        for outcome in (y, y + 9 * (fold == 2))
    )
    assert [np.array_equal(*pair) for pair in zip(before, after, strict=True)] == [0, 0, 1, 0]


def test_weights_compare_whole_beliefs_and_not_centres():
    cells = DonorCells.of(np.zeros(3), np.array([1.0, 2.0, 9.0]), np.zeros(3, int), np.zeros(3))
    weights = Neighbours(cells, "gaussian", 0.2).weights(np.zeros((1, 1)), np.ones((1, 1)))[0]
    expected = np.exp(-np.log(np.array([2 / 2, 5 / 4, 82 / 18])) / 2 / 0.2)
    np.testing.assert_allclose(weights, expected / expected.sum(), rtol=1e-5)


def test_cells_keep_memory_small_and_stay_near_the_exact_weights():
    rng = np.random.default_rng(0)
    location, deviation = rng.normal(size=100_000), rng.uniform(0.2, 0.3, 100_000)
    scores, units = np.sin(location) + rng.normal(size=100_000), np.linspace(-2, 2, 9)[:, None]
    tracemalloc.start()
    cells = DonorCells.of(location, deviation, np.arange(100_000) % 5, scores)
    route = Neighbours(cells, "gaussian", bandwidth := choose_bandwidth(cells, "gaussian"))
    value = route.summarise(units.repeat(5, 1), np.full((9, 5), 0.25))[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    exact = np.exp(-divergence((units, 0.25), (location, deviation), "gaussian") / bandwidth)
    np.testing.assert_allclose(value, exact @ scores / exact.sum(1), atol=0.02)
    assert peak < 30e6


@pytest.mark.parametrize("family", ["gaussian", "cauchy"])
def test_the_operator_is_the_basis_averaged_over_a_belief(family):
    basis, levels = (
        StepBasis(np.linspace(-1, 1, 4), 0.3, family),
        (np.arange(20_000) + 0.5) / 20_000,
    )
    law = stats.norm(0.4, 0.5) if family == "gaussian" else stats.cauchy(0.4, 0.6745 * 0.5)
    sampled = basis.means(law.ppf(levels), 0 * levels).mean(0)
    np.testing.assert_allclose(basis.means(np.array(0.4), np.array(0.5)), sampled, atol=1e-3)


def test_inversion_undoes_the_blur_of_wide_beliefs():
    rng = np.random.default_rng(0)
    location, deviation = rng.uniform(-3, 3, 20_000), np.full(20_000, 0.6)
    scores = np.sin(1.5 * rng.normal(location, deviation))
    fit, state = Inversion.fit(location, deviation, scores, "gaussian"), np.linspace(-2, 2, 30)
    blurred = np.sin(1.5 * state) * np.exp(-((1.5 * 0.6) ** 2) / 2)
    assert rmse(fit.curve(state), np.sin(1.5 * state)) < rmse(blurred, np.sin(1.5 * state)) / 3
    assert 1 < fit.condition < fit.unridged_condition


def test_bad_settings_and_huge_requests_are_refused(monkeypatch):
    X, t, y, _ = study(100)
    with pytest.raises(InputError, match="route"):
        DiscoCATE(route="trees").fit(y, t, X=X)
    monkeypatch.setattr("unitmech.estimators.disco_cate.MAX_WEIGHTS", 1000)
    with pytest.raises(InputError, match="at most 10 rows"):
        DiscoCATE(random_state=0).fit(y, t, X=X).weights(X)
