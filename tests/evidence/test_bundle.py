import json
import re
import shutil
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest
from evidence.studies import PAPER, PROTOCOL, call, findings, protocol
from rocrate.rocrate import ROCrate

from unitmech.errors import InputError
from unitmech.evidence.ledger.recording import record_run
from unitmech.evidence.ledger.views import refresh_views
from unitmech.pipeline.execution import run_design

BUDGETED = """
from unitmech.learners.base import Learner
from unitmech.training.budget import Budget


class Mine(Learner):
    budget: Budget = Budget()

    def fit(self, task):
        raise AssertionError("nothing here trains")
"""


@pytest.fixture
def done(frozen):
    (frozen.root / "Snakefile").write_text("rule all:\n")
    frozen.write("config/papers/q/paper.yaml", PAPER)
    call("freeze", "p/e", "--reference", "https://example.org/who-i-am")
    frozen.run()
    frozen.commit()
    return frozen


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("papers", [[], ["p"]])
def test_the_audit_runs_on_an_anonymous_bundle(done, papers):
    call("bundle", *papers, "--output", "b.zip")
    found, unchecked = findings("b.zip")
    assert (found, "cannot show that the newest record is gone" in unchecked) == ("", True)
    files = contents("b.zip")
    assert ("config/papers/q/paper.yaml" in files) == (not papers)
    assert not re.search(rb"tester|who-i-am|a study", b"".join(files.values()))


def test_a_bundle_holds_the_licence_without_its_holder_and_pinned_requirements(done):
    assert "no LICENSE file" in call("bundle", "--output", "b.zip").output
    (done.root / "LICENSE").write_text(
        "MIT License\n\nCopyright (c) 2026 Ada Byron\n\nPermitted.\n"
    )
    call("bundle", "--output", "b.zip")
    files = contents("b.zip")
    assert re.fullmatch(rb"(?s)MIT.*\(c\) 2026 the authors .*Permitted.\n", files["LICENSE"])
    assert b"Byron" not in files["LICENSE"]
    pins = dict(line.split("==") for line in files["requirements.txt"].decode().splitlines())
    assert (pins["numpy"], pins["snakemake"]) == (version("numpy"), version("snakemake"))
    assert "unitmech" in pins and "econml" not in pins and "+" not in pins["torch"]


def test_only_a_bundle_with_its_data_can_be_retrained(study, monkeypatch):
    monkeypatch.delenv("UNITMECH_DATA", raising=False)
    (study.root / "Snakefile").write_text("rule all:\n")
    (study.root / "tables").mkdir()
    rows = "".join(f"{row},{row % 7},{row * row}\n" for row in range(60))
    (study.root / "tables/t.csv").write_text("a,b,y\n" + rows)
    (study.root / "tables/private.csv").write_text("a\n1\n")
    study.edit(
        {
            "worlds": {"t": {"use": "table", "path": "tables/t.csv", "target": "y"}},
            "learners": {"line": {"use": "line.py"}},
            "metrics": ["point"],
            "tiers": {"development": {"seeds": [1]}},
        }
    )
    shutil.copy(Path(__file__).parent / "first_release/plugins/learner.py", "line.py")
    record_run(
        study.project, run_design(study.design("development"), study.project, Path("results"))
    )
    assert "add --data" in call("bundle", "--output", "bare.zip").output
    assert "no cell could be trained again" in findings("bare.zip", "--retrain", "1")[0]
    call("bundle", "--data", "--output", "full.zip")
    assert contents("full.zip").keys() - contents("bare.zip").keys() == {"tables/t.csv"}
    assert "equal in every stored digit" in call("audit", "full.zip", "--retrain", "1").output


def test_the_crate_describes_every_file_and_run(done, tmp_path):
    call("bundle", "--output", "b.zip")
    zipfile.ZipFile("b.zip").extractall(tmp_path / "crate")
    crate = ROCrate(tmp_path / "crate")
    assert any("wfrun/workflow" in profile.id for profile in crate.root_dataset["conformsTo"])
    assert {e.id for e in crate.data_entities} == set(contents("b.zip")) - {crate.metadata.id}
    actions = crate.get_by_type("CreateAction")
    assert [action["instrument"] for action in actions] == [crate.mainEntity] * 2
    assert set(crate.root_dataset["mentions"]) == set(actions)
    assert not crate.get_by_type("Person")


def test_tampering_inside_a_bundle_is_named(done):
    call("bundle", "--output", "b.zip")
    files = contents("b.zip")
    claims = json.loads(files["ledgers/p/claims.json"])
    claims["claims"][1]["status"] = "confirmed"
    with zipfile.ZipFile("b.zip", "w") as archive:
        for name, data in (files | {"ledgers/p/claims.json": json.dumps(claims)}).items():
            archive.writestr(name, data)
    assert "[status] ledgers/p/claims.json: the claim other is listed" in findings("b.zip")[0]


def test_a_truncated_bundle_gets_a_clear_error(done):
    call("bundle", "--output", "b.zip")
    path = done.root / "b.zip"
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InputError, match="truncated or damaged"):
        call("audit", "b.zip")


def test_bundling_refuses_names_unsound_ledgers_and_other_files(done):
    with pytest.raises(InputError, match="is no bundle"):
        call("bundle", "--output", "Snakefile")
    done.write("config/papers/p/paper.yaml", PAPER | {"boundary": "Ask tester@example.org"})
    with pytest.raises(InputError, match="fail their audit"):
        call("bundle")
    refresh_views(done.project)
    with pytest.raises(InputError, match=r"(?s)not be anonymous.*paper\.yaml holds 'tester@"):
        call("bundle")


def test_a_bundle_has_a_name_that_the_audit_knows(done):
    with pytest.raises(InputError, match=r"End --output with \.zip"):
        call("bundle", "--output", "b.tar")
    with pytest.raises(InputError, match=r"there is no bundle b\.zip"):
        call("audit", "b.zip")


def test_a_bundle_holds_the_plug_ins_of_a_lock_that_has_not_run(study):
    (study.root / "Snakefile").write_text("rule all:\n")
    (study.root / "mine.py").write_text(BUDGETED)
    study.edit(protocol(learners=PROTOCOL["learners"] | {"ours": {"use": "mine.py"}}))
    call("freeze", "p/e")
    call("bundle", "--output", "b.zip")
    assert findings("b.zip")[0] == ""
