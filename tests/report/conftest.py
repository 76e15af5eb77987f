import pytest
from evidence.conftest import study  # noqa: F401
from report.sites import awkward

from unitmech.report.build import build_report


@pytest.fixture(scope="session")
def awkward_site(tmp_path_factory):
    site = awkward(tmp_path_factory.mktemp("awkward"))
    build_report(site.project)
    return site.root / "results" / "report"
