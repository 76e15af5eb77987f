from sklearn.utils.estimator_checks import parametrize_with_checks

from unitmech import UnitRegressor


@parametrize_with_checks([UnitRegressor(epochs=3, members=2)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
