import numpy as np
import pytest

from unitmech import UnitRegressor
from unitmech.methods.regression.pockets import find_pockets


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
def test_bad_labels_that_strike_at_random_form_no_pocket(share):
    rng = np.random.default_rng(1)
    for _ in range(30):
        trust = 1.0 * (rng.random(400) > share)
        pockets = find_pockets(rng.normal(size=(400, 8)), rng.normal(size=400), trust)
        assert not pockets.vouched.any()
