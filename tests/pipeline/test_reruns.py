import shutil

import pytest
from pipeline.projects import PROTOCOL, forget_code, make_project

from unitmech import code
from unitmech.evidence.protocol.loading import load_design
from unitmech.pipeline.execution import run_design
from unitmech.pipeline.jobs import plan_jobs

STAGES = ["generate", "seal", "corrupt", "train", "evaluate", "gate"]


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A copy of the source that digests are taken from."""
    copy = shutil.copytree(code.PACKAGE, tmp_path / "unitmech")
    monkeypatch.setattr(code, "PACKAGE", copy)
    yield copy
    forget_code()


def keys(project):
    forget_code()
    design = load_design(project, "study", "trial", "development")
    return {job.stage: job.key for job in plan_jobs(design, project, project.results)}


@pytest.mark.parametrize(
    ("file", "first"),
    [
        ("unitmech/worlds/bilinear.py", "generate"),
        ("unitmech/corruptions/outcomes.py", "corrupt"),
        ("unitmech/models/unit.py", "train"),
        ("unitmech/scoring/curves.py", "evaluate"),
        ("unitmech/evidence/gates/kinds.py", "gate"),
        ("unitmech/evidence/protocol/design.py", "evaluate"),
        ("unitmech/evidence/protocol/gates.py", "evaluate"),
        ("unitmech/evidence/gates/conditions.py", None),
        ("unitmech/evidence/wording.py", None),
        ("unitmech/methods/dose/fit.py", None),
        ("unitmech/learners/dose.py", None),
        ("unitmech/worlds/dose.py", None),
        ("unitmech/scoring/dose.py", None),
        ("unitmech/tables/reading.py", None),
        ("unitmech/registry.py", None),
        ("config/papers/study/trial.yaml", None),
        ("README.md", None),
    ],
)
def test_an_edit_reruns_its_stage_and_what_follows(tmp_path, package, file, first):
    project, _ = make_project(tmp_path)
    before = keys(project)
    assert (tmp_path / file).exists() or file == "README.md"
    with (tmp_path / file).open("a") as stream:
        stream.write("# a comment\n")
    changed = [stage for stage, key in keys(project).items() if key != before[stage]]
    assert changed == (STAGES[STAGES.index(first) :] if first else [])


@pytest.mark.parametrize("cells_per_job", [350, 1])
def test_the_order_of_learners_is_in_no_key_before_the_gate(tmp_path, cells_per_job):
    def planned(learners):
        project, design = make_project(
            tmp_path, {"cells_per_job": cells_per_job}, learners=learners
        )
        return [job.key for job in plan_jobs(design, project, project.results)[:-1]]

    assert planned(PROTOCOL["learners"]) == planned(dict(reversed(PROTOCOL["learners"].items())))


def test_an_edit_changes_the_key_of_only_the_learner_that_imports_it(tmp_path, package):
    learners = {"network": {"use": "unit"}, "regressor": {"use": "unit_regressor"}}
    project, design = make_project(tmp_path, learners=learners)
    forget_code()
    before = plan_jobs(design, project, project.results)[3].fits
    with (package / "methods/regression/fit.py").open("a") as stream:
        stream.write("# a comment\n")
    forget_code()
    after = plan_jobs(design, project, project.results)[3].fits
    assert [name for name in learners if before[name] != after[name]] == ["regressor"]


@pytest.mark.parametrize("seeds", [3, 5, 20])
def test_a_learner_that_joins_a_small_run_leaves_the_others_their_rows(tmp_path, seeds):
    def rows(count):
        learners = {f"net{index}": {"use": "direct"} for index in range(count)}
        tiers = {"development": {"seeds": {"first": 1, "count": seeds}}}
        project, design = make_project(tmp_path, learners=learners, tiers=tiers)
        jobs = plan_jobs(design, project, project.results)
        return [job.key for job in jobs if job.stage == "corrupt"]

    assert rows(1) == rows(2) == rows(12)


def test_moving_a_project_reruns_nothing(tmp_path):
    assert keys(make_project(tmp_path / "here")[0]) == keys(make_project(tmp_path / "there")[0])


def test_a_cell_has_the_same_bits_whatever_the_cores_jobs_and_neighbours(tmp_path):
    project, design = make_project(tmp_path / "all", {"cells_per_job": 6})
    many = run_design(design, project, project.results, cores=2).measurements.cells
    project, design = make_project(
        tmp_path / "one",
        corruptions={"shuffle": {"levels": [0.4]}},
        learners=dict(reversed(PROTOCOL["learners"].items())),
        tiers={"smoke": {"seeds": [0]}, "development": {"seeds": [3]}},
    )
    few = run_design(design, project, project.results, cores=1).measurements.cells
    assert (len(many), len(few)) == (12, 2)
    assert all(result.status == "ok" and result in many for result in few)
