"""The peers and the ablations that say which part earns a gain."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats
from support import drawn, learner, predicted, scores, task

from unitmech.errors import InputError
from unitmech.methods.binary.unit_beliefs import fold_tasks
from unitmech.methods.networks.unit import abduct_state

NETWORK = {"hidden": [16], "budget": {"epochs": 40, "learning_rate": 0.02, "batch_size": 128}}


def test_donor_weights_fall_with_the_kl_divergence_between_cauchy_beliefs():
    draw = drawn("random_treatment", units=200, test_units=3, unit_scale=0.5)
    evidence = draw.public.train.join(draw.public.validation).evidence
    model = learner("unit_belief_weights", splits=1, network=NETWORK).fit(task(draw))
    donors = np.flatnonzero(model.effects.fold == 1)[:2]
    rows = np.vstack([draw.public.test.evidence[0], evidence[donors]])
    location, scale = (part[:, 0] for part in abduct_state(model.networks[1].network, rows))

    def divergence(donor, j):
        own, other = (stats.cauchy(location[k, j], scale[k, j]) for k in (0, donor))
        return integrate.quad(lambda p: own.logpdf(u := own.ppf(p)) - other.logpdf(u), 0, 1)[0]

    first, second = (sum(divergence(donor, j) for j in range(4)) for donor in (1, 2))
    model.bandwidth = 1.0
    weights = model.weights(rows[:1])[0]
    assert np.log(weights[donors[1]] / weights[donors[0]]) == pytest.approx(first - second, 1e-3)

    prediction = model.predict(draw.public.test, draw.public.grid)
    effects = model.weights(draw.public.test.evidence) @ model.effects.scores.values()
    np.testing.assert_allclose(np.diff(prediction.grid.location)[:, 0], effects)


def test_a_constant_scale_leaves_only_the_locations_to_differ():
    draw = drawn("random_treatment", units=100, test_units=3)
    settings = {"splits": 1, "network": NETWORK, "constant_scale": True}
    for location, scale in learner("unit_belief_weights", **settings).fit(task(draw)).donors:
        assert np.ptp(location, axis=0).all() and not np.ptp(scale, axis=0).any()
    with pytest.raises(InputError, match="leave its `abduction`"):
        learner("unit_belief_weights", network={"abduction": "point"})


def test_no_network_sees_the_donors_that_it_weights():
    rows = drawn("random_treatment", units=100).public.train
    fold = np.arange(len(rows)) % 4
    for held_out, own in enumerate(fold_tasks(rows, fold, 0)):
        assert sorted(own.train.join(own.validation).y) == sorted(rows.y[fold != held_out])


def test_the_bayesian_forest_finds_the_effects_and_repeats():
    pytest.importorskip("stochtree")
    draw = drawn("treatment", units=300, test_units=50, effect=3, evidence=4)
    draw.public.test.evidence.setflags(write=False)
    first, second = (predicted(draw, "bayesian_forest") for _ in range(2))
    np.testing.assert_array_equal(first.extras["effect"], second.extras["effect"])
    found = scores("effect", draw, first)
    assert found["pehe"] < np.diff(draw.truth.grid.location).std() / 2 and found["ate_error"] < 0.5
    assert np.mean(first.factual.location - draw.truth.outcome) == pytest.approx(0, abs=0.6)


def test_clipping_rescues_the_causal_forest_under_cauchy_noise():
    pytest.importorskip("econml")
    draw = drawn("treatment", units=400, noise="cauchy")
    raw, clipped = (
        scores("effect", draw, predicted(draw, "causal_forest", clipped=share))["pehe"]
        for share in (0, 0.05)
    )
    assert clipped < min(1.2, raw / 2)


def test_the_student_process_ignores_outliers_that_a_gaussian_one_follows():
    draw = drawn("bilinear", units=250, evidence=1, law="gaussian", unit_scale=0, noise=0.05)
    train = draw.public.train
    moved = train.y + 6 * (np.arange(len(train)) % 10 == 0)
    draw = replace(draw, public=replace(draw.public, train=replace(train, outcome=moved)))
    plain, robust = (
        scores("curve", draw, predicted(draw, "student_process", freedom=freedom))["curve_error"]
        for freedom in (1e6, 4)
    )
    assert robust < plain / 2


def test_splines_let_the_bilinear_model_follow_a_wave_in_the_dose():
    draw = drawn("gapped_doses", shape="wave", gap=0, window=1)
    curved = scores("dose_errors", draw, predicted(draw, "spline_unit", network=NETWORK))
    wave = np.sin(3 * np.pi * draw.public.grid).var()
    assert curved["amse"] < wave / 5


def test_a_declared_event_share_sets_how_far_one_event_moves_a_unit():
    size = {"train": 100, "validation": 10, "test": 40, "shown": 1, "sealed": 1}
    draw = drawn("unit_curves", **size, event_share=0.3)
    fitted = learner("panel_regressor", networks=False).fit(task(draw))
    assert fitted.mechanism.networks is None

    def curves(share):
        return fitted.with_share(share).predict(draw.public.test, draw.public.grid).grid.location

    own = fitted.predict(draw.public.test, draw.public.grid).grid.location
    np.testing.assert_allclose(curves(fitted.event_share.estimate), own, atol=1e-9)
    strangers = replace(draw.public.test, unit=draw.public.test.unit + 10_000)
    prior = fitted.predict(strangers, draw.public.grid).grid.location
    np.testing.assert_allclose(curves(1), prior, atol=1e-9)
    assert abs(curves(0.1) - prior).mean() > abs(curves(0.7) - prior).mean() > 0
