"""Simulators that draw a new mechanism with each seed."""

import numpy as np
import pytest
from scipy import stats
from support import drawn

from unitmech.worlds.random_functions import RELEVANT, RandomFunctions

SMALL = {"train": 2000, "validation": 10, "test": 10, "evidence": 8, "queries": 5}


def linear_fit(draw):
    rows = draw.public.train
    return np.linalg.lstsq(np.c_[rows.evidence, rows.query], np.tanh(rows.y))[0]


@pytest.mark.parametrize(("use", "size"), [("bilinear", {}), ("same_unit", SMALL)])
def test_seeds_share_a_mechanism_only_under_a_coefficient_seed(use, size):
    def gap(**settings):
        first, second = (linear_fit(drawn(use, seed, **size, **settings)) for seed in (1, 2))
        return np.linalg.norm(first - second)

    assert gap(coefficient_seed=None) > 3 * gap()


@pytest.mark.parametrize(
    ("settings", "rank"),
    [
        ({}, 2),
        ({"curvature": 0.5}, 3),
        ({"query_features": 8, "coordinates": 2}, 2),
        ({"query_features": 8, "coordinates": 9}, 9),
    ],
)
def test_units_responses_have_the_rank_that_the_settings_give(settings, rank):
    curves = drawn("bilinear", units=500, **settings).truth.grid.location
    assert np.linalg.matrix_rank(curves - curves.mean(0)) == rank


def test_worlds_that_differ_off_the_diagonal_have_the_same_public_rows():
    down, up = (drawn("same_unit", **SMALL, off_diagonal=slope) for slope in (-1, 1))
    for part in ("train", "validation", "test"):
        one, other = (getattr(draw.public, part) for draw in (down, up))
        np.testing.assert_array_equal(np.c_[one.query, one.y], np.c_[other.query, other.y])
    test = up.public.test
    assert stats.spearmanr(test.query[:, 0], test.evidence[:, 0]).statistic == pytest.approx(1)
    gap = up.truth.grid.location - down.truth.grid.location
    np.testing.assert_allclose(gap, 2 * (up.public.grid.T - test.query), atol=1e-9)


def test_random_functions_are_standard_and_read_only_the_relevant_features():
    rng = np.random.default_rng(0)
    functions, features = RandomFunctions.draw(30, rng), rng.normal(size=(20_000, 9))
    values = functions(features)
    np.testing.assert_allclose([values.mean(0), values.std(0) - 1], 0, atol=0.12)
    np.testing.assert_array_equal(values, functions(features[:, :RELEVANT]))


@pytest.mark.parametrize(("noise", "law"), [("gaussian", stats.norm), ("cauchy", stats.cauchy)])
def test_a_hidden_state_and_its_noise_add_up_to_the_oracles_law(noise, law):
    draw = drawn("random_treatment", test_units=5000, unit_scale=0.8, noise_scale=0.3, noise=noise)
    own = np.arange(5000), draw.public.test.query[:, 0].astype(int)
    assert stats.kstest(draw.truth.grid[own].cdf(draw.truth.outcome), "uniform").pvalue > 0.01
    event = draw.truth.outcome - draw.truth.extras["unit_curves"][own]
    assert stats.kstest(event, law(0, 0.3).cdf).pvalue > 0.01


@pytest.mark.parametrize("seed", range(3))
def test_weighting_by_the_propensity_recovers_a_random_mechanisms_average_effect(seed):
    draw = drawn("random_treatment", seed, units=200_000, known_propensity=True)
    rows = draw.public.train
    treated, chance = rows.query[:, 0], rows.known["propensity"]
    weighted = np.mean(rows.y * (treated - chance) / (chance * (1 - chance)))
    assert weighted == pytest.approx(draw.truth.extras["average"][0], abs=0.1)


@pytest.mark.parametrize("form", ["product", "shifted", "network"])
def test_only_the_product_form_is_one_shape_times_a_scale(form):
    draw = drawn("random_doses", form=form, test_units=2000)
    curves, test = draw.truth.grid.location, draw.public.test
    assert (np.linalg.matrix_rank(curves - curves[:, :1], 1e-6) == 1) == (form == "product")
    pairs = zip(test.query[:, 0], curves, strict=True)
    means = [np.interp(dose, draw.public.grid[:, 0], curve) for dose, curve in pairs]
    assert np.std(draw.truth.outcome - means) == pytest.approx(0.5, abs=0.03)
    np.testing.assert_allclose(curves.mean(0), draw.truth.extras["population"], atol=0.2)
