"""What the methods share, against plain linear algebra, scipy and scikit-learn."""

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import minimize
from sklearn.linear_model import BayesianRidge

from unitmech.errors import CellError
from unitmech.methods.base import attempt, with_survivors
from unitmech.methods.folds import deal_folds, training_rows
from unitmech.methods.gaussian import Cholesky, Moments, regress, repaired, solve
from unitmech.methods.noise import student_by_likelihood, student_by_quantiles
from unitmech.methods.parallel import map_chunks
from unitmech.methods.scaling import Scaling
from unitmech.methods.stacking import stacking_weights


@pytest.mark.parametrize("stack", [(), (7,)])
def test_the_factor_solves_and_whitens_one_matrix_or_one_a_unit(stack):
    rng = np.random.default_rng(0)
    root, rows = rng.normal(size=(*stack, 5, 9)), rng.normal(size=(*stack, 3, 5))
    inverse, factor = np.linalg.inv(root @ root.mT), Cholesky.of(root @ root.mT)
    np.testing.assert_allclose(factor.solve(rows.mT), inverse @ rows.mT)
    white = factor.whiten(rows)
    np.testing.assert_allclose(white @ white.mT, rows @ inverse @ rows.mT)


def test_the_posterior_is_the_textbook_one():
    rng = np.random.default_rng(0)
    X, y, precision = rng.normal(size=(30, 4)), rng.normal(size=30), rng.uniform(1, 5, 4)
    fit = solve(Moments.of(X[:9], y[:9]) + Moments.of(X[9:], y[9:]), precision, 0.7)
    covariance = np.linalg.inv(X.T @ X / 0.7 + np.diag(precision))
    np.testing.assert_allclose(fit.root @ fit.root.T, covariance, atol=1e-9)
    np.testing.assert_allclose(fit.mean, covariance @ X.T @ y / 0.7, atol=1e-9)


def test_one_group_agrees_with_scikit_learns_bayesian_ridge():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(80, 20))
    y = X @ rng.normal(0, 0.2, 20) + rng.normal(size=80)
    peer = BayesianRidge(fit_intercept=False, tol=1e-9).fit(X, y)
    fit = regress(Moments.of(X, y), np.zeros(20, int))
    np.testing.assert_allclose(fit.mean, peer.coef_, atol=2e-3)
    assert fit.noise == pytest.approx(1 / peer.alpha_, rel=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_stacking_weights_solve_the_constrained_problem(seed):
    rng = np.random.default_rng(seed)
    errors, anchor = rng.normal(size=(6, 4)), rng.dirichlet(np.ones(4))
    given = {"anchor": anchor, "noise": 3.0} if seed % 2 else {}
    anchor, noise = given.get("anchor", np.full(4, 0.25)), given.get("noise", np.mean(errors**2))
    peer = minimize(
        lambda w: np.sum((errors @ w) ** 2) / noise + 0.5 * np.sum((w - anchor) ** 2),
        anchor,
        bounds=[(0, 1)] * 4,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        tol=1e-12,
    )
    np.testing.assert_allclose(stacking_weights(errors, 0.5, **given), peer.x, atol=1e-4)


@pytest.mark.parametrize("noise", [1e-30, 1e-6])
def test_a_model_with_no_error_takes_the_whole_blend(noise):
    errors = np.random.default_rng(0).normal(size=(200, 3)) * [1, 0, 2]
    np.testing.assert_allclose(stacking_weights(errors, 120, noise=noise), [0, 1, 0], atol=1e-5)


def test_both_fits_of_a_student_law_find_it():
    draws = 2 * np.random.default_rng(7).standard_t(3, 50_000)
    assert student_by_quantiles(draws) == pytest.approx((2, 3), rel=0.1)
    (log_scale,), freedom = student_by_likelihood(draws[:3000], np.ones((3000, 1)))
    peer = stats.t.fit(draws[:3000], floc=0)
    assert (freedom, 0, np.exp(log_scale)) == pytest.approx(peer, rel=0.01)


def test_a_scaling_restores_what_it_did_not_clip():
    seen = np.column_stack([np.arange(5.0), [0, 0, 0, 0, 1]])
    scaling, new = Scaling.for_distances(seen), np.array([[6.0, 0], [6.5, 0], [1, -3]])
    np.testing.assert_allclose(scaling.spread, [np.sqrt(2), 1])
    np.testing.assert_allclose(
        scaling.restore(scaling(new)), [[6, 0], [6, 0], [1, -0.5]], atol=1e-9
    )
    assert scaling.within_limits(new).tolist() == [True, False, False]
    assert Scaling.by_moments(seen).clipped(2)(new).max() == 2


@pytest.mark.parametrize("rows", [0, 3, 8, 21])
def test_chunks_change_no_answer(rows):
    left, right = np.random.default_rng(rows).normal(size=(2, rows, 2))
    total, first = map_chunks(lambda a, b: (a + b, a[:, 0]), left, right, size=4)
    assert np.array_equal(total, left + right) and np.array_equal(first, left[:, 0])


def test_a_group_is_held_out_whole_and_arms_are_dealt_evenly():
    school = np.random.default_rng(0).integers(20, size=400)
    fold = deal_folds(school % 2, 5, seed=0, groups=school.astype(str))
    for held_out, (rows, _) in enumerate(training_rows(fold, seed=0)):
        assert sorted(rows) == np.flatnonzero(fold != held_out).tolist()
        unseen = np.setdiff1d(school, school[rows])
        assert np.bincount(unseen % 2).tolist() == [2, 2]


def test_a_failed_task_keeps_its_place_and_spares_the_others():
    def prepare(value):
        if value < 0:
            raise CellError("negative")
        return value

    results = with_survivors(np.cumsum, [attempt(prepare, value) for value in (1, -1, 2)])
    assert [*map(str, results)] == ["1", "negative", "3"]


def test_a_gram_matrix_that_rounding_spoiled_is_still_solved():
    design = np.random.default_rng(0).normal(size=(4, 6))
    exact = Moments.of(design, design[:, 0])
    spoiled = exact.gram - 1e-9 * np.eye(6)
    assert np.linalg.eigvalsh(repaired(spoiled)).min() > 0
    fit = solve(Moments(spoiled, exact.cross, exact.total, 4), np.full(6, 1e-3), 1e-8)
    assert design @ fit.mean == pytest.approx(design[:, 0], abs=1e-5)
