import numpy as np
import pytest
import torch
from scipy import stats
from torch.distributions import MultivariateNormal

from unitmech import UnitRegressor
from unitmech.errors import CellError
from unitmech.learners.imported import Pooled
from unitmech.learners.regression import UnitRegressorLearner
from unitmech.methods.base import Task
from unitmech.methods.folds import deal_folds
from unitmech.methods.regression import gaussian_process, smoothing
from unitmech.methods.regression.calibration import HeldOut, Likelihood, calibrate
from unitmech.methods.regression.gaussian_process import Kernel
from unitmech.methods.regression.outcome_law import Summary
from unitmech.methods.regression.preprocessing import Features, standardise
from unitmech.methods.regression.support import OutcomeSupport
from unitmech.rows import Rows


def plain(X, y):
    return Rows(X, X[:, :0], y)


def covariance_of(kernel, features):
    rows = kernel.embed(features)
    gaps = ((rows.place[:, None] - rows.place).square().sum(2) + 1e-24).sqrt()
    matern = (1 + gaps + gaps**2 / 3) * (2 * kernel.named["amplitude"] - gaps).exp()
    additive = rows.terms.flatten(1) @ rows.terms.flatten(1).T
    return matern + additive + 1 + kernel.noise() * torch.eye(len(features))


def test_the_kernels_gradient_matches_autograd():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50, 3)), torch.tensor(rng.normal(size=50))
    settings = torch.tensor(0.3 * rng.normal(size=len(Kernel.prior(3, 50))), dtype=torch.float32)
    kernel, features = Kernel(3, settings.requires_grad_()), torch.tensor(Features.fit(X)(X))
    cost = 0
    for rows, own in zip(features.chunk(2), y.chunk(2), strict=True):
        covariance, own = covariance_of(kernel, rows), own - own.mean()
        scale = own @ torch.linalg.solve(covariance, own) / 25
        cost -= MultivariateNormal(0 * own, scale * covariance).log_prob(own)
    (expected,) = torch.autograd.grad(cost, settings, retain_graph=True)
    found = smoothing._gradient(kernel, features, y, torch.ones(50), samples=2)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_held_out_prediction_is_that_of_the_other_rows():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(25, 3)), rng.normal(size=25)
    features = Features.fit(X)(X)
    process, held_out = smoothing.smooth(features, y, np.ones(25), np.ones(25), 0)
    covariance = covariance_of(process.kernel, torch.tensor(features)).numpy()
    pull = np.linalg.solve(covariance[1:, 1:], covariance[0, 1:])
    assert held_out[0] == pytest.approx(pull @ y[1:], abs=1e-5)


def test_blocks_of_a_long_table_fit_its_rows_and_ignore_doubted_ones(monkeypatch):
    monkeypatch.setattr(gaussian_process, "WHOLE_ROWS", 200)
    monkeypatch.setattr(gaussian_process, "BLOCK_ROWS", 200)
    rng = np.random.default_rng(0)
    X, bad = rng.uniform(-2, 2, (1200, 2)), np.arange(700) < 70
    truth, features = np.sin(2 * X[:, 0]) * X[:, 1], Features.fit(X[:700])(X)
    y = truth[:700] + 0.05 * rng.normal(size=700) + 6 * bad
    fitted, _ = smoothing.smooth(features[:700], y, np.ones(700), np.where(bad, 1e-6, 1), 0)
    assert len(fitted.blocks) == 4
    assert np.std(fitted.mean(features[700:]) - truth[700:]) < 0.06


def test_a_step_is_followed():
    rng = np.random.default_rng(0)
    X = rng.random((1400, 3))
    truth = np.sin(3 * X[:, 0]) + 2 * (X[:, 1] > 0.41)
    model = UnitRegressor(random_state=0).fit(X[:400], truth[:400] + 0.1 * rng.normal(size=400))
    near = abs(abs(X[400:, 1] - 0.41) - 0.02) < 0.01
    assert abs(model.predict(X[400:]) - truth[400:])[near].mean() < 0.1


def test_a_rare_subgroup_with_extreme_outcomes_is_learned_and_not_condemned():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 4))
    corner = (X[:, 0] > 0.9) & (X[:, 2] > 0.8)
    truth = 15 * corner + X[:, 1]
    y = truth[:500] + 0.3 * rng.normal(size=500)
    model = UnitRegressor(random_state=0).fit(X[:500], y)
    assert np.median(abs(model.predict(X[500:]) - truth[500:])[corner[500:]]) < 1
    assert model.bad_label_probability_[corner[:500]].mean() < 0.1


@pytest.mark.parametrize("sign", [1, -1])
def test_a_multiplicative_outcome_is_predicted_closely(sign):
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (400, 4))
    y = sign * np.exp(X.sum(1) + 0.05 * rng.normal(size=400))
    model = UnitRegressor(random_state=0).fit(X[:120], y[:120])
    assert np.std(model.predict(X[120:]) - y[120:]) < 0.2 * y.std()


@pytest.mark.parametrize(
    ("outcome", "bounds", "atoms"),
    [
        (np.linspace(-1, 2, 200), (-np.inf, np.inf), []),
        (np.geomspace(1, 500, 200), (0, np.inf), []),
        (np.linspace(0.1, 0.95, 200), (0, 1), []),
        (np.linspace(-1, 2, 200).clip(-0.5, 1.5), (-0.5, 1.5), [-0.5, 1.5]),
        (np.r_[np.linspace(-1, 2, 150), np.full(50, 0.25)], (-np.inf, np.inf), [0.25]),
        (np.repeat([0.1, 0.2, 0.4], 20), (0.1, 0.4), [0.1, 0.2, 0.3, 0.4]),
    ],
)
def test_bounds_atoms_and_lattices_are_found(outcome, bounds, atoms):
    support = OutcomeSupport.of(outcome, np.ones(len(outcome)))
    assert support.bounds == bounds
    assert support.values[1:][np.diff(support.values) == 0].tolist() == atoms


def held_out(outcome, prediction, spread):
    units = standardise(outcome)
    return HeldOut(outcome, np.ones(len(outcome)), units(prediction), spread), units


@pytest.mark.parametrize("ties", [np.round, lambda values: values.clip(1)])
def test_the_laws_gradient_matches_differences(ties):
    rng = np.random.default_rng(0)
    level, spread, noise = rng.normal(size=(3, 200))
    likelihood = Likelihood.of(*held_out(ties(np.exp(level + noise / 2)), np.exp(level), spread))
    size = len(np.concatenate(likelihood.start()))
    at = likelihood.start().moved(0.1 * rng.normal(size=size))
    expected = [
        likelihood.at(at.moved(step)).log_probability
        - likelihood.at(at.moved(-step)).log_probability
        for step in 1e-4 * np.eye(size)
    ]
    found = likelihood.gradients(likelihood.at(at)).T
    np.testing.assert_allclose(found, np.divide(expected, 2e-4), atol=1e-4)


def test_the_law_of_a_poisson_count_is_recovered_from_its_rate():
    rng = np.random.default_rng(0)
    rate, asked = np.exp(rng.normal(0.7, 0.7, 8000)), np.array([1.0, 2, 5])
    held, units = held_out(1.0 * rng.poisson(rate), rate, np.zeros(8000))
    law = calibrate(held, np.ones(8000), units)(Summary(units(asked), np.zeros(3)))
    counts = np.arange(12)[:, None]
    np.testing.assert_allclose(law.cdf(counts), stats.poisson(asked).cdf(counts), atol=0.03)


@pytest.mark.parametrize("rows", [2, 5, 23])
def test_folds_are_even_and_alike(rows):
    fold = deal_folds(np.arange(rows), 5, seed=rows)
    assert np.ptp(np.bincount(fold)) <= 1
    assert sorted(fold[:5]) == list(range(min(rows, 5)))


def test_a_task_gives_the_same_bits_alone_and_beside_others():
    def task(seed, spread=1):
        X = spread * np.random.default_rng(seed).normal(size=(70, 3))
        rows = plain(X, X[:, 0] + X[:, 1] ** 2)
        return Task(rows.take(slice(50)), rows.take(slice(50, None)), seed)

    learner, tasks = (
        UnitRegressorLearner(epochs=5),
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
