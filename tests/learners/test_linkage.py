import numpy as np
import pytest
import torch
from scipy import stats

from unitmech.learners.networks import Direct, MixtureLearner, Unit
from unitmech.methods.base import Task
from unitmech.methods.networks.network import marginal_log_density
from unitmech.models.densities import student_log_density
from unitmech.models.linkage import LOGITS, PACE, LinkageAware
from unitmech.rows import Rows
from unitmech.training.inference import infer, stack_weights

SETTINGS = {"linkage_aware": True, "hidden": (16,), "budget": {"epochs": 40, "learning_rate": 0.01}}


def task(share, seed=0):
    rng = np.random.default_rng(seed)
    evidence, query = rng.normal(size=(1500, 2)), rng.normal(size=(1500, 1))
    outcome = evidence[:, 0] + query[:, 0] + 0.1 * rng.standard_cauchy(1500)
    moved = rng.permutation(1500)[: round(share * 1500)]
    outcome[moved] = outcome[np.roll(moved, 1)]
    rows = Rows(evidence, query, outcome)
    return Task(rows.take(slice(1200)), rows.take(slice(1200, None)), seed)


@pytest.mark.parametrize("learner", [Unit(abduction="gaussian"), Direct(), MixtureLearner()])
def test_the_loss_mixes_any_law_with_the_background(learner):
    rng, model = np.random.default_rng(0), LinkageAware(learner.model(2, 1))
    own = model.initial(rng) | {LOGITS: np.log([[0.3 / 0.7]]) / PACE}
    weights = stack_weights([{name: part.astype(np.float32) for name, part in own.items()}])
    y = rng.normal(size=9)
    columns = {"evidence": rng.normal(size=(9, 2)), "query": rng.normal(size=9), "outcome": y}
    columns["background"] = stats.norm.logpdf(y)
    law = model.law(*(part[:, 0] for part in infer(model.outputs, weights, columns)))
    (loss,) = infer(lambda *both: [model.loss(*both)], weights, columns)
    density = 0.7 * np.exp(law.log_density(y)) + 0.3 * stats.norm.pdf(y)
    np.testing.assert_allclose(loss.ravel(), -np.log(density), atol=1e-5)


def test_the_learned_share_is_the_true_one_alone_or_in_a_stack():
    learner, tasks = Unit(**SETTINGS), [task(0), task(0.15), task(0.4)]
    fits = [*learner.fit_many(tasks, "cpu"), learner.fit(tasks[2])]
    shares = [fit.predict(tasks[0].train, None).facts["mislinked_share"] for fit in fits]
    np.testing.assert_allclose(shares[:3], [0, 0.15, 0.4], atol=0.05)
    assert shares[2] == shares[3]
    assert fits[0].effort.parameters == learner.size(tasks[0])


@pytest.mark.parametrize(("law", "reach"), [(stats.cauchy, 1000), (stats.norm, 1.5)])
def test_the_marginal_estimate_follows_the_true_density(law, reach):
    points = np.linspace(-reach, reach, 7)
    estimate = marginal_log_density(law.rvs(size=20_000, random_state=0), points)
    np.testing.assert_allclose(estimate, law.logpdf(points), atol=0.15)


def test_the_student_density_is_scipys():
    value = torch.linspace(-9, 9, 5)
    found = student_log_density(value, torch.tensor(1.0), torch.tensor(2.0), 8.0)
    np.testing.assert_allclose(found, stats.t.logpdf(value, 8, 1, 2), rtol=1e-5)


def test_a_point_loss_cannot_be_linkage_aware():
    with pytest.raises(ValueError, match="needs a likelihood"):
        Direct(loss="huber", linkage_aware=True)
