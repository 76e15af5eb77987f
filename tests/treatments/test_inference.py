"""Errors and intervals, against textbook values and statsmodels."""

import numpy as np
import pytest
from scipy.special import expit

from unitmech.methods.binary.aipw import Scores, Target
from unitmech.methods.binary.heterogeneity import project, qini
from unitmech.methods.codes import Codes
from unitmech.methods.inference import Sample


def plain(treatment, outcome, sample=None, binary=False):
    """The scores of a difference in means."""
    blank = np.ones((len(outcome), 2))
    sample = sample or Sample.of(len(outcome))
    return Scores(
        treatment, outcome, blank, blank, blank, blank > 0, sample, 0, binary
    ).unadjusted()


def events(*arms):
    """From the control's and the treated's counts of events and rows."""
    outcome = np.concatenate([np.arange(rows) < count for count, rows in arms]).astype(float)
    return plain(np.repeat([0, 1], [rows for _, rows in arms]), outcome, binary=True).compare()


@pytest.mark.parametrize(
    "arms", [((27, 760), (0, 40)), ((48, 80), (56, 70)), ((0, 20), (10, 10)), ((3, 10), (9, 10))]
)
def test_a_difference_of_probabilities_gets_newcombes_interval(arms):
    proportion = pytest.importorskip("statsmodels.stats.proportion")
    expected = proportion.confint_proportions_2indep(*arms[1], *arms[0], method="newcomb")
    assert events(*arms).interval() == pytest.approx(expected, abs=0.01)


def test_a_risk_ratio_is_finite_with_no_events_and_tends_to_the_log_interval():
    ratio, low, high = events((27, 760), (0, 40)).ratio()
    assert (ratio, low) == (0, 0) and 2 < high < 3
    assert events((0, 40), (27, 760)).ratio() == pytest.approx((np.inf, 1 / high, np.inf))
    margin = 1.96 * np.sqrt(1 / 1000 - 1 / 10_000 + 1 / 1500 - 1 / 10_000)
    expected = 1.5 * np.exp([0, -margin, margin])
    assert events((1000, 10_000), (1500, 10_000)).ratio() == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_weighted_clustered_errors_are_those_of_statsmodels(seed):
    sm = pytest.importorskip("statsmodels.api")
    rng = np.random.default_rng(seed)
    groups, weights, x = rng.integers(25, size=400), rng.uniform(0.3, 3, 400), rng.normal(size=400)
    t = groups % 2
    y, sample = t + x + rng.normal(size=25)[groups], Sample.of(400, weights, groups)

    def peer(values, *columns):
        model = sm.WLS(values, sm.add_constant(np.column_stack(columns)), weights)
        return model.fit(cov_type="cluster", cov_kwds={"groups": groups})

    scores, line = plain(t, y, sample), peer(y, t)
    found = scores.compare()
    assert (found.value, found.error) == pytest.approx((line.params[1], line.bse[1]), rel=2e-3)
    assert 10 < found.freedom < 24
    # The third column is the first in other units, so it is left out.
    fit, kept = project(scores, 1, np.column_stack([1e6 + x, x**2, 3 * x]))
    line = peer(scores.values(), 1e6 + x, x**2)
    assert kept.tolist() == [0, 1]
    np.testing.assert_allclose(fit.coefficients.value, line.params, 1e-3)
    np.testing.assert_allclose(fit.coefficients.error[1:], peer(scores.values(), x, x**2).bse[1:])


def test_a_subgroup_is_the_comparison_of_its_own_rows():
    rng = np.random.default_rng(0)
    t, y, inside = rng.integers(2, size=2000), rng.normal(size=2000), rng.random(2000) < 0.2
    found = plain(t, y + 3 * t * inside).compare(target=Target.of(1.0 * inside))
    assert found.value == pytest.approx(plain(t[inside], (y + 3 * t)[inside]).compare().value)


def test_the_qini_curve_of_a_known_ranking():
    rng = np.random.default_rng(0)
    t, effect = rng.integers(2, size=40_000), rng.random(40_000)
    scores = plain(t, t * effect + 0.1 * rng.normal(size=40_000))
    found = qini(scores, 1, effect)
    np.testing.assert_allclose(found.gain.value, found.share - found.share**2 / 2, atol=0.005)
    assert found.area.value == pytest.approx(1 / 12, abs=0.003) and found.p_value < 1e-9
    tied = qini(scores, 1, 0 * effect)
    np.testing.assert_allclose(tied.gain.value, tied.share * scores.compare().value, atol=1e-9)
    assert tied.p_value == 1


def test_the_robustness_value_is_cinelli_and_hazletts_in_a_linear_model():
    rng = np.random.default_rng(0)
    t = np.arange(5000) % 2
    found = (scores := plain(t, 0.5 * t + rng.normal(size=5000))).compare()
    partial = found.value / found.error / np.sqrt(5000)
    expected = (np.sqrt(partial**4 + 4 * partial**2) - partial**2) / 2
    assert scores.robustness(found.value) == pytest.approx(expected, rel=1e-3)


def test_only_numbers_whose_order_means_nothing_are_codes():
    rng = np.random.default_rng(0)
    age, clinic, idle = rng.integers(60, size=(3, 3000))
    evidence = np.column_stack([age, clinic, idle, clinic + 0.5])
    t = rng.random(3000) < expit(np.sin(age / 10) + rng.normal(size=60)[clinic])
    codes = Codes.find(evidence, [t])
    assert codes.columns == [1]
    np.testing.assert_array_equal(codes(evidence)[:, 4:], np.eye(60)[clinic])
