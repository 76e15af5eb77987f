import numpy as np
import pytest
from scipy import stats

from unitmech.worlds.bilinear import BilinearWorld


@pytest.mark.parametrize("law", ["cauchy", "gaussian"])
def test_sampled_outcomes_follow_the_oracle(law):
    world = BilinearWorld(law=law, units=3000, unit_scale=0.3)
    rows = world.draw(1, None).public.train
    oracle = world.oracle(rows.evidence, rows.query)[np.diag_indices(len(rows))]
    assert stats.kstest(oracle.cdf(rows.y), "uniform").pvalue > 0.01


def test_the_split_and_the_grid_have_the_declared_sizes_and_test_outcomes_are_sealed():
    draw = BilinearWorld().draw(0, None)
    public = draw.public
    assert [len(public.train), len(public.validation), len(public.test)] == [3600, 1200, 1200]
    assert draw.truth.grid.shape == (1200, 21)
    assert public.test.outcome is None


def test_without_heterogeneity_all_units_share_one_curve():
    assert (
        np.ptp(BilinearWorld(heterogeneity=0).draw(0, None).truth.grid.location, axis=0).max() == 0
    )


def test_narrow_support_keeps_the_grid_and_marks_what_lies_outside():
    draw = BilinearWorld(query_range=0.3).draw(0, None)
    assert abs(draw.public.train.query).max() <= 0.3
    assert draw.public.grid[draw.truth.supported[0], 0] == pytest.approx(np.linspace(-0.3, 0.3, 7))
