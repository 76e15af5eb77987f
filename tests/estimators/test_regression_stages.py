import numpy as np
import pytest
import torch
from torch.distributions import MultivariateNormal

from unitmech import UnitRegressor
from unitmech.errors import CellError
from unitmech.learners.imported import Pooled
from unitmech.learners.regression import UnitRegressorLearner
from unitmech.methods.base import Task
from unitmech.methods.folds import deal_folds
from unitmech.methods.regression import gaussian_process, smoothing
from unitmech.methods.regression.gaussian_process import Kernel
from unitmech.methods.regression.labels import Labels
from unitmech.methods.regression.pilot import fit_pilot
from unitmech.methods.regression.preprocessing import DistinctRows, Features
from unitmech.methods.regression.thresholds import find_subgroups
from unitmech.rows import Rows


def plain(X, y):
    return Rows(X, X[:, :0], y)


def pilot(X, y):
    return fit_pilot(DistinctRows.of(plain(X, y), np.ones(len(y))), False, 0)


def test_the_closed_forms_match_autograd_and_refitting():
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(25, 3)), Labels.of(rng.normal(size=25), np.ones(25))
    settings = torch.tensor(0.3 * rng.normal(size=len(Kernel.prior(3, 25))), dtype=torch.float32)
    kernel, y = Kernel(3, settings.requires_grad_()), torch.tensor(labels.outcome)
    rows, noise = kernel.embed(torch.tensor(Features.fit(X)(X))), kernel.noise(y)
    gaps = ((rows.place[:, None] - rows.place).square().sum(2) + 1e-24).sqrt()
    matern = (1 + gaps + gaps**2 / 3) * (2 * kernel.named["amplitude"] - gaps).exp()
    covariance = matern + rows.terms.flatten(1) @ rows.terms.flatten(1).T + 1 + noise.diag()
    cost = -MultivariateNormal(0 * y, covariance).log_prob(y)

    solved = smoothing._solve(kernel, rows, labels, noise.detach().numpy(), np.zeros(25))
    (expected,) = torch.autograd.grad(cost, settings, retain_graph=True)
    np.testing.assert_allclose(
        smoothing._gradient(kernel, rows, noise, solved), expected, atol=1e-4
    )
    pull = torch.linalg.solve(covariance[1:, 1:], covariance[0, 1:]).detach()
    assert solved.location[0] == pytest.approx(pull @ y[1:])
    assert solved.variance[0] == pytest.approx((covariance[0, 0] - pull @ covariance[0, 1:]).item())


def test_blocks_of_a_long_table_fit_and_judge_all_its_rows(monkeypatch):
    monkeypatch.setattr(gaussian_process, "WHOLE_ROWS", 200)
    monkeypatch.setattr(gaussian_process, "BLOCK_ROWS", 200)
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, (1100, 2))
    truth = np.sin(2 * X[:, 0]) * X[:, 1]
    y = truth[:600] + 0.05 * rng.normal(size=600) + 6 * (np.arange(600) < 60)
    features = Features.fit(X[:600])(X)
    fitted, held = smoothing.smooth(features[:600], Labels.of(y, np.ones(600)), 0)
    assert len(fitted.blocks) == 4
    assert np.std(fitted.mean(features[600:]) - truth[600:]) < 0.06
    assert held.trust[:60].max() < 0.01
    assert held.trust[60:].mean() > 0.98


def test_a_change_point_is_found_where_there_is_one_and_nowhere_else():
    rng = np.random.default_rng(0)
    X = rng.random((400, 3))
    smooth = np.sin(3 * X[:, 0]) + 0.1 * rng.normal(size=400)
    assert len(pilot(X, smooth).evidence.thresholds) == 0
    thresholds = pilot(X, smooth + 2 * (X[:, 1] > 0.41)).evidence.thresholds
    np.testing.assert_allclose(thresholds, [[1, 0.41]], atol=0.01)


def test_a_rare_subgroup_with_extreme_outcomes_is_learned_and_not_condemned():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 4))
    corner = (X[:, 0] > 0.9) & (X[:, 2] > 0.8)
    truth = 15 * corner + X[:, 1]
    y = truth[:500] + 0.3 * rng.normal(size=500)
    model = UnitRegressor(random_state=0).fit(X[:500], y)
    assert np.median(abs(model.predict(X[500:]) - truth[500:])[corner[500:]]) < 1
    assert model.bad_label_probability_[corner[:500]].mean() < 0.1


@pytest.mark.parametrize("share", [0.03, 0.1, 0.4])
def test_bad_labels_that_strike_at_random_form_no_subgroup(share):
    rng = np.random.default_rng(1)
    for _ in range(30):
        trust = 1.0 * (rng.random(400) > share)
        subgroups = find_subgroups(rng.normal(size=(400, 8)), rng.normal(size=400), trust)
        assert not subgroups.trusted.any()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_multiplicative_outcome_is_smoothed_on_a_warped_scale(sign):
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (400, 4))
    y = sign * np.exp(X.sum(1) + 0.05 * rng.normal(size=400))
    found = pilot(X[:120], y[:120])
    level = found.process.mean(found.evidence(X[120:]))
    assert found.process.warp is not None
    assert np.std(level - found.outcome(y[120:])) < 0.2 * found.outcome(y).std()


def test_the_rarer_of_two_peaks_is_not_taken_for_mislinking():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 3))
    high = rng.random(400) < 1 / (1 + np.exp(-2 * X[:, 0]))
    y = np.where(high, 10 + 3 * rng.normal(size=400), 2 + 0.7 * rng.normal(size=400))
    assert pilot(X, y).held.trust.mean() > 0.95


@pytest.mark.parametrize("rows", [2, 5, 23])
def test_folds_are_even_and_alike(rows):
    fold = deal_folds(np.arange(rows), 5, seed=rows)
    assert np.ptp(np.bincount(fold)) <= 1
    assert sorted(fold[:5]) == list(range(min(rows, 5)))


@pytest.mark.parametrize("abduction", ["gaussian", "cauchy"])
def test_a_task_gives_the_same_bits_alone_and_beside_others(abduction):
    def task(seed, spread=1):
        X = spread * np.random.default_rng(seed).normal(size=(70, 3))
        rows = plain(X, X[:, 0] + X[:, 1] ** 2)
        return Task(rows.take(slice(50)), rows.take(slice(50, None)), seed)

    learner, tasks = (
        UnitRegressorLearner(abduction=abduction, epochs=5),
        [task(0), task(1, 0), task(2)],
    )
    _, failed, beside = learner.fit_many(tasks, "cpu")
    assert isinstance(failed, CellError)
    laws = [each.predict(tasks[0].train, None).factual for each in (beside, learner.fit(tasks[2]))]
    np.testing.assert_array_equal(laws[0].arrays(), laws[1].arrays())


def test_a_pooled_peer_sees_the_validation_rows():
    train, validation = (plain(np.zeros((2, 1)), np.full(2, value)) for value in (0.0, 4.0))
    predictor = Pooled(path="sklearn.dummy.DummyRegressor").fit(Task(train, validation, 0))
    np.testing.assert_array_equal(predictor.predict(train, None).factual.location, 2)
