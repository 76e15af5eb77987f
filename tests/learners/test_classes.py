"""A class as the outcome: its law, corruption, metric and learners."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy import stats
from sklearn import metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from support import learner

from unitmech.component import Use
from unitmech.corruptions.outcomes import Flip, Outliers, Shuffle
from unitmech.errors import InputError
from unitmech.laws import Categorical, Point, stack
from unitmech.methods.base import Prediction, Task
from unitmech.models.classifiers import OneAgainstRest
from unitmech.models.layers import positive
from unitmech.models.unit import Abduction
from unitmech.pipeline.stages.corrupt import corrupt
from unitmech.pipeline.stages.generate import check_draw
from unitmech.pipeline.stages.tickets import LearnerGrid
from unitmech.pipeline.stages.train import check_prediction, fit_tasks
from unitmech.rows import PublicRows, Rows
from unitmech.scoring.base import Case
from unitmech.scoring.factual import ClassScores, LawScores, PointErrors
from unitmech.training.inference import stack_weights
from unitmech.worlds.base import SealedTruth
from unitmech.worlds.clusters import Clusters

DRAW = Clusters(units=1500).draw(0, None)
TEST = DRAW.public.test
TASK = Task(DRAW.public.train, DRAW.public.validation, seed=1)
NUMBERS = Task(replace(TASK.train, classes=()), replace(TASK.validation, classes=()), seed=1)
BUDGET = {"epochs": 25, "learning_rate": 0.01}
MODULE = """
from torch import nn

class Network(nn.Linear):
    def __init__(self, features, classes=1):
        super().__init__(features, classes)

    def loss(self, outputs, outcome):
        return nn.functional.cross_entropy(outputs, outcome, reduction="none")
"""


def scores(law, outcome=DRAW.truth.outcome, classes=3):
    rows = Rows(np.zeros((len(outcome), 1)), np.zeros((len(outcome), 0)), classes="abcd"[:classes])
    return ClassScores().measure(
        Case(Prediction(law), PublicRows(rows, rows, rows), SealedTruth(outcome))
    )


def test_the_law_agrees_with_scipy():
    chances = np.array([[0.2, 0.5, 0.3], [0.0, 0.1, 0.9]])
    law = Categorical(chances)
    assert law.shape == (2,) and law.location.tolist() == [1, 2]
    wanted = stats.multinomial.logpmf(np.eye(3)[[2, 0]], 1, chances)
    np.testing.assert_allclose(law.log_density([2, 0]), wanted)
    shares = (law.sample(20_000, 0)[..., None] == np.arange(3)).mean(0)
    np.testing.assert_allclose(shares, chances, atol=0.01)
    assert stack([law, law])[:, 1].probabilities.tolist() == chances.tolist()
    for wrong in (law.mean, law.interval, lambda: Categorical([[0.5, 0.6]])):
        with pytest.raises(InputError):
            wrong()


def test_a_flip_goes_to_each_other_class_alike():
    outcome = np.repeat([0.0, 1.0, 3.0], [9000, 2000, 1000])
    chosen, values = Flip().corrupt(outcome, 6000, 1.0, np.random.default_rng(0))
    assert len(set(chosen)) == 6000 and (values != outcome[chosen]).all()
    assert set(values) == {0, 1, 3}
    assert np.mean(values[outcome[chosen] == 0] == 3) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_scores_are_scikit_learns(classes):
    rng = np.random.default_rng(classes)
    chances = rng.dirichlet(np.arange(1.0, classes + 1), 300)
    outcome = Categorical(chances).sample(1, rng)[0]
    own = chances[:, 1] if classes == 2 else chances
    each = [metrics.brier_score_loss(outcome == k, chances[:, k]) for k in range(classes)]
    assert scores(Categorical(chances), outcome, classes) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(outcome, chances.argmax(1)),
            "balanced_accuracy": metrics.balanced_accuracy_score(outcome, chances.argmax(1)),
            "log_loss": metrics.log_loss(outcome, own),
            "brier": each[1] if classes == 2 else sum(each),
            "auc": metrics.roc_auc_score(outcome, own, multi_class="ovr"),
        }
    )


def test_scores_stay_finite_when_a_class_is_absent_or_ruled_out():
    law = Categorical([[1, 0, 0], [1, 0, 0], [0.2, 0.7, 0.1]])
    found = scores(law, np.array([0.0, 1.0, 1.0]))
    assert found["balanced_accuracy"] == found["auc"] == 0.75
    assert np.isfinite(found["log_loss"])
    assert "auc" not in scores(law, np.zeros(3))
    assert scores(Point([0, 1]), np.zeros(2)) == {"accuracy": 0.5, "balanced_accuracy": 0.5}


def test_a_metric_refuses_the_other_kind_of_outcome():
    case = Case(Prediction(Point(DRAW.truth.outcome)), DRAW.public, DRAW.truth)
    for metric in (PointErrors(), LawScores()):
        with pytest.raises(InputError, match=r"metrics: \[classes\]"):
            metric.measure(case)
    with pytest.raises(InputError, match="classes: true"):
        scores(Point([0.5]), np.zeros(1), classes=0)


def test_an_imported_classifier_keeps_a_class_that_it_never_saw_in_its_place():
    train = TASK.train.take(TASK.train.y != 1)
    task, (x, y) = replace(TASK, train=train), (train.evidence, train.y)
    law = learner("sklearn.linear_model.LogisticRegression").fit(task).predict(TEST, None).factual
    peer = LogisticRegression().fit(x, y).predict_proba(TEST.evidence)
    np.testing.assert_array_equal(law.probabilities, np.insert(peer, 1, 0, axis=1))
    hard = learner("sklearn.svm.LinearSVC").fit(task).predict(TEST, None).factual
    np.testing.assert_array_equal(hard.location, LinearSVC().fit(x, y).predict(TEST.evidence))


@pytest.mark.parametrize(
    ("use", "task", "named"),
    [
        ("sklearn.svm.SVC", NUMBERS, "outcome is a number"),
        ("unit_classifier", NUMBERS, "outcome is a number"),
        ("sklearn.svm.SVR", TASK, "outcome is a class"),
        ("unit", TASK, "outcome is a class"),
    ],
)
def test_a_learner_refuses_the_other_kind_of_outcome(use, task, named):
    with pytest.raises(InputError, match=named):
        learner(use).fit(task)


def test_one_against_rest_is_the_chance_that_a_drawn_score_is_positive():
    rng = np.random.default_rng(0)
    model = OneAgainstRest(Abduction(2, (5,), coordinates=3), queries=1, classes=4)
    weights = stack_weights([model.initial(rng)])
    evidence, query = torch.tensor([[[0.5], [-1.0]]]).double(), torch.tensor([[[2.0]]]).double()
    belief = model.abduction(weights, evidence)
    states = belief.location[0] + belief.scale[0] * torch.tensor(rng.standard_cauchy((3, 100_000)))
    inputs = torch.cat([states, query[0].expand(1, 100_000)])
    noise = positive(weights["mechanism.noise"][0]) * torch.tensor(
        rng.standard_cauchy((4, 100_000))
    )
    drawn = weights["mechanism.weight"][0] @ inputs + weights["mechanism.bias"][0] + noise
    sampled = (drawn > 0).double().mean(1).numpy()

    batch = {"evidence": evidence, "query": query, "outcome": torch.tensor([[[2.0]]])}
    location, scale = (part[0, :, 0].numpy() for part in model.outputs(weights, batch))
    exact = 0.5 + np.arctan(location / scale) / np.pi
    np.testing.assert_allclose(sampled, exact, atol=0.006)
    np.testing.assert_allclose(model.law(location, scale).probabilities, exact / exact.sum())
    binary = -stats.bernoulli.logpmf([0, 0, 1, 0], exact).sum()
    assert model.loss(weights, batch).item() == pytest.approx(binary)


@pytest.mark.parametrize("use", ["unit_classifier", "direct_classifier", "net.py"])
def test_a_network_nears_the_bayes_rule_and_ignores_its_neighbours(tmp_path, use):
    (tmp_path / "net.py").write_text(MODULE)
    network = learner(use, tmp_path, budget=BUDGET)
    alone = network.fit(TASK).predict(TEST, None).factual
    *_, beside = network.fit_many([replace(TASK, seed=2), TASK], "cpu")
    assert np.array_equal(beside.predict(TEST, None).factual.probabilities, alone.probabilities)
    # Discriminant analysis is the true model here.
    true = LinearDiscriminantAnalysis().fit(TASK.train.evidence, TASK.train.y)
    best, found = scores(Categorical(true.predict_proba(TEST.evidence))), scores(alone)
    assert found["accuracy"] > best["accuracy"] - 0.03
    assert found["log_loss"] < best["log_loss"] + 0.08


def test_a_modules_own_cross_entropy_trains_as_ours_does(tmp_path):
    (tmp_path / "net.py").write_text(MODULE)
    ours, own = (
        learner("net.py", tmp_path, loss=loss, budget={"epochs": 3}).fit(TASK).predict(TEST, None)
        for loss in ("cross_entropy", "own")
    )
    np.testing.assert_allclose(own.factual.probabilities, ours.factual.probabilities, atol=1e-5)
    with pytest.raises(InputError, match="Use `loss: cross_entropy`, not huber"):
        learner("net.py", tmp_path, loss="huber").fit(TASK)


def test_a_corruption_must_suit_the_outcome():
    outcomes, chosen = corrupt(DRAW.public, Flip(), 0.2, seed=0)
    assert np.flatnonzero(outcomes["train"] != TASK.train.y).tolist() == sorted(chosen["train"])
    assert len(chosen["train"]) == 180
    assert sorted(corrupt(DRAW.public, Shuffle(), 0.2, 0)[0]["train"]) == sorted(TASK.train.y)
    with pytest.raises(InputError, match="Use `flip`"):
        corrupt(DRAW.public, Outliers(), 0.2, 0)
    with pytest.raises(InputError, match="outcome is a number"):
        corrupt(replace(DRAW.public, train=NUMBERS.train), Flip(), 0.2, 0)


@pytest.mark.parametrize(
    ("law", "named"),
    [
        (Categorical(np.full((300, 2), 0.5)), "predicts 2 classes, and this world has 3"),
        (Point(np.full(300, 0.5)), "Use a classifier"),
    ],
)
def test_a_prediction_must_be_of_the_worlds_classes(law, named):
    with pytest.raises(InputError, match=named):
        check_prediction(Prediction(law), DRAW.public)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"classes": ()}, "the same `classes`"),
        ({"outcome": TASK.validation.y + 1}, "positions in `classes`"),
        ({"columns": ["one"]}, "one name in `columns`"),
        ({"unit": np.arange(3)}, "one `unit` each"),
    ],
)
def test_a_worlds_names_must_fit_its_rows(change, named):
    public = replace(DRAW.public, validation=replace(TASK.validation, **change))
    with pytest.raises(InputError, match=named):
        check_draw(replace(DRAW, public=public))


def test_tuning_counts_wrong_classes_and_not_their_distance():
    # By absolute error the middle class would win, though it is the rarest.
    rows = replace(TASK.train.take(slice(11)), outcome=np.repeat([0.0, 1.0, 2.0], [5, 2, 4]))
    use = Use(use="sklearn.dummy.DummyClassifier", settings={"strategy": "constant"})
    entrant = LearnerGrid(learner=use, tune={"constant": [1, 0, 2]})
    ((_, note),) = fit_tasks(entrant, [Task(rows, rows, 0)], Path(), "cpu")
    assert note == "constant=0"
