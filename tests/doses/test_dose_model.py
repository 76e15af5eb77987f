"""The closed forms, against plain linear algebra and scipy."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import stats

from unitmech.methods.dose.basis import DoseBasis
from unitmech.methods.dose.noise import Noise, wild_excess
from unitmech.methods.dose.posterior import condition
from unitmech.methods.dose.prior import _JITTER, _PADDING_NOISE, CurvePrior, JointNormalLoss
from unitmech.methods.dose.support import DoseCells
from unitmech.methods.inference import Sample

ROWS = 60


@pytest.fixture(scope="module")
def fit():
    rng = np.random.default_rng(0)
    model, doses = CurvePrior(3, 24, ROWS, shapes=2, additive=2), rng.random(ROWS)
    columns = {
        "evidence": rng.normal(size=(ROWS, 3)),
        "basis": DoseBasis.fit(doses, 24)(doses),
        "outcome": rng.normal(size=ROWS),
        "noise_ratio": rng.uniform(0.5, 2, ROWS),
    }
    weights = {k: v + 0.2 * rng.normal(size=v.shape) for k, v in model.initial(rng).items()}
    return model, weights, columns


def dense(model, weights, evidence, basis):
    """The prior covariance of some rows' mean outcomes, the widening, and the noise variance."""
    tensors = {name: torch.tensor(part)[None] for name, part in weights.items()}
    prior, doses = model.prior(tensors), torch.tensor(basis.T)[None]
    embedded = prior.embed(torch.tensor(evidence.T)[None])
    gram = prior.gram(embedded, doses, embedded, doses)[0].numpy()
    return gram, basis @ model.unlearned(tensors)[0].numpy() @ basis.T, model.noise(tensors).item()


def test_the_posterior_is_the_gaussian_conditional(fit):
    model, weights, columns = fit
    posterior = condition(model, weights, columns, ROWS, columns["evidence"], Sample.of(ROWS))
    evidence, basis, outcome = columns["evidence"], columns["basis"], columns["outcome"]
    # Every unit is also asked at the first row's dose.
    asked = np.vstack([basis, np.tile(basis[0], (ROWS, 1))])
    gram, widening, noise = dense(model, weights, np.vstack([evidence, evidence]), asked)
    noises = np.diag(noise * columns["noise_ratio"])
    seen = gram[:ROWS, :ROWS] + noises
    expected = gram[ROWS:, :ROWS] @ np.linalg.solve(seen, outcome)
    np.testing.assert_allclose(posterior.abduction(evidence) @ basis[0], expected, atol=1e-4)

    for row in (0, 17):
        rest = np.delete(np.arange(ROWS), row)
        guess = gram[row, rest] @ np.linalg.solve(seen[np.ix_(rest, rest)], outcome[rest])
        assert posterior.residual[row] == pytest.approx(outcome[row] - guess, abs=1e-4)

    wide = gram + widening
    cross = wide[ROWS:, :ROWS].mean(0)
    variance = wide[ROWS:, ROWS:].mean() - cross @ np.linalg.solve(
        wide[:ROWS, :ROWS] + noises, cross
    )
    assert basis[0] @ posterior.covariance @ basis[0] == pytest.approx(variance, rel=1e-3)

    # The first unit's effect, from the dose of the second row to its own.
    gram, widening, _ = dense(model, weights, evidence[[*range(ROWS), 0]], basis[[*range(ROWS), 1]])
    wide, contrast = gram + widening, np.eye(ROWS + 1)[0] - np.eye(ROWS + 1)[-1]
    cross = contrast @ wide[:, :ROWS]
    variance = contrast @ wide @ contrast - cross @ np.linalg.solve(wide[:-1, :-1] + noises, cross)
    found = posterior.abduction.variances(evidence[:1], basis[:1] - basis[1:2])
    assert found == pytest.approx([variance], rel=1e-3)


def test_clusters_add_a_random_intercept_to_the_noise(fit):
    model, weights, columns = fit
    groups, evidence = np.arange(ROWS) % 7, columns["evidence"]
    gram, _, noise = dense(model, weights, evidence, columns["basis"])
    seen = gram + np.diag(noise * columns["noise_ratio"]) + (groups[:, None] == groups)
    clustered = replace(model, clustered=True), weights | {"log_cluster": np.zeros((1, 1))}
    units = condition(*clustered, columns, ROWS, evidence, Sample.of(ROWS, groups=groups)).units
    expected = gram @ np.linalg.solve(seen, columns["outcome"])
    np.testing.assert_allclose((units * columns["basis"]).sum(1), expected, atol=1e-4)


def test_with_few_landmarks_the_posterior_is_the_projected_process(fit):
    model, weights, columns = fit
    gram, _, noise = dense(model, weights, columns["evidence"], columns["basis"])
    projected = gram[:, :20] @ np.linalg.solve(gram[:20, :20], gram[:20])
    seen = projected + np.diag(noise * columns["noise_ratio"])
    coordinates = condition(
        model, weights, columns, 20, columns["evidence"], Sample.of(ROWS)
    ).abduction(columns["evidence"])
    fitted = (coordinates * columns["basis"]).sum(1)
    np.testing.assert_allclose(
        fitted, projected @ np.linalg.solve(seen, columns["outcome"]), atol=1e-4
    )


def test_the_loss_is_the_marginal_likelihood_and_ignores_padding(fit):
    model, weights, columns = fit
    tensors = {name: torch.tensor(part)[None] for name, part in weights.items()}
    batch = {k: torch.tensor(v.reshape(ROWS, -1).T)[None] for k, v in columns.items()}
    batch["share"] = (torch.arange(ROWS) < 50).double()[None, None]
    gram, _, noise = dense(model, weights, columns["evidence"][:50], columns["basis"][:50])
    normal = stats.multivariate_normal(cov=gram + np.diag(noise * columns["noise_ratio"][:50]))
    padding = 10 * np.log(_PADDING_NOISE) / 2
    loss = 50 * model.loss(tensors, batch).item() - padding + 25 * np.log(2 * np.pi)
    assert loss == pytest.approx(-normal.logpdf(columns["outcome"][:50]), rel=2e-3)


def test_the_likelihoods_gradient_is_autograds():
    rng = np.random.default_rng(0)
    root, values = (
        torch.tensor(rng.normal(size=(2, 70, 70))),
        torch.tensor(rng.normal(size=(2, 70))),
    )
    given = (root @ root.mT).requires_grad_(), torch.tensor(rng.random((2, 70)), requires_grad=True)
    signal, noise = given
    ours = JointNormalLoss.apply(signal.clone(), noise, values[..., None]).sum()
    covariance = signal + torch.diag_embed(noise + _JITTER * signal.diagonal(0, 1, 2).detach())
    theirs = -torch.distributions.MultivariateNormal(0 * values, covariance).log_prob(values).sum()
    torch.testing.assert_close(*(torch.autograd.grad(loss, given) for loss in (ours, theirs)))


@pytest.mark.parametrize("seed", range(4))
def test_the_basis_sums_to_one_and_its_slope_is_its_derivative(seed):
    doses = np.random.default_rng(seed).lognormal(0, 0.5 + seed / 2, 80).round(1)
    basis, span = DoseBasis.fit(doses, 24), np.ptp(doses)
    asked = np.r_[doses, np.linspace(doses.min() - span, doses.max() + span, 50)]
    step = 1e-8 * span
    np.testing.assert_allclose(basis(asked).sum(1), 1)
    differences = (basis(asked + step) - basis(asked - step)) / (2 * step)
    np.testing.assert_allclose(basis.slope(asked) * span, differences * span, 1e-3, 2e-3)
    assert np.abs(basis(asked)).max() < 3


def test_the_noise_model_finds_what_drives_the_scale_and_nothing_else():
    rng = np.random.default_rng(1)
    features, draws = rng.normal(size=(3000, 8)), rng.standard_t(5, 3000)
    noise = Noise.fit(0.3 * np.exp(0.5 * features[:, 2]) * draws, features)
    np.testing.assert_allclose(noise.slopes, 0.5 * np.eye(8)[2], atol=0.05)
    plain, (freedom, _, scale) = Noise.fit(draws, features), stats.t.fit(draws, floc=0)
    assert not plain.varies
    assert (plain.freedom, np.exp(plain.intercept)) == pytest.approx((freedom, scale), rel=0.01)


def test_only_wild_errors_on_both_sides_are_trimmed():
    rng, ones = np.random.default_rng(2), np.ones(1000)
    normal, wild = rng.normal(size=1000), np.r_[np.tile([-20, 20], 15), np.zeros(970)]
    assert not wild_excess(normal, ones).any()
    assert not wild_excess(normal + abs(wild), ones).any()
    assert np.abs(normal + wild - wild_excess(normal + wild, ones)).max() < 3.5


def test_doses_in_a_wide_gap_or_past_the_ends_were_never_seen():
    doses = np.r_[np.linspace(0, 4, 200), np.linspace(6, 10, 200)]
    seen = DoseCells.fit(doses).seen(np.array([-0.1, 0, 2.013, 4, 4.2, 5, 6, 10, 10.1]))
    assert seen.tolist() == [False, True, True, True, False, False, True, True, False]
