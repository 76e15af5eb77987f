"""The tridiagonal form against dense Gaussian algebra, and gradients against differences."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import optimize, stats

from unitmech.methods.panel.likelihood import Events, Posterior
from unitmech.methods.panel.network import PanelNetwork
from unitmech.methods.panel.outliers import BadEvents
from unitmech.methods.panel.variance import Components, _loss


def random_series(seed, events=24):
    """Uneven units, one of a single event, a tie in time, and outcomes that are not known."""
    rng = np.random.default_rng(seed)
    unit, time = (
        np.r_[0, np.sort(rng.integers(1, 4, events - 1))],
        np.sort(rng.uniform(0, 6, events)),
    )
    time[-1] = time[-2]
    outcome, mean, *loadings = rng.normal(size=(5, events))
    outcome[[3, 9]] = np.nan
    return Events(unit, time, outcome, mean, np.array(loadings), *rng.uniform(0.2, 1, (2, events)))


def dense(series):
    process = np.exp(-abs(series.time[:, None] - series.time))
    signal = series.loadings.T @ series.loadings + np.outer(series.serial, series.serial) * process
    return signal + np.diag(series.noise**2)


@pytest.mark.parametrize("seed", range(4))
def test_the_loss_and_the_predictions_are_those_of_a_multivariate_t(seed):
    series, freedom = random_series(seed), 5
    posterior = Posterior(series, freedom)
    centre, scale, *_ = posterior.left_out()
    for loss, unit in zip(posterior.loss(), np.unique(series.unit), strict=True):
        own = series.take(series.unit == unit)
        covariance, known, asked = dense(own), own.known, ~own.known
        among, residual = covariance[known][:, known], (own.outcome - own.mean)[known]
        law = stats.multivariate_t(own.mean[known], among, df=freedom)
        assert loss == pytest.approx(-law.logpdf(own.outcome[known]), abs=1e-5)
        gain = np.linalg.solve(among, covariance[known][:, asked]).T
        variance = np.diag(covariance[asked][:, asked] - gain @ covariance[known][:, asked])
        stretch = (freedom + residual @ np.linalg.solve(among, residual)) / (freedom + known.sum())
        found = (part[series.unit == unit][asked] for part in (centre, scale))
        expected = own.mean[asked] + gain @ residual, np.sqrt(stretch * variance)
        np.testing.assert_allclose([*found], expected, atol=1e-5)


def test_the_gradient_by_the_variance_components():
    series = random_series(0).take(np.arange(23))
    start = Components(np.triu(np.full((3, 3), 0.6)), 0.8, 0.9, 2, 9)
    differences = optimize.approx_fprime(start.vector(), lambda v: _loss(series, start.at(v))[0])
    np.testing.assert_allclose(_loss(series, start)[1], differences, atol=1e-5)


def test_the_gradient_by_the_networks_weights():
    model, rng = PanelNetwork(2, 1, 3, (4,), 0.5, 9.0), np.random.default_rng(0)
    length, rows = 4, 5
    series = rng.uniform(0.3, 1, (2, 6, length, rows))
    series[:, 0] = series[:, 0].cumsum(1)
    batch = {
        "evidence": rng.normal(size=(2, 2, rows)),
        "query": rng.normal(size=(2, length, rows)),
        "known": np.tile(np.arange(length)[:, None] <= np.arange(rows), (2, 1, 1)),
        "series": series.reshape(2, -1, rows),
        "share": np.ones((2, 1, rows)),
    }
    batch = {name: torch.tensor(values, dtype=torch.float32) for name, values in batch.items()}
    starts = [model.initial(rng) for _ in range(2)]
    weights = {
        n: torch.tensor(np.stack([s[n] for s in starts]), dtype=torch.float32) for n in starts[0]
    }
    for name in ("prior.1.bias", "mechanism.1.bias"):
        bias = weights[name].clone().requires_grad_()
        (slopes,) = torch.autograd.grad(model.objective(weights | {name: bias}, batch).sum(), bias)
        for output, step in enumerate(0.01 * torch.eye(bias.shape[1])[:, :, None]):
            up, down = (
                model.objective(weights | {name: weights[name] + s}, batch) for s in (step, -step)
            )
            np.testing.assert_allclose(
                slopes[:, output, 0], (up - down) / 0.02, rtol=0.02, atol=0.02
            )


@pytest.mark.parametrize(
    ("outcomes", "sound"),
    [
        ([1, 1.1, 0.9], [1, 1, 1]),
        ([1, 6, 0.9], [1, 0, 1]),
        ([1, 9999, 9999], [1, 0, 0]),
        ([1, 1.1, -1.5, 0.9, 1], [1, 1, 0, 1, 1]),
        ([9, 9.1, 8.9, 9, 9.1], [1, 1, 1, 1, 1]),
        ([900, 910, 880], [1, 1, 1]),
        ([1, 9999, 9999, 9999], [1, 0, 0, 0]),
        ([9, 9.1, 1e5, 9, 9.1, 8.9], [1, 1, 0, 1, 1, 1]),
    ],
)
def test_bad_events_are_told_from_unusual_units(outcomes, sound):
    ones = np.ones(len(outcomes) + 1)
    series = Events(
        0 * ones, ones, np.r_[outcomes, np.nan], 0 * ones, ones[None], 0 * ones, 0.2 * ones
    )
    posterior, found = BadEvents().judge(series, 8)
    np.testing.assert_array_equal(found[:-1].round(), sound)
    cleaned = replace(series, outcome=np.r_[np.where(sound, outcomes, np.nan), np.nan])
    assert posterior.left_out().centre[-1] == pytest.approx(
        Posterior(cleaned, 8).left_out().centre[-1], abs=0.03
    )
