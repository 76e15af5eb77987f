import numpy as np
import pytest
from scipy import stats

from unitmech.errors import InputError
from unitmech.laws import Transformed, cauchy, gaussian, stack
from unitmech.laws.scores import point_errors
from unitmech.pipeline.stages.archive import Archive, writing

CENTRE, SCALE = np.array([-0.5, 0.3, 1.0]), np.array([0.4, 1.0, 0.7])
LEVELS = np.array([[0.02], [0.3], [0.5], [0.9]])
GRID = np.linspace(-9, 9, 3601)
NORMAL = stats.norm(CENTRE, SCALE)


def lognormal():
    standard = Transformed(gaussian(0, 1), GRID, GRID, CENTRE, SCALE)
    return Transformed(standard, GRID, np.exp(GRID))


def censored(base=gaussian):
    """At 0 and at 2."""
    return Transformed(base(CENTRE, SCALE), np.array([0.0, 2.0]), np.array([0.0, 2.0]))


def yes_or_no():
    return Transformed(gaussian(CENTRE, SCALE), np.array([-1.0, 0, 0, 1]), np.array([0.0, 0, 1, 1]))


def test_an_exponential_curve_gives_scipys_lognormal():
    law, peer = lognormal(), stats.lognorm(SCALE, scale=np.exp(CENTRE))
    values = np.array([[0.3], [1.1], [4.0]])
    np.testing.assert_allclose(law.log_density(values), peer.logpdf(values), atol=3e-3)
    np.testing.assert_allclose(law.cdf(values), peer.cdf(values), atol=1e-5)
    np.testing.assert_allclose(law.quantile(LEVELS), peer.ppf(LEVELS), 1e-5)
    np.testing.assert_allclose(law.mean(), peer.mean(), 4e-3)
    np.testing.assert_allclose(law.variance(), peer.var(), 0.01)
    np.testing.assert_allclose(law.source_of(peer.ppf(0.9)), stats.norm.ppf(0.9), 1e-4)


def test_the_ends_of_a_curve_are_atoms_and_nothing_lies_beyond():
    law, values = censored(), np.array([[-1], [0], [1], [2], [3]])
    expected = [0 * SCALE, NORMAL.cdf(0), NORMAL.pdf(1), NORMAL.sf(2), 0 * SCALE]
    np.testing.assert_allclose(np.exp(law.log_density(values)), expected, atol=1e-12)
    expected = [0 * SCALE, NORMAL.cdf(0), NORMAL.cdf(1), 1 + 0 * SCALE, 1 + 0 * SCALE]
    np.testing.assert_allclose(law.cdf(values), expected)
    np.testing.assert_allclose(law.source_of(0), NORMAL.ppf(NORMAL.cdf(0) / 2))


def test_a_step_gives_a_probit():
    law, chance = yes_or_no(), NORMAL.sf(0)
    np.testing.assert_allclose(law.mean(), chance, atol=1e-3)
    np.testing.assert_allclose(law.variance(), chance * (1 - chance), atol=1e-3)
    masses = np.exp(law.log_density([[0], [0.5], [1]]))
    np.testing.assert_allclose(masses, [1 - chance, 0 * chance, chance])
    np.testing.assert_allclose(law.sample(20_000, seed=0).mean(0), chance, atol=0.01)


def test_a_bounded_curve_gives_a_cauchy_law_a_mean():
    survival = stats.cauchy(CENTRE, SCALE).sf(np.linspace(0, 2, 2001)[:, None])
    expected = np.trapezoid(survival, dx=0.001, axis=0)
    np.testing.assert_allclose(censored(cauchy).mean(), expected, atol=5e-3)


def test_it_is_moved_mirrored_indexed_and_stacked_like_any_law():
    law = lognormal()
    for factor, levels in ((2, LEVELS), (-2, 1 - LEVELS)):
        moved = law.affine(3, factor)
        np.testing.assert_allclose(moved.quantile(LEVELS), 3 + factor * law.quantile(levels))
        np.testing.assert_allclose(moved.mean(), 3 + factor * law.mean())
    with pytest.raises(InputError, match="all positive or all negative"):
        law.affine(0, [1, -1, 1])
    np.testing.assert_allclose(stack([law, law[::-1]]).mean().T, [law.mean(), law.mean()[::-1]])
    assert law[1].mean() == pytest.approx(law.mean()[1])


def test_a_stage_can_store_it_and_scores_its_mean(tmp_path):
    with writing(tmp_path / "laws") as put:
        put("law", lognormal())
    law = Archive(tmp_path / "laws")["law"]
    assert point_errors(law, lognormal().mean())["rmse"] == 0
    assert point_errors(law, lognormal().location)["mae"] == 0
