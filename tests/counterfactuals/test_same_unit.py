from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import stats
from support import task

from unitmech.errors import InputError
from unitmech.laws.beliefs import Sampling
from unitmech.learners.counterfactual import CarriedResidual, SampledUnit, UpdatedUnit
from unitmech.learners.networks import Direct, Unit
from unitmech.pipeline.stages.archive import fingerprint
from unitmech.scoring.base import Case
from unitmech.scoring.curves import OracleGap
from unitmech.worlds.same_unit import SameUnit

SIZES = {"train": 768, "validation": 192, "test": 200, "evidence": 16, "queries": 3}
SMALL = {"hidden": (16,), "budget": {"epochs": 15, "learning_rate": 0.01}}
FEW = {"particles": 128, "tolerated": 0.05}


@pytest.fixture(scope="module")
def draw():
    return SameUnit(**SIZES).draw(1, None)


@pytest.fixture(scope="module")
def control():
    return SameUnit(**SIZES, spread="event").draw(1, None)


def predict(learner, draw):
    return learner.fit(task(draw)).predict(draw.public.test, draw.public.grid)


def error(prediction, draw):
    return abs(prediction.grid.location - draw.truth.grid.location).mean()


def test_the_control_differs_only_in_what_is_sealed(draw, control):
    assert fingerprint(draw.public) == fingerprint(control.public)
    np.testing.assert_allclose(draw.truth.grid.variance(), 0.15**2)
    # The same marginal law: the units' own curves are draws from the control's event noise.
    outcomes = draw.truth.grid.sample(1, seed=0)[0]
    assert stats.kstest(control.truth.grid.cdf(outcomes)[:, 0], "uniform").pvalue > 0.01


def test_the_oracle_posterior_is_the_median_of_the_units_own_curves(draw):
    actual, extras = draw.truth.grid.location, draw.truth.extras
    assert (actual > extras["posterior_location"]).mean() == pytest.approx(0.5, abs=0.08)
    informed, blind = (
        abs(actual - extras[f"{name}_location"]).mean() for name in ("posterior", "prior")
    )
    assert informed < blind / 2


@pytest.mark.parametrize(
    ("plain", "informed"),
    [
        (SampledUnit(**SMALL, sampling=FEW), SampledUnit(**SMALL, sampling=FEW, update=True)),
        (Unit(**SMALL, abduction="gaussian"), UpdatedUnit(**SMALL)),
        (Unit(**SMALL), UpdatedUnit(**SMALL, abduction="cauchy", sampling=FEW)),
        (Direct(**SMALL), CarriedResidual(**SMALL)),
    ],
    ids=["sampled", "gaussian", "cauchy", "residual"],
)
def test_the_outcome_helps_for_a_unit_harms_for_noise_and_never_predicts_itself(
    plain, informed, draw, control
):
    before, after = predict(plain, draw), predict(informed, draw)
    assert error(after, draw) < 0.85 * error(before, draw)
    assert error(after, control) > error(before, control)
    outcome = draw.truth.outcome
    np.testing.assert_allclose(after.factual.cdf(outcome), before.factual.cdf(outcome), atol=1e-5)
    scores = OracleGap().measure(Case(after, draw.public, draw.truth))
    assert scores["oracle_error"] + scores["oracle_gap"] == pytest.approx(error(after, draw))
    assert 0 < scores["oracle_gap"] <= scores["oracle_distance"]


def test_an_update_in_a_world_that_seals_test_outcomes_is_refused(draw):
    predictor = UpdatedUnit(**SMALL).fit(task(draw))
    with pytest.raises(InputError, match="this world seals"):
        predictor.predict(replace(draw.public.test, outcome=None), draw.public.grid)


def test_the_sampled_loss_is_the_density_of_the_law_that_the_predictor_samples(draw):
    learner = SampledUnit(**SMALL, event_noise=0.3, sampling={"particles": 8192})
    predictor, rows = learner.fit(task(draw)), draw.public.test.take(slice(32))
    network = predictor.network
    model, columns = replace(network.model, pairs=4096), network.scaling.columns(rows)
    batch = {name: torch.tensor(part.reshape(32, -1).T[None]) for name, part in columns.items()}
    batch["noise"] = torch.randn(
        1, model.noise_width, 32, generator=torch.Generator().manual_seed(0)
    )
    trained = -model.loss(network.weights, batch).numpy().ravel()
    law = predictor.abduct(rows.evidence).respond(rows.query)
    gaps = law.log_density(rows.y) + np.log(network.scaling.outcome.spread) - trained
    assert np.median(abs(gaps)) < 0.03


def test_a_sampled_model_trains_to_the_same_bits_alone_and_in_a_stack(draw):
    learner = SampledUnit(hidden=(16,), budget={"epochs": 2})
    stacked = list(learner.fit_many([task(draw, seed) for seed in range(3)], "cpu"))[1]
    alone = learner.fit(task(draw, 1))
    assert fingerprint(stacked.network.trained.weights) == fingerprint(
        alone.network.trained.weights
    )


@pytest.mark.parametrize("abduction", ["gaussian", "cauchy", "point"])
def test_a_fitted_belief_updates_as_the_linear_belief_of_the_same_network(draw, abduction):
    settings, rows = {"abduction": abduction, "budget": {"epochs": 1}}, draw.public.test
    few, laws = Sampling(particles=32, tolerated=1), []
    for learner in (Unit(**settings), UpdatedUnit(**settings)):
        belief = learner.fit(task(draw)).abduct(rows.evidence[:8])
        laws.append(
            belief.update(rows.query[:8], rows.y[:8], sampling=few).respond(rows.query[8:16])
        )
    np.testing.assert_allclose(*(law.cdf(rows.y[:8]) for law in laws), atol=1e-4)
