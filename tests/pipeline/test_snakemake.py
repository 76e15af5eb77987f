import json
import os
import re
import shutil

import pytest
from evidence.studies import ledgers
from pipeline.projects import ROOT, make_project, snakemake
from study.runs import LEARNER, small_project

from unitmech.pipeline.stages.tickets import condition


def test_a_run_is_recorded_once_and_a_fresh_copy_reproduces_it(tmp_path):
    make_project(tmp_path)
    code, output = snakemake(tmp_path)
    assert code == 0, output
    (run,) = json.loads((tmp_path / "ledgers/study/experiments.json").read_text())["runs"]
    assert (run["tier"], run["cells_planned"], run["cells_complete"]) == ("development", 12, 12)
    before = ledgers(tmp_path)

    _, output = snakemake(tmp_path, "study")
    assert "12 of 12 cells" in output
    assert "trained" not in output

    shutil.rmtree(tmp_path / "results")
    _, output = snakemake(tmp_path)
    assert "trained" in output
    assert "agrees" in output.lower()
    assert ledgers(tmp_path) == before


def test_an_edit_retrains_one_learner_and_a_forced_training_reaches_the_verdict(tmp_path):
    learners = {name: {"use": f"{name}.py", "name": name} for name in ("mine", "other")}
    (tmp_path / "other.py").write_text(LEARNER)
    small_project(
        tmp_path,
        learners=learners,
    )

    def run(*arguments):
        code, output = snakemake(tmp_path, "smoke", *arguments)
        assert code == 0 and "4 of 4 cells" in output, output
        newest = max(tmp_path.glob("results/gate/*/judged.json"), key=os.path.getmtime)
        return re.findall(r"trained 2 cells of (\w+)", output), newest.read_text(), newest.stat()

    names, first, _ = run()
    assert names == ["mine", "other"]
    (tmp_path / "other.py").write_text(f"{LEARNER}# a comment\n")
    names, second, judged = run()
    assert (names, second) == (["other"], first)
    names, third, judged_again = run("-R", "train")
    assert (names, third) == (["mine", "other"], first)
    assert judged_again.st_mtime_ns > judged.st_mtime_ns


def test_looking_at_the_plan_fetches_no_data(tmp_path):
    (tmp_path / "world.py").write_text(
        "from unitmech.worlds.bilinear import BilinearWorld\n"
        "class Fetched(BilinearWorld):\n"
        "    def prepare(self, folders): (folders.root / 'downloaded').touch()\n"
    )
    small_project(tmp_path, worlds={"main": {"use": "world.py"}})
    for arguments in (["--dry-run"], ["--summary"], ["--report", "page.html"]):
        _, output = snakemake(tmp_path, *arguments)
        assert "train" in output or "page.html" in output, output
        assert not (tmp_path / "downloaded").exists()
    assert snakemake(tmp_path, "--until", "generate")[0] == 0
    assert (tmp_path / "downloaded").exists()


@pytest.mark.skipif(not shutil.which("rsync"), reason="the plug-in copies with rsync")
def test_jobs_work_on_a_storage_plugins_copies(tmp_path):
    pytest.importorskip("snakemake_storage_plugin_fs")
    root = small_project(tmp_path / "project")
    storage = "--default-storage-provider", "fs", "--local-storage-prefix", tmp_path / "copies"
    shared = "--shared-fs-usage", "persistence", "software-deployment", "sources", "source-cache"
    code, output = snakemake(root, "smoke", *storage, *shared)
    assert code == 0 and "2 of 2 cells are complete" in output, output
    (predictions,) = root.glob("results/train/*/predictions.zip")
    assert condition(predictions) == "sound"


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("unit_scale:", "unit_scael:", "unit_scael"),
        ("heterogeneity: 0\n", "heterogeneity: 0\n    heterogeneity: 1\n", "heterogeneity"),
        ("use: mixture", "use: mixtrue", "learners.cauchy_mixture"),
        ("0.3, 0.4]", "0.3, 0.4, 1.4]", "levels"),
        ("patience: 15", "patience: 16", "patience"),
    ],
)
def test_a_bad_or_changed_protocol_is_refused_before_any_job(tmp_path, old, new, named):
    for part in ("config", "profiles", "ledgers"):
        shutil.copytree(ROOT / part, tmp_path / part)
    shutil.copy(ROOT / "Snakefile", tmp_path)
    protocol = tmp_path / "config/papers/learning-discoscm/e01.yaml"
    protocol.write_text(protocol.read_text().replace(old, new))
    code, output = snakemake(tmp_path)
    assert code != 0
    assert "e01.yaml" in output
    assert named in output
    assert "Traceback" not in output
    assert not (tmp_path / "results/generate").exists()
