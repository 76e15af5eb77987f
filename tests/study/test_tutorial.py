"""Each tutorial reaches a frozen and audited verdict."""

import json
import shutil
import subprocess

import pytest
from docs.pages import ROOT, blocks


def frozen_runs(project, said):
    """The tier and the cells of each run, once the verdict is seen to be recorded and sound."""
    (ledger,) = project.glob("ledgers/*/")
    runs = json.loads((ledger / "experiments.json").read_text())["runs"]
    claim, *_ = json.loads((ledger / "claims.json").read_text())["claims"]
    assert claim["status"] in ("confirmed", "not_confirmed")
    assert claim["evidence"] == [runs[-1]["id"]]
    assert "\nSOUND" in said
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=project) == b""
    return [(run["tier"], run["cells_complete"]) for run in runs]


def test_the_tutorials_run_on_the_wheel_and_not_on_the_checkout(installed, tmp_path):
    where = ["python", "-c", "import unitmech; print(unitmech.__file__)"]
    found = subprocess.check_output(where, cwd=tmp_path, env=installed, text=True)
    assert found.startswith(installed["PATH"].partition("/bin")[0])


def test_a_study_of_ones_own(follow, tmp_path):
    said = follow("docs/tutorials/own-study.md")
    assert frozen_runs(tmp_path / "my study", said) == [("development", 10), ("confirmatory", 16)]


def test_six_classifiers_on_ten_tables(follow, tmp_path):
    said = follow("docs/tutorials/classifiers.md")
    assert frozen_runs(tmp_path / "flips", said) == [("confirmatory", 10 * 2 * 6 * 3)]
    diagram = tmp_path / "flips/results/report/flips/tables/ranks-flip-20.pdf"
    assert diagram.read_bytes().startswith(b"%PDF")


def test_imported_scores(follow, tmp_path):
    page, project = "docs/tutorials/imported-scores.md", tmp_path / "moons"
    assert frozen_runs(project, follow(page)) == [("development", 10), ("confirmatory", 40)]
    (shown,) = blocks("yaml")[page]
    assert shown == (project / "config/papers/my-paper/moons.yaml").read_text()
    assert len(shown.splitlines()) < 15
    assert "imported scores" in (project / "results/report/my-paper/moons/index.html").read_text()


@pytest.mark.slow
def test_comparing_methods_on_a_table(follow, tmp_path):
    said = follow("docs/tables.md")
    assert "unit_regressor" in said and "failed" not in said
    assert "robust_boosting" in (tmp_path / "diabetes.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_a_study_of_ones_own_in_a_new_environment(follow, wheel, tmp_path, source):
    origin = str(wheel) if source == "wheel" else f"git+{ROOT.as_uri()}"
    said = follow("docs/tutorials/own-study.md", install={"CLONE": str(ROOT), "SOURCE": origin})
    assert frozen_runs(tmp_path / "my study", said) == [("development", 10), ("confirmatory", 16)]
    assert (tmp_path / "env/bin/unitmech").exists()


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_an_r_method_against_a_python_one(follow, tmp_path):
    said = follow("docs/tutorials/r-method.md")
    assert frozen_runs(tmp_path / "r-study", said) == [("development", 6), ("confirmatory", 20)]
    assert "pursuit/101: equal in every stored digit" in said
