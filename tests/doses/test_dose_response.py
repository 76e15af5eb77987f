"""DoseResponse, as a user calls it, with doses from 100 to 300 and outcomes in the thousands."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import expit
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from unitmech import DoseResponse
from unitmech.errors import InputError
from unitmech.estimators.dose_response import SupportWarning
from unitmech.learners.dose_unit import DoseUnit
from unitmech.methods.base import Task
from unitmech.methods.dose.model import CurveEnsemble
from unitmech.rows import LEAST_DENSITY, Rows
from unitmech.worlds.dose import GappedDoses

pytestmark = pytest.mark.filterwarnings("ignore::unitmech.estimators.dose_response.SupportWarning")

WORLD = GappedDoses(shape="wave")
ALONG = np.linspace(0.02, 0.98, 40)
GRID = 100 + 200 * ALONG


def mean(X, doses):
    return 5000 + 1000 * WORLD.mean(X, (doses - 100) / 200)


def sample(rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 8))
    doses = 100 + 200 * WORLD.doses(X, rng)
    return rng.normal(mean(X, doses)[:, 0], 300), doses[:, 0], X


NEW_Y, NEW_T, NEW = sample(1500, 1)


@pytest.fixture(scope="module")
def model():
    y, t, X = sample(600, 0)
    return DoseResponse(random_state=0).fit(y, t, X=X)


def test_curves_are_close_to_the_truth_where_supported(model):
    errors = (model.curves(NEW, GRID) - mean(NEW, GRID))[model.support(NEW, GRID)]
    assert np.sqrt(np.mean(errors**2)) < 0.2 * mean(NEW, GRID).std()


def test_flags_agree_with_the_exact_density(model):
    flags, exact = model.support(NEW, GRID), WORLD.density(NEW, ALONG) >= LEAST_DENSITY
    assert np.mean(flags == exact) > 0.88 > exact.mean() + 0.1
    assert not model.support(NEW, [50, 227, 350]).any()
    assert not model.support(NEW[:5] + 100, GRID).any()


def test_laws_cover_new_outcomes(model):
    low, high = model.predict_dist(NEW, NEW_T[:, None])[:, 0].interval(0.9)
    assert 0.86 < np.mean((low < NEW_Y) & (high > NEW_Y)) < 0.94


def test_the_band_holds_the_population_curve_and_is_narrow(model):
    band, true = model.population_curve(GRID, alpha=0.01), mean(sample(20_000, 2)[2], GRID).mean(0)
    assert np.mean((band.low < true) & (true < band.high)) > 0.9
    assert np.median(band.high - band.low) < 0.25 * np.ptp(true)
    np.testing.assert_allclose(band.estimate, model.curves(sample(600, 0)[2], GRID).mean(0))
    contrast = model.population_effect(T0=GRID[10], T1=GRID[[10, 20]], alpha=0.01)
    assert contrast.low[0] == contrast.high[0] == 0
    assert contrast.low[1] < true[20] - true[10] < contrast.high[1]


@pytest.mark.parametrize("dose", [60.0, 133.0, 250.0, 310.0, NEW_T[:50]])
def test_slopes_agree_with_finite_differences(model, dose):
    difference = model.effect(NEW[:50], T0=dose - 1e-4, T1=dose + 1e-4) / 2e-4
    np.testing.assert_allclose(model.marginal_effect(dose, NEW[:50]), difference, atol=1e-4)


def test_every_way_of_asking_gives_the_same_curve(model):
    X, doses = NEW[:7], NEW_T[:7]
    curves = model.curves(X, doses)
    np.testing.assert_allclose(model.curves(X, np.tile(doses, (7, 1))), curves)
    np.testing.assert_allclose(model.predict(X, doses[:, None]), np.diag(curves))
    np.testing.assert_allclose(model.predict_dist(X, doses.tolist()).mean(), curves)
    np.testing.assert_allclose(
        model.effect(X, T0=doses[0], T1=doses), np.diag(curves) - curves[:, 0]
    )
    np.testing.assert_allclose(model.curves(X[3:4], doses), curves[3:4])


def test_each_unit_is_abducted_once_whatever_is_asked(model, monkeypatch):
    counts, abduct = [], CurveEnsemble.__call__
    monkeypatch.setattr(
        CurveEnsemble, "__call__", lambda self, X: counts.append(len(X)) or abduct(self, X)
    )
    belief = model.abduct(NEW[:9])
    belief.curves(GRID), belief.respond(GRID), belief.marginal_effect(150), belief.support(GRID)
    model.curves(NEW[:4], GRID)
    assert counts == [9, 4]


def test_an_answer_outside_the_support_is_announced(model):
    with pytest.warns(SupportWarning, match="3 of 6 doses"):
        model.curves(np.zeros((3, 8)), [180, 400])


def test_a_saved_model_answers_alike(model, tmp_path):
    model.save(tmp_path / "model")
    loaded = DoseResponse.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.curves(NEW[:5], GRID), model.curves(NEW[:5], GRID))
    np.testing.assert_array_equal(loaded.population_curve(GRID), model.population_curve(GRID))
    with pytest.raises(NotFittedError):
        clone(model).curves(NEW, GRID)


def test_a_frame_with_text_and_gaps_is_encoded_and_a_slip_is_trimmed():
    rng = np.random.default_rng(3)
    site, t = rng.choice(["north", "south"], 150), rng.random(150)
    X = pd.DataFrame({"site": site, "age": np.where(t < 0.1, np.nan, rng.random(150))})
    y = (
        np.where(site == "north", 2, -1) * t
        + 0.1 * rng.normal(size=150)
        + 1e6 * (np.arange(150) < 2)
    )
    fitted = DoseResponse(steps=50, estimand="location", random_state=0).fit(y, t, X=X)
    new = pd.DataFrame({"age": [0.5, np.nan], "site": ["north", "south"]})
    np.testing.assert_allclose(fitted.effect(new, T0=0.2, T1=0.7), [1, -0.5], atol=0.15)


def test_a_yes_or_no_outcome_gets_probabilities_and_none_is_trimmed():
    rng = np.random.default_rng(5)
    X, t, doses = rng.normal(size=(300, 1)), rng.random(300), np.linspace(0, 1, 21)
    y = np.where(rng.random(300) < expit(14 * (t - 0.5) + X[:, 0]), "yes", "no")
    fitted = DoseResponse(steps=30, random_state=0).fit(y, t, X=X)
    belief, true = fitted.abduct(X), expit(14 * (doses - 0.5) + X)
    curves, band = belief.curves(doses), fitted.population_curve(doses)
    assert (curves.min(), curves.max(), band.low.min(), band.high.max()) == (0, 1, 0, 1)
    assert np.mean((band.low <= true.mean(0)) & (true.mean(0) <= band.high)) > 0.85
    assert fitted.population_effect(T0=0.05, T1=0.95).high == 1
    assert not fitted.cautions_
    law = belief.respond(doses)
    np.testing.assert_allclose(1 - law.cdf(0), curves, atol=1e-12)
    assert set(law.sample(1, 0).ravel()) == {0, 1}
    difference = belief.effect(T0=t - 1e-7, T1=t + 1e-7) / 2e-7
    np.testing.assert_allclose(belief.marginal_effect(t), difference, atol=1e-4)


def test_a_fit_and_a_long_tables_answers_are_the_same_on_one_thread_and_on_two():
    y, t, X = sample(5000, 6)
    rows, before, found = Rows(X, t[:, None], y), torch.get_num_threads(), []
    task = Task(rows.take(slice(60)), rows.take(slice(0)), 0)
    try:
        for threads in (1, 2):
            torch.set_num_threads(threads)
            found.append(DoseUnit(steps=4, support=False).fit(task).abduct(X).coordinates[0])
            assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(before)
    np.testing.assert_array_equal(*found)


def test_randomised_doses_need_no_covariates_to_ask_several():
    t = np.linspace(0, 1, 40)
    fitted = DoseResponse(steps=4, random_state=0).fit(3 * t, t)
    np.testing.assert_allclose(fitted.predict(None, [0.2, 0.5]), [0.6, 1.5], atol=0.1)
    np.testing.assert_allclose(fitted.effect(T0=0.2, T1=[0.4, 0.8]), [0.6, 1.8], atol=0.1)


def test_noisy_rows_get_wider_laws():
    rng = np.random.default_rng(4)
    X, t = rng.normal(size=(250, 2)), rng.random((250, 1))
    rows = Rows(X, t, X[:, 0] + 0.1 * np.exp(2 * t[:, 0]) * rng.normal(size=250))
    fitted = DoseUnit(steps=30, support=False).fit(Task(rows, rows.take(slice(0)), 0))
    quiet, loud = fitted.abduct(X).respond(np.array([[0.1, 0.9]])).scale.mean(0)
    assert loud / quiet == pytest.approx(np.exp(1.6), rel=0.3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"T": NEW_T.round(-4)}, "at least 3"),
        ({"T": np.r_[np.nan, NEW_T[1:]]}, "NaN"),
        ({"T": ["low"] * 1500}, "must hold numbers"),
        ({"T": NEW_T[:5], "Y": NEW_Y[:5], "X": NEW[:5]}, "5 rows"),
        ({"Y": NEW_Y[:-1]}, "1499 values"),
        ({"Y": 0 * NEW_Y}, "varies"),
        ({"X": NEW[:-1]}, "1,499 rows of X"),
        ({"groups": NEW_T > 200}, "2 clusters"),
    ],
)
def test_bad_rows_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        DoseResponse().fit(**{"Y": NEW_Y, "T": NEW_T, "X": NEW} | change)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda model: model.effect(T0=150, T1=200), "Pass X"),
        (lambda model: model.curves(NEW, []), "list of doses"),
        (lambda model: model.curves(NEW, np.ones((3, 2))), "a row for each"),
        (lambda model: model.curves(NEW, [np.inf]), "infinity"),
        (lambda model: model.curves(NEW[:, :3], GRID), "3 features"),
        (lambda model: model.curves(NEW, np.ones(400_000)), "over the limit"),
        (lambda model: model.effect(NEW, T0=GRID, T1=200), "40 values"),
        (lambda model: model.population_curve(GRID, alpha=95), "alpha"),
        (lambda model: model.population_effect(T0=GRID, T1=GRID[:2]), "in pairs"),
    ],
)
def test_bad_questions_are_refused(model, ask, message):
    with pytest.raises(InputError, match=message):
        ask(model)
