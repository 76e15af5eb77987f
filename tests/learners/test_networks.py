from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
from support import ROOT

from unitmech.component import Use
from unitmech.errors import InputError
from unitmech.evidence.protocol.loading import load_design
from unitmech.learners.networks import Unit
from unitmech.methods.base import Task
from unitmech.models.unit import Abduction
from unitmech.pipeline.stages.tickets import LearnerGrid
from unitmech.pipeline.stages.train import check_sizes, fit_tasks, variants
from unitmech.project import Project
from unitmech.training.budget import Budget
from unitmech.worlds.bilinear import BilinearWorld

E01 = load_design(Project.open(ROOT), "learning-discoscm", "e01", "confirmatory")
DRAW = BilinearWorld(units=2000, law="gaussian", evidence=8).draw(0, None)
PUBLIC = DRAW.public
TASK = Task(PUBLIC.train, PUBLIC.validation, 0)


def learner_grid(use, tune=None, **settings):
    return LearnerGrid(learner=Use(use=use, settings=settings), tune=tune or {})


def test_the_published_parameter_counts():
    sizes = {name: use.build("learner", ROOT).size(TASK) for name, use in E01.learners.items()}
    assert (sizes["cauchy_unit"], sizes["direct_cauchy"]) == (5267, 5216)
    assert len(sizes) == 7
    assert max(sizes.values()) < 1.02 * min(sizes.values())
    assert len(E01.cells()) == 1400


def test_a_compared_pair_must_differ_by_under_one_per_cent():
    check_sizes(
        {"a": learner_grid("unit"), "b": learner_grid("direct", hidden=[66, 66])}, TASK, ROOT
    )
    with pytest.raises(InputError, match="5,267 and 5,147"):
        check_sizes(
            {"a": learner_grid("unit"), "b": learner_grid("direct", hidden=[66, 65])}, TASK, ROOT
        )


@pytest.mark.parametrize("name", E01.learners)
def test_each_learner_learns_the_hidden_curves_and_its_own_spread(name):
    learner = E01.learners[name].build("learner", ROOT)
    budget = learner.budget.model_copy(update={"epochs": 40, "learning_rate": 0.01})
    fitted = learner.model_copy(update={"budget": budget}).fit(TASK)
    prediction, oracle = fitted.predict(PUBLIC.test, PUBLIC.grid), DRAW.truth.grid.location
    shared_curve_error = abs(oracle - np.median(oracle, axis=0)).mean()
    assert abs(prediction.grid.location - oracle).mean() < 0.5 * shared_curve_error
    low, high = prediction.factual.interval(0.5)
    assert 0.3 < np.mean((low < DRAW.truth.outcome) & (DRAW.truth.outcome < high)) < 0.65


def test_one_abduction_serves_all_21_queries(monkeypatch):
    fitted, calls, abduct = Unit(budget={"epochs": 1}).fit(TASK), [], Abduction.__call__
    monkeypatch.setattr(Abduction, "__call__", lambda *given: calls.append(1) or abduct(*given))
    prediction = fitted.predict(PUBLIC.test, PUBLIC.grid)
    assert prediction.grid.shape == (400, 21)
    assert len(calls) == 1


def test_a_belief_cannot_be_changed():
    belief = Unit(budget={"epochs": 1}).fit(TASK).abduct(PUBLIC.test.evidence)
    with pytest.raises(ValueError, match="read-only"):
        belief.coordinates.location[0] = 0
    with pytest.raises(FrozenInstanceError):
        belief.coordinates = {}


def test_the_outcomes_units_do_not_matter():
    def rescaled(rows):
        return replace(rows, outcome=rows.y * 2.0**40)

    learner = Unit(budget={"epochs": 2})
    plain = learner.fit(TASK).predict(PUBLIC.test, None).factual
    large = learner.fit(Task(rescaled(TASK.train), rescaled(TASK.validation), 0))
    assert large.predict(PUBLIC.test, None).factual.scale == pytest.approx(plain.scale * 2.0**40)


def test_tuning_picks_the_setting_that_does_best_on_validation_rows():
    grid = {"budget.learning_rate": [1e-6, 1e-2, 1e-5]}
    ((_, note),) = fit_tasks(learner_grid("unit", grid, budget={"epochs": 5}), [TASK], ROOT, "cpu")
    assert note == "budget.learning_rate=0.01"


def test_setting_part_of_a_budget_keeps_the_rest_of_the_learners_own():
    class Tuned(Unit):
        budget: Budget = Budget(learning_rate=0.05)

    assert Tuned(budget={"epochs": 3}).budget == Budget(learning_rate=0.05, epochs=3)


def test_a_tuned_mapping_keeps_the_other_keys_of_its_setting():
    given = Use(use="unit", settings={"budget": {"epochs": 9, "patience": 2}})
    grid = LearnerGrid(learner=given, tune={"budget": [{"epochs": 5}]})
    ((point, _),) = variants(grid)
    assert point.settings == {"budget": {"epochs": 5, "patience": 2}}
