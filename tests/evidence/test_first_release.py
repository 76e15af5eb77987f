"""`first_release/` is a project that version 0.1.0 made, froze and ran. It must never be edited."""

import shutil
from pathlib import Path

import pytest
from evidence.studies import Study, call, findings, ledgers
from pipeline.projects import snakemake

from unitmech import load_cells

MADE = Path(__file__).parent / "first_release"


@pytest.fixture
def old(tmp_path, monkeypatch):
    study = Study(shutil.copytree(MADE, tmp_path / "old"))
    monkeypatch.chdir(study.root)
    return study


def test_it_audits_and_retrains_as_it_stands(old):
    result = call("audit", "--retrain", "1")
    assert result.exit_code == 0, result.output
    assert "Retrained outliers-confirmatory" in result.output
    assert "beats_baseline: NOT CONFIRMED" in call("status").output
    assert old.files() == ledgers(MADE)


def test_it_runs_again_and_takes_an_added_baseline(old):
    with (old.root / "config/papers/my-paper/outliers.yaml").open("a") as protocol:
        protocol.write("added:\n  learners:\n    harsh: {use: plugins/learner.py, tail: 0.4}\n")
    status, said = snakemake(old.root)
    assert status == 0 and "reproduction AGREES" in said, said
    assert "cells added after the verdict" in said
    assert all(old.files()[name] == data for name, data in ledgers(MADE).items() if "runs" in name)
    cells = load_cells("my-paper/outliers")
    assert cells.groupby("tier").size().to_dict() == {"added": 6, "confirmatory": 12}
    assert findings()[0] == ""
