"""Import paths, installed packages, and what locks and keys hold of them."""

import sys
from importlib import invalidate_caches

import numpy as np
import pytest
from pipeline.projects import make_project
from sklearn.ensemble import ExtraTreesRegressor, StackingRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from study.runs import LEARNER

from unitmech import imports
from unitmech.code import code_digest
from unitmech.component import Use
from unitmech.errors import InputError, UnavailableError
from unitmech.methods.base import Task
from unitmech.pipeline.execution import run_jobs
from unitmech.pipeline.jobs import plan_jobs
from unitmech.pipeline.preflight import check_plugins
from unitmech.pipeline.stages.__main__ import _unchanged
from unitmech.pipeline.stages.tickets import LearnerGrid
from unitmech.pipeline.stages.train import fit_tasks
from unitmech.rows import Rows

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 3))
ROWS = Rows(X[:, :2], X[:, 2:], np.sin(X[:, 0]) + X[:, 2])
TASK = Task(ROWS.take(slice(80)), ROWS.take(slice(80, None)), seed=2**40 + 7)
STEPS = [
    ["scale", {"use": "sklearn.preprocessing.StandardScaler"}],
    ["svr", {"use": "sklearn.svm.SVR", "C": 3}],
]


@pytest.mark.parametrize(
    ("path", "settings", "peer"),
    [
        (
            "sklearn.ensemble.ExtraTreesRegressor",
            {"n_estimators": 5},
            ExtraTreesRegressor(5, random_state=7),
        ),
        (
            "sklearn.ensemble.StackingRegressor",
            {"estimators": STEPS[1:]},
            StackingRegressor([("svr", SVR(C=3))]),
        ),
        ("sklearn.pipeline.Pipeline", {"steps": STEPS}, make_pipeline(StandardScaler(), SVR(C=3))),
    ],
)
def test_an_import_path_predicts_as_the_class_itself(tmp_path, path, settings, peer):
    fitted = Use(use=path, settings=settings).build("learner", tmp_path).fit(TASK)
    ours = fitted.predict(TASK.validation, None).factual.location
    np.testing.assert_array_equal(ours, peer.fit(X[:80], TASK.train.y).predict(X[80:]))


def test_tuning_keeps_the_point_that_is_best_on_validation_rows(tmp_path):
    grid = [0.01, 3, 0.1]
    fits = [SVR(C=value).fit(X[:80], TASK.train.y) for value in grid]
    best = np.argmin([abs(fit.predict(X[80:]) - TASK.validation.y).mean() for fit in fits])
    entrant = LearnerGrid(learner=Use(use="sklearn.svm.SVR"), tune={"C": grid})
    ((_, note),) = fit_tasks(entrant, [TASK], tmp_path, "cpu")
    assert (best, note) == (1, "C=3")


@pytest.mark.parametrize(
    ("entry", "named"),
    [
        ({"use": "sklearn.svm.SVR", "kernal": "rbf"}, "kernal: unknown key for SVR.*'kernel'"),
        ({"use": "sklearn.svm.SVR", "tune": {"c": [1, 2]}}, "tune: c: unknown key"),
        ({"use": "sklearn.svm.SRV"}, "no class 'SRV'.*'SVR'"),
        ({"use": "sklearn.smv.SVR"}, "No module named 'sklearn.smv'"),
        ({"use": "sklearn.preprocessing.StandardScaler"}, "no regressor"),
        ({"use": "sklearn.pipeline.Pipeline"}, "steps"),
        ({"use": "plugins/mine.txt"}, "neither an import path nor a file"),
        ({"use": "absent.py"}, "no plug-in file"),
    ],
)
def test_a_bad_learner_is_refused_with_its_file_and_field(tmp_path, entry, named):
    project, design = make_project(tmp_path, learners={"mine": entry})
    with pytest.raises(InputError, match=f"trial.yaml: learners.mine.*{named}"):
        check_plugins(design, project)


def test_a_missing_library_only_makes_its_experiment_unavailable(tmp_path):
    project, design = make_project(tmp_path, learners={"mine": {"use": "no_such.Regressor"}})
    with pytest.raises(UnavailableError, match="no_such is not installed"):
        check_plugins(design, project)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts the package `her_models` on the import path, as pip would or as a bare folder."""
    site = tmp_path / "site"
    (site / "her_models").mkdir(parents=True)
    (site / "her_models/__init__.py").write_text("from sklearn.svm import SVR")
    monkeypatch.syspath_prepend(site)

    def record(version, source):
        info = site / "her_models-0.dist-info"
        info.mkdir(exist_ok=True)
        (info / "METADATA").write_text(f"Name: her_models\nVersion: {version}\n")
        (info / "RECORD").write_text(f"her_models/__init__.py,sha256={source},27\n")
        invalidate_caches()
        imports.distributions.cache_clear()

    yield record
    imports.distributions.cache_clear()
    sys.modules.pop("her_models", None)


@pytest.mark.parametrize("use", ["her_models.SVR", "mine.py"])
def test_her_package_is_locked_by_its_version_and_sources(tmp_path, install, use):
    (tmp_path / "mine.py").write_text(f"import her_models\n{LEARNER}")
    entry = {"use": use} | ({"name": "mine"} if use == "mine.py" else {})
    project, design = make_project(tmp_path, learners={"mine": entry})
    seen = []
    for version, source in [("1.0", "abc"), ("1.1", "abc"), ("1.1", "xyz")]:
        install(version, source)
        generate, *_, gate = plan_jobs(design, project, project.results)
        seen.append((generate.key, gate.key, code_digest(design.uses(), tmp_path)))
    check_plugins(design, project)
    assert [len(set(column)) for column in zip(*seen, strict=True)] == [1, 3, 3]


def test_a_package_that_is_upgraded_during_a_job_stops_it(tmp_path, install):
    install("1.0", "abc")
    project, design = make_project(tmp_path, learners={"mine": {"use": "her_models.SVR"}})
    job, *_ = plan_jobs(design, project, project.results)
    (output := job.outputs["draws"]).parent.mkdir(parents=True)
    with pytest.raises(InputError, match=r"her_models was 1\.0"), _unchanged(job):
        output.touch()
        install("1.1", "abc")
    assert not output.exists() and "numpy" in job.versions
    with pytest.raises(InputError, match=r"her_models was 1\.0"), _unchanged(job):
        pytest.fail("a job that waited must not start")


def test_a_job_refuses_a_plugin_that_was_edited_while_it_waited(tmp_path):
    source = "from unitmech.worlds.bilinear import BilinearWorld\nclass Mine(BilinearWorld): ...\n"
    (tmp_path / "world.py").write_text(source)
    project, design = make_project(tmp_path, worlds={"main": {"use": "world.py"}})
    generate, *_ = plan_jobs(design, project, project.results)
    (tmp_path / "world.py").write_text(source.replace("...", "noise: float = 9"))
    with pytest.raises(InputError, match=r"world\.py was edited after this run began"):
        run_jobs([generate])


def test_a_learner_that_opens_a_file_of_the_project_is_told_of_the_firewall(tmp_path):
    (tmp_path / "weights.txt").touch()
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'weights.txt')!r})\n{LEARNER}")
    project, design = make_project(tmp_path, learners={"mine": {"use": "mine.py", "name": "mine"}})
    with pytest.raises(InputError, match=r"weights\.txt.*Inside the firewall"):
        run_jobs(plan_jobs(design, project, project.results))
