"""The papers, locks, ledgers and schemas that this repository commits."""

import json
import subprocess
import sys

import jsonschema
import pytest
import yaml
from support import ROOT

from unitmech.evidence.freezing import withdraw
from unitmech.evidence.protocol.loading import list_experiments, load_design, tiers_of
from unitmech.evidence.schemas import schema_files
from unitmech.project import Project

FILES = {
    "record": "ledgers/*/runs/*/record.json",
    "example": "ledgers/*/runs/*/example.json",
    "amendment": "ledgers/*/amendments/*.json",
    "experiments": "ledgers/*/experiments.json",
    "claims": "ledgers/*/claims.json",
    "portfolio": "ledgers/portfolio.yaml",
    "lock": "config/papers/*/*.lock.json",
    "paper": "config/papers/*/paper.yaml",
}
AUDIT = """
import sys
from unitmech.cli.main import app

status = app(["audit", "--no-results"], standalone_mode=False)
sys.exit(status or "torch" in sys.modules)
"""


def test_every_ledger_and_lock_audits_clean_without_torch():
    done = subprocess.run([sys.executable, "-c", AUDIT], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "The lock of unit-mechanism-learning/routes, attempt 1, shares seeds" in done.stdout


def test_every_tier_of_every_protocol_resolves():
    project = Project.open(ROOT)
    for names in list_experiments(project):
        tiers = tiers_of(project, *names)
        assert "smoke" in tiers, names
        assert all(load_design(project, *names, tier).size() for tier in tiers)


def test_the_published_schemas_are_current():
    published = {path.name: path.read_text() for path in (ROOT / "schemas").glob("*.json")}
    assert published == schema_files(), "run: python -m unitmech.evidence.schemas schemas"


@pytest.mark.parametrize("name", FILES)
def test_stored_files_obey_the_published_schemas(name, frozen):
    frozen.run()
    frozen.run(record=True)
    withdraw(frozen.project, "p", "e", "A bug.")
    schema = json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())
    paths = [*ROOT.glob(FILES[name]), *frozen.root.glob(FILES[name])]
    assert paths
    for path in paths:
        read = yaml.safe_load if path.suffix == ".yaml" else json.loads
        jsonschema.Draft202012Validator(schema).validate(read(path.read_text()))
