"""What every estimator promises. A new one needs a row in `SUBJECTS`."""

import pickle
from collections.abc import Callable
from dataclasses import FrozenInstanceError
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from estimators.released.cases import arm, curves, dosed, effect, regressor, table, treated
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import unitmech
from unitmech import DiscoCATE, PanelRegressor
from unitmech.errors import InputError
from unitmech.laws import Stable
from unitmech.laws.beliefs import Belief, Sampling

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TRAINING, NEW = table(80, mixed=True), table(9, mixed=True, seed=1)
FEW = Sampling(particles=256, tolerated=1)


class Subject(NamedTuple):
    """`answer` gives one number a row of X. The queries 0 and 1 suit every belief."""

    estimator: object
    fit: Callable
    answer: Callable


def regression(**settings):
    return Subject(
        regressor(**settings),
        lambda model, t: model.fit(t.X, dosed(t), query=t.uniform),
        lambda model, X: model.predict(X, query=0.5),
    )


def treatment(estimator, outcome):
    return Subject(
        estimator,
        lambda model, t: model.fit(outcome(t), arm(t), X=t.X),
        lambda model, X: model.effect(X),
    )


def dose(outcome):
    return Subject(
        curves(),
        lambda model, t: model.fit(outcome(t), t.uniform, X=t.X),
        lambda model, X: model.predict(X, 0.5),
    )


def panel():
    def named(X):
        return X.assign(unit=X.index // 4)

    return Subject(
        PanelRegressor(time="size", epochs=2, random_state=0),
        lambda model, t: model.fit(named(t.X), pd.Series(dosed(t))),
        lambda model, X: model.predict(named(X)),
    )


SUBJECTS = {
    "regressor": regression(),
    "cauchy regressor": regression(abduction="cauchy"),
    "point regressor": regression(abduction="point"),
    "effect": treatment(effect(), treated),
    "yes-or-no effect": treatment(effect(), lambda t: 1.0 * (treated(t) > 0.5)),
    "disco": treatment(effect(DiscoCATE), treated),
    "dose": dose(dosed),
    "yes-or-no dose": dose(lambda t: 1.0 * (dosed(t) > 1)),
    "panel": panel(),
}
# A panel's belief takes many events a unit, and tests/panels holds it to that.
ABDUCTING = [n for n, s in SUBJECTS.items() if hasattr(s.estimator, "abduct") and n != "panel"]
every_estimator = pytest.mark.parametrize("name", SUBJECTS)
every_belief = pytest.mark.parametrize("name", ABDUCTING)


@cache
def fitted(name):
    return SUBJECTS[name].fit(clone(SUBJECTS[name].estimator), TRAINING)


def answer(name, model, X=NEW.X):
    return SUBJECTS[name].answer(model, X)


def success(belief, query):
    """A dose's belief answers with a column for each dose."""
    return 1 - belief.respond(query).cdf(0.5).reshape(len(belief))


def test_every_public_estimator_is_a_subject():
    assert {type(each.estimator).__name__ for each in SUBJECTS.values()} == set(unitmech.ESTIMATORS)


@every_estimator
def test_an_unfitted_estimator_neither_answers_nor_saves(name, tmp_path):
    with pytest.raises(NotFittedError):
        answer(name, SUBJECTS[name].estimator)
    with pytest.raises(NotFittedError):
        SUBJECTS[name].estimator.save(tmp_path / "model")


@every_estimator
def test_a_seed_fixes_the_fit_and_the_settings_and_rows_are_left_alone(name):
    subject, rows = SUBJECTS[name], table(80, mixed=True)
    again = subject.fit(clone(subject.estimator), rows)
    np.testing.assert_array_equal(answer(name, again), answer(name, fitted(name)))
    assert again.get_params() == subject.estimator.get_params()
    assert rows.X.equals(table(80, mixed=True).X)


@every_estimator
def test_saving_and_pickling_keep_every_bit(name, tmp_path):
    model = fitted(name)
    model.save(tmp_path / "model")
    for copy in (type(model).load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(answer(name, copy), answer(name, model))
        assert vars(copy).keys() == vars(model).keys()


@every_estimator
def test_columns_are_found_by_name_and_rows_are_answered_apart(name):
    model = fitted(name)
    backwards = answer(name, model, NEW.X.iloc[:2:-1, ::-1])
    np.testing.assert_allclose(backwards, answer(name, model)[:2:-1], rtol=1e-4, atol=1e-5)
    with pytest.raises(InputError, match="'age' was there in training"):
        answer(name, model, NEW.X.drop(columns="age"))


@pytest.mark.parametrize("name", ["regressor", "effect", "disco", "dose", "panel"])
def test_the_same_labels_in_another_order_are_refused(name):
    rows = TRAINING._replace(X=TRAINING.X[::-1], uniform=pd.Series(TRAINING.uniform))
    with pytest.raises(InputError, match="same index labels in different orders"):
        SUBJECTS[name].fit(clone(SUBJECTS[name].estimator), rows)


@pytest.mark.parametrize("name", ["regressor", "effect", "disco", "dose"])
def test_answers_follow_the_units_of_the_outcome_and_ignore_those_of_a_covariate(name):
    def answers(unit):
        rows, model = table(80, mixed=False), clone(SUBJECTS[name].estimator)
        X, y = rows.X * [unit, 1], unit * treated(rows)
        if name == "regressor":
            return np.ravel(model.fit(X, y).predict_interval(X)) / unit
        if name == "dose":
            band = model.fit(y, rows.uniform, X=X).population_curve([0.5])[:3]
            law = model.predict_dist(X, [0.5])
            return np.r_[np.ravel(band), np.ravel(law.interval(0.9))] / unit
        ends = [*model.fit(y, arm(rows), X=X).effect_interval(X), model.ate_interval()]
        if name == "effect" and unit != 1:
            with pytest.raises(InputError, match="another unit"):
                model.abduct(X).update(1, y)
        law = model.predict_dist(X, 1).interval(0.9) if name == "effect" else [model.scores_]
        return np.concatenate([*ends, *law]) / unit

    plain = answers(1.0)
    for unit in (2.0**996, 2.0**-996):
        np.testing.assert_allclose(answers(unit), plain, rtol=1e-4, atol=1e-5)


@every_belief
def test_a_belief_is_read_only_and_keeps_no_hold_on_the_evidence(name):
    X = NEW.X.copy()
    belief = fitted(name).abduct(X)
    assert isinstance(belief, Belief)
    assert len(belief) == len(X)
    before = success(belief, 1)
    X["size"] += 5
    np.testing.assert_array_equal(success(belief, 1), before)
    with pytest.raises(FrozenInstanceError):
        belief.coordinates = None
    with pytest.raises(ValueError, match="read-only"):
        belief.coordinates[0][0] = 0


def kept(belief, posterior):
    """Where the new centre lies on the scale of the update, over where 1 more than the old does."""
    law = belief.respond(1)
    centre, moved = (each.respond(1).location.reshape(len(belief)) for each in (belief, posterior))
    if not belief.family.copula:
        return moved - centre
    standard = Stable(0, 1, belief.family.alpha)
    return standard.quantile(law.cdf(moved)) / standard.quantile(law.cdf(centre + 1))


@every_belief
def test_a_belief_is_updated_once_and_toward_the_outcome(name):
    belief = fitted(name).abduct(NEW.X)
    before, centre = success(belief, 1), belief.respond(1).location.reshape(len(belief))
    posterior = belief.update(1, centre + 1, sampling=FEW)
    assert isinstance(posterior, Belief)
    np.testing.assert_array_equal(success(belief, 1), before)
    moved = posterior.respond(1).location.reshape(len(belief)) - centre
    if belief.family is None:
        np.testing.assert_array_equal(success(posterior, 1), before)
    else:
        assert np.all((moved > 0) & (moved < 1))
    with pytest.raises(InputError, match="already seen"):
        posterior.update(1, centre)
    with pytest.raises(InputError, match="keeps the `event_share`"):
        posterior.attribute(0, 1, 0.5, "shared", event_share=1)


@every_belief
def test_a_declared_event_share_is_the_part_of_a_residual_that_is_not_kept(name):
    belief = fitted(name).abduct(NEW.X)
    centre = belief.respond(1).location.reshape(len(belief))
    if belief.family is None:
        with pytest.raises(InputError, match="is a point"):
            belief.update(1, centre, event_share=0.25)
    else:
        moved = kept(belief, belief.update(1, centre + 1, event_share=0.25, sampling=FEW))
        # A Cauchy belief's update is sampled, and the share fixes only its mean.
        np.testing.assert_allclose(moved, 0.75, 1e-9 if belief.family.alpha == 2 else 0.3)


@every_belief
def test_bounds_are_frechets_and_hold_every_attribution(name):
    prior = fitted(name).abduct(NEW.X)
    for belief in (prior, prior.update(0, np.ones(len(prior)), sampling=FEW)):
        low, high = belief.bounds(0, 1, threshold=0.5)
        before, after = success(belief, 0), success(belief, 1)
        np.testing.assert_allclose(low.benefit, np.maximum(after - before, 0), atol=1e-12)
        np.testing.assert_allclose(high.benefit, np.minimum(after, 1 - before), atol=1e-12)
        shared, apart = (belief.attribute(0, 1, 0.5, c).benefit for c in ("shared", "independent"))
        assert np.all((low.benefit <= shared) & (shared <= apart + 1e-12) & (apart <= high.benefit))
        with pytest.raises(InputError, match="Declare a coupling"):
            belief.attribute(0, 1, 0.5)
