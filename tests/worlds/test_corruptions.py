import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unitmech.corruptions.outcomes import Outliers, Shuffle, ValueShuffle
from unitmech.errors import InputError
from unitmech.pipeline.stages.archive import fingerprint
from unitmech.pipeline.stages.corrupt import corrupt
from unitmech.worlds.bilinear import BilinearWorld


def test_level_four_tenths_moves_exactly_1920_outcomes_and_no_test_row():
    public = BilinearWorld().draw(0, None).public
    before = fingerprint(public.test)
    outcomes, masks = corrupt(public, Shuffle(), 0.4, seed=0)
    for split, count in (("train", 1440), ("validation", 480)):
        clean = getattr(public, split).y
        moved = np.flatnonzero(outcomes[split] != clean)
        assert len(moved) == count
        assert set(moved) == set(masks[split])
        assert sorted(outcomes[split]) == sorted(clean)
    assert fingerprint(public.test) == before


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 3), min_size=2, max_size=30), st.data())
def test_value_shuffle_changes_every_value_or_is_impossible(values, data):
    outcome, count = np.array(values, float), data.draw(st.integers(0, len(values)))
    possible = np.minimum(np.bincount(values), count // 2).sum() >= count
    if not possible:
        with pytest.raises(InputError, match="tie"):
            ValueShuffle().corrupt(outcome, count, 1, np.random.default_rng(0))
        return
    chosen, new = ValueShuffle().corrupt(outcome, count, 1, np.random.default_rng(0))
    assert len(set(chosen)) == count
    assert np.all(new != outcome[chosen])
    assert sorted(new) == sorted(outcome[chosen])


def test_outliers_move_half_up_and_half_down_by_clean_training_deviations():
    public = BilinearWorld(units=500, law="gaussian").draw(0, None).public
    outcomes, _ = corrupt(public, Outliers(), 0.1, seed=0)
    shifts = (outcomes["validation"] - public.validation.y) / public.train.y.std()
    assert np.sort(shifts) == pytest.approx([-5] * 5 + [0] * 90 + [5] * 5)


def test_one_row_cannot_be_shuffled():
    with pytest.raises(InputError, match="one row"):
        Shuffle().corrupt(np.arange(10.0), 1, 1, np.random.default_rng(0))
