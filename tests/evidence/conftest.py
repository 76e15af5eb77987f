import pytest
from evidence.studies import Study

from unitmech.evidence.freezing import freeze


@pytest.fixture
def study(tmp_path, monkeypatch):
    made = Study.create(tmp_path / "a study")
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture
def frozen(study):
    study.run("development")
    study.commit()
    freeze(study.project, "p", "e")
    study.commit()
    return study


@pytest.fixture
def done(frozen):
    frozen.run(effect=0)
    frozen.commit()
    return frozen
