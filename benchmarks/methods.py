"""Our estimators and their peers behind one face, so that one harness times them all.

Each function fits a sample, and returns `Answers`. It imports its own libraries, so that a
process pays for no other method's.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from samples import DOSES

NGBOOST_ROUNDS = 500


class Answers(NamedTuple):
    point: Callable
    interval: Callable | None = None
    serial: Callable = lambda: None
    """Turns off a pool of workers that would only slow the answer for one row."""
    factor: float = 1.0
    """Multiplies every time, where a part of the work stood for the whole."""


def unit_regressor(X, _, y):
    from unitmech import UnitRegressor

    model = UnitRegressor(random_state=0).fit(X, y)
    return Answers(model.predict, model.predict_interval)


def ngboost(X, _, y):
    """Each round costs the same, so on a long table a tenth of the rounds stands for all."""
    from ngboost import NGBRegressor

    rounds = NGBOOST_ROUNDS // (10 if len(X) > 10_000 else 1)
    model = NGBRegressor(n_estimators=rounds, random_state=0, verbose=False).fit(X, y)
    return Answers(
        model.predict,
        lambda X: model.pred_dist(X).dist.interval(0.9),
        factor=NGBOOST_ROUNDS / rounds,
    )


def boosting(X, _, y):
    from sklearn.ensemble import HistGradientBoostingRegressor

    return Answers(HistGradientBoostingRegressor(random_state=0).fit(X, y).predict)


def unit_effect(X, treated, y):
    from unitmech import UnitEffect

    model = UnitEffect(random_state=0).fit(y, treated, X=X)
    return Answers(model.effect, model.effect_interval)


def disco_cate(X, treated, y):
    from unitmech import DiscoCATE

    model = DiscoCATE(random_state=0).fit(y, treated, X=X)
    return Answers(model.effect, model.effect_interval)


def causal_forest(X, treated, y):
    from sklearn.ensemble import RandomForestClassifier

    model = _forest(RandomForestClassifier, discrete_treatment=True).fit(y, treated, X=X)
    return Answers(model.effect, model.effect_interval, lambda: _one_worker(model))


def dose_response(X, doses, y):
    from unitmech import DoseResponse

    model = DoseResponse(random_state=0).fit(y, doses, X=X)
    return Answers(lambda X: model.curves(X, DOSES))


def spline_forest(X, doses, y):
    """The causal forest on a cubic spline of the dose. Its curves have no level."""
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.preprocessing import SplineTransformer

    spline = SplineTransformer(n_knots=4, include_bias=False).fit(doses[:, None])
    model = _forest(RandomForestRegressor).fit(y, spline.transform(doses[:, None]), X=X)
    basis = spline.transform(DOSES[:, None]).T
    return Answers(
        lambda X: model.const_marginal_effect(X) @ basis, serial=lambda: _one_worker(model)
    )


def dose_boosting(X, doses, y):
    """The dose is one more feature."""
    predict = boosting(np.c_[X, doses], None, y).point

    def curves(X):
        pairs = np.c_[X.repeat(len(DOSES), 0), np.tile(DOSES, len(X))]
        return predict(pairs).reshape(len(X), -1)

    return Answers(curves)


def _forest(treatment_model, **settings):
    from econml.dml import CausalForestDML
    from sklearn.ensemble import RandomForestRegressor

    shared = {"random_state": 0, "n_jobs": -1}
    return CausalForestDML(
        model_y=RandomForestRegressor(min_samples_leaf=5, **shared),
        model_t=treatment_model(min_samples_leaf=5, **shared),
        **shared,
        **settings,
    )


def _one_worker(model):
    for forest in model.model_cate.estimators_:
        forest.n_jobs = 1
