"""The check experiments' gates hold, and fail once the code under check is wrong."""

import pytest
from support import ROOT, task

from unitmech.evidence.gates import judge_cells
from unitmech.evidence.measurements import CellResult
from unitmech.evidence.protocol.loading import load_design
from unitmech.evidence.protocol.paper import load_paper
from unitmech.laws.beliefs import base, importance
from unitmech.learners.checks import Identities
from unitmech.methods.networks import identities
from unitmech.models.unit import Bilinear
from unitmech.project import Project
from unitmech.scoring.base import Case
from unitmech.scoring.checks import AffineChecks
from unitmech.worlds.checks import AffineCases

PROJECT = Project(ROOT)


def measure(world, learner, metric, seed):
    draw = world.draw(seed, None)
    prediction = learner.fit(task(draw, 7)).predict(draw.public.test, draw.public.grid)
    return metric.measure(Case(prediction, draw.public, draw.truth))


def failed_claims(paper, experiment, only=None):
    """Runs the smoke tier in memory, on the learners in `only` if it is given."""
    design = load_design(PROJECT, paper, experiment, "smoke")
    if only:
        gates = [gate for gate in design.gates if gate.candidate in only]
        learners = {name: design.learners[name] for name in only}
        design = design.model_copy(update={"learners": learners, "gates": gates})
    (metric,) = (use.build("metric", ROOT) for use in design.metrics.values())
    cells = []
    for cell in design.cells():
        world = design.worlds[cell.world].build("world", ROOT)
        learner = design.learners[cell.model].build("learner", ROOT)
        cells.append(
            CellResult(cell=cell, status="ok", metrics=measure(world, learner, metric, cell.seed))
        )
    results = judge_cells(design, cells)
    assert {result.verdict for result in results} <= {"confirmed", "not_confirmed"}
    return {result.claim for result in results if result.verdict == "not_confirmed"}


@pytest.mark.parametrize(
    "name", ["ualbm/identities", "token-causation/types", "token-causation/affine"]
)
def test_every_check_holds(name):
    assert failed_claims(*name.split("/")) == set()


@pytest.mark.parametrize("alpha", [1, 2])
@pytest.mark.parametrize("coordinates", [1, 6])
def test_recoded_states_give_the_same_law(alpha, coordinates):
    world = AffineCases(alpha=alpha, coordinates=coordinates, cases=3)
    assert measure(world, Identities(), AffineChecks(), 5)["recoded_gap"] < 1e-9


def test_a_mechanism_that_is_not_bilinear_fails_its_identities(monkeypatch):
    plain = Bilinear.coefficients
    monkeypatch.setattr(
        Bilinear, "coefficients", lambda *args: tuple(part.tanh() for part in plain(*args))
    )
    wrong = ("closed_form", "bilinear_form", "recoding", "varying_coefficients", "taylor_bound")
    assert failed_claims("ualbm", "identities", ["identities"]) == {
        f"identity_{name}" for name in wrong
    }


def test_a_density_in_another_convention_fails_the_score_identities(monkeypatch):
    plain = identities.stable_log_density
    monkeypatch.setattr(
        identities, "stable_log_density", lambda y, m, g, alpha: plain(y, m, 0.9 * g, alpha)
    )
    failed = failed_claims("ualbm", "identities", ["identities"])
    assert failed == {"identity_bounded_score", "identity_proper_score"}


def test_a_tempered_sampler_and_a_wrong_coupling_fail_their_checks(monkeypatch):
    plain = importance._systematic
    monkeypatch.setattr(importance, "_systematic", lambda logs, marks: plain(logs / 2, marks))
    monkeypatch.setattr(base, "coupled_benefit", lambda before, after, _: (1 - before) * after)
    assert failed_claims("token-causation", "affine") == {"sampled_update_matches_gaussian"}
    failed = failed_claims("token-causation", "types", ["declares_shared", "declares_rank"])
    assert failed == {"sampled_update_matches_types", "declared_coupling_attributes"}


@pytest.mark.parametrize("paper", ["ualbm", "token-causation", "learning-discoscm"])
def test_each_theorem_target_names_a_check_that_exists(paper):
    for theorem in load_paper(PROJECT, paper).theorems:
        experiment, _, claim = theorem.numerical_check.partition(", claim ")
        if claim:
            owner, name = experiment.split("/")
            gates = load_design(PROJECT, owner, name, "confirmatory").gates
            assert owner == paper and claim in {gate.claim for gate in gates}
        else:
            path, _, test = experiment.partition("::")
            assert f"def {test}" in (ROOT / path).read_text()
