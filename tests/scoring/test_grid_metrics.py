from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from support import drawn, predicted, scores

from unitmech.errors import InputError
from unitmech.laws import Point, gaussian
from unitmech.methods.base import Prediction

SMALL = {"train": 600, "validation": 200, "test": 400, "evidence": 8, "queries": 5}


def test_intervals_are_scored_against_the_oracles_inside_and_outside_the_support():
    draw = drawn("bilinear", units=200, query_range=0.3)
    oracle, inside = draw.truth.grid, draw.truth.supported
    exact = scores("curve_intervals", draw, Prediction(oracle[:, 0], oracle.affine(1e-9, 1)))
    assert (exact["grid_coverage"], exact["width_ratio"]) == pytest.approx((0.9, 1))
    shift, factor = np.where(inside, 0.1, 0.3), np.where(inside, 1, 2)
    law = oracle.rebuild(oracle.location + shift, oracle.scale * factor)
    found = scores("curve_intervals", draw, Prediction(law[:, 0], law))
    assert (found["outside_error"], found["outside_width"]) == pytest.approx((3, 2))
    assert scores("curve_intervals", draw, Prediction(law[:, 0], Point(law.location))) == {}


def test_the_energy_score_has_its_closed_form_and_prefers_the_true_coupling():
    draw, zeros = drawn("bilinear", units=50), np.zeros((20_000, 2))
    draw = replace(draw, truth=replace(draw.truth, grid=gaussian(zeros, 1)))
    independent = Prediction(Point(zeros[:, 0]), gaussian(zeros, 1))
    # About their mean, two outcomes are half of their difference each: a CRPS, of deviation 2^-0.5.
    expected = stats.halfnorm.mean() / 2
    assert scores("joint", draw, independent)["energy_score"] == pytest.approx(expected, rel=0.02)
    shared = np.random.default_rng(0).normal(size=(8, 20_000, 1)).repeat(2, -1)
    coupled = replace(independent, extras={"joint_draws": shared})
    found = scores("joint", draw, coupled)["energy_score"]
    assert found == pytest.approx(np.sqrt(2) * expected, rel=0.02)


@pytest.mark.parametrize(
    ("use", "settings", "correlation"),
    [
        ("carried_residual", {"loss": "gaussian"}, (0.999, 1.001)),
        ("updated_unit", {}, (0.1, 0.99)),
        ("sampled_unit", {"update": True}, (0.1, 0.99)),
    ],
)
def test_joint_draws_have_the_marginals_before_any_update(use, settings, correlation):
    draw = drawn("same_unit", **SMALL)
    test = replace(draw.public.test, query=0 * draw.public.test.query)
    draw = replace(draw, public=replace(draw.public, test=test))
    prediction = predicted(draw, use, hidden=[8], budget={"epochs": 3}, **settings)
    draws = prediction.extras["joint_draws"]
    ranks = prediction.factual.cdf(draws[..., 2])
    assert stats.kstest(ranks.ravel(), "uniform").statistic < 0.06
    each = [np.corrcoef(draws[:, unit, 1], draws[:, unit, 2])[0, 1] for unit in range(100)]
    assert correlation[0] < np.mean(each) < correlation[1]


def test_the_error_on_a_units_own_curve_is_the_spread_of_its_state():
    draw = drawn("random_treatment", unit_scale=0.5)
    oracle, own = draw.truth.grid, Point(draw.truth.extras["unit_curves"])
    assert scores("unit_curve", draw, Prediction(own[:, 0], own)) == {"unit_curve_error": 0}
    blind = scores("unit_curve", draw, Prediction(oracle[:, 0], oracle))
    assert blind["unit_curve_error"] == pytest.approx(0.6745 * 0.5 * 1.25**0.5, rel=0.25)
    with pytest.raises(InputError, match="seals units' states"):
        scores("unit_curve", drawn("bilinear", units=50), Prediction(own[:, 0], own))
