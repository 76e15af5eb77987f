import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from unitmech.laws import Point, cauchy
from unitmech.methods.base import Prediction
from unitmech.scoring.base import Case
from unitmech.scoring.curves import CurveErrors
from unitmech.scoring.factual import LawScores, PointErrors
from unitmech.worlds.bilinear import BilinearWorld

DRAW = BilinearWorld(units=1000, query_range=0.3).draw(0, None)
OUTCOME = DRAW.truth.outcome


def case(factual, grid=None):
    return Case(Prediction(factual, grid), DRAW.public, DRAW.truth)


def test_factual_scores_agree_with_scipy_and_scikit_learn():
    location = DRAW.truth.grid.location[:, 10]
    cell, peer = case(cauchy(location, 0.4)), stats.cauchy(location, 0.4)
    low, high = peer.interval(0.8)
    expected = {
        "rmse": metrics.root_mean_squared_error(OUTCOME, location),
        "mae_scaled": metrics.mean_absolute_error(OUTCOME, location) / DRAW.public.train.y.std(),
        "median_error": metrics.median_absolute_error(OUTCOME, location),
        "nll": -peer.logpdf(OUTCOME).mean(),
        "pinball_90": metrics.mean_pinball_loss(OUTCOME, high, alpha=0.9),
        "pit_error": stats.kstest(peer.cdf(OUTCOME), "uniform").statistic,
        "coverage_80": np.mean((low <= OUTCOME) & (high >= OUTCOME)),
        "width_90": np.mean(peer.ppf(0.95) - peer.ppf(0.05)),
    }
    found = PointErrors().measure(cell) | LawScores().measure(cell)
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert set(found) == {*PointErrors.columns, *LawScores.columns}


def test_curve_error_is_kept_apart_inside_and_outside_the_support():
    shifted = DRAW.truth.grid.affine(np.where(DRAW.truth.supported, 0, 0.3), 1)
    found = CurveErrors().measure(case(Point(OUTCOME), shifted))
    errors = [found[f"curve_error{part}"] for part in ("", "_inside", "_outside")]
    assert errors == pytest.approx([0.2, 0, 0.3])
    assert found["cdf_error"] > 0.05
    exact = CurveErrors().measure(case(Point(OUTCOME), DRAW.truth.grid))
    assert exact["cdf_error"] == pytest.approx(0, abs=1e-12)


def test_a_point_prediction_gets_no_law_scores():
    assert LawScores().measure(case(Point(OUTCOME))) == {}
