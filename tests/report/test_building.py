"""What is written again, what is stale, and what is left alone."""

import json
import shutil

import pytest
from evidence.studies import GATE, PAPER, call, protocol
from report.sites import confirmed

from unitmech.errors import InputError
from unitmech.report import build
from unitmech.report.build import build_report
from unitmech.report.readme import END, FIGURE, START, refresh_readme, stale_readme

_LEAN = protocol(corruptions={"shuffle": {"levels": [0.4]}}, gates=[GATE | {"control": None}],
                 worlds={"main": {"use": "bilinear"}})  # fmt: skip


@pytest.fixture
def site(study):
    study.edit(_LEAN)
    study.write("config/papers/p/idle.yaml", _LEAN)
    study.run("development")
    assert call("report").exit_code == 0
    return study.root / "results" / "report"


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def findings():
    return json.loads(call("audit", "--json").stdout)["findings"]


def test_only_what_changed_is_written_and_the_result_is_that_of_a_fresh_build(study, site):
    assert build_report(study.project) == []
    assert findings() == []
    confirmed(study)
    assert findings() == [] and "The report is stale" in call("audit").output
    assert call("report", "--check").exit_code == 1
    assert build_report(study.project) == ["", "p", "p/e"]
    assert call("report", "--check").exit_code == 0
    build_report(study.project, study.root / "fresh")
    assert files(site) == files(study.root / "fresh")


@pytest.mark.parametrize("name", ["p/macros.tex", "p/e/gate-helps.pdf", "manifest.json"])
def test_the_audit_notices_an_edited_file_and_a_build_restores_it(study, site, name):
    before = files(site)
    (site / name).write_bytes(before[(site / name).relative_to(site)] + b"0")
    audit = call("audit")
    assert name in audit.output and audit.exit_code == (name != "manifest.json")
    build_report(study.project)
    assert files(site) == before


def test_newer_report_code_rebuilds_but_is_no_finding(study, site, monkeypatch):
    monkeypatch.setattr(build, "report_digest", lambda: "newer")
    assert len(build_report(study.project)) == 4
    assert findings() == []


def test_only_the_reports_own_files_are_removed(study, site):
    outside, own = study.root / "thesis.tex", site / "p" / "notes.txt"
    for path in (outside, own):
        path.write_text("mine")
    manifest = json.loads((site / "manifest.json").read_text())
    manifest["parts"]["p/idle"]["files"]["../../thesis.tex"] = ""
    (site / "manifest.json").write_text(json.dumps(manifest))
    (study.root / "config/papers/p/idle.yaml").unlink()
    build_report(study.project)
    assert not (site / "p" / "idle").exists()
    assert outside.read_text() == own.read_text() == "mine"


def test_a_folder_of_the_users_is_not_written_over(study):
    (study.root / "web").mkdir()
    (study.root / "web/index.html").write_text("mine")
    (study.root / "web/manifest.json").write_text('{"name": "my site"}')
    before = files(study.root / "web")
    with pytest.raises(InputError, match="holds other files"):
        build_report(study.project, study.root / "web")
    assert files(study.root / "web") == before


def test_workers_write_what_one_process_writes(study, site, monkeypatch):
    before = files(site)
    shutil.rmtree(site)
    monkeypatch.setattr(build, "_workers", lambda parts: 2)
    build_report(study.project)
    assert files(site) == before


def test_the_readme_follows_the_ledgers(study):
    readme, figure = study.root / "README.md", study.root / FIGURE
    study.edit(_LEAN)
    study.run("development")
    with pytest.raises(InputError, match="verdicts:start"):
        refresh_readme(study.project)
    readme.write_bytes(f"Before\r\n{START}\nold\n{END}\nAfter".encode())
    assert len(stale_readme(study.project)) == 2
    assert call("report", "--readme").exit_code == 0
    assert stale_readme(study.project) == []
    assert readme.read_text().count("- **Open**: ") == 2
    assert "Found (a development run, which is no evidence)" in readme.read_text()

    confirmed(study)
    assert call("report", "--readme", "--check").exit_code == 1
    assert len(stale_readme(study.project)) == 2
    refresh_readme(study.project)
    assert "- **Confirmed** (statistical test, fresh data): " in readme.read_text()
    assert "% interval: " in readme.read_text() and "- **Open**: " in readme.read_text()
    assert readme.read_bytes().startswith(b"Before\r\n") and readme.read_text().endswith("After")

    figure.write_text(figure.read_text().replace("#0072b2", "#0072b3"))
    assert [FIGURE in problem for problem in stale_readme(study.project)] == [True]

    claims = [*PAPER["claims"], {"id": "<b>|_a_", "statement": "", "central": True}]
    study.write("config/papers/p/paper.yaml", PAPER | {"claims": claims})
    refresh_readme(study.project)
    assert "&#60;b&#62;&#124;&#95;a&#95;" in readme.read_text()
    assert "**Confirmed**" not in readme.read_text()
    assert "3 claims: 1 confirmed and 2 open" in readme.read_text()
