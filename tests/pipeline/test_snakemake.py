import json
import shutil

import pytest
from evidence.studies import ledgers
from pipeline.projects import ROOT, make_project, snakemake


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
