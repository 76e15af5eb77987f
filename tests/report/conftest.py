import pytest
from evidence.studies import Study
from report.sites import awkward

from unitmech.report.build import build_report


@pytest.fixture
def study(tmp_path, monkeypatch):
    made = Study.create(tmp_path / "a study")
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture(scope="session")
def awkward_site(tmp_path_factory):
    study = awkward(tmp_path_factory.mktemp("awkward"))
    build_report(study.project)
    return study.root / "results" / "report"
