"""A frozen and recorded protocol, after its learner's settings have changed."""

import pytest
from evidence.studies import PROTOCOL, Study, findings, protocol

from unitmech import component, registry
from unitmech.errors import InputError, UnavailableError
from unitmech.evidence.freezing import freeze
from unitmech.evidence.ledger.lock import admit
from unitmech.learners.base import Learner
from unitmech.training.budget import Budget


class Old(Learner):
    width: int = 8
    members: int = 5
    estimand: str = "auto"
    budget: Budget = Budget(epochs=60)

    def fit(self, task):
        raise NotImplementedError


class New(Learner):
    renamed_settings = {"width": "units"}
    removed_settings = {"members": 5}
    former_defaults = {"estimand": ["auto"], "calibrated": [False], "budget.epochs": [60]}

    units: int = 8
    estimand: str = "mean"
    calibrated: bool = True
    budget: Budget = Budget(epochs=30)

    def fit(self, task):
        raise NotImplementedError


class Bare(Learner):
    removed_settings = Old().model_dump(mode="json")

    def fit(self, task):
        raise NotImplementedError


def with_ours(settings, **changes):
    return protocol(learners=PROTOCOL["learners"] | {"ours": {"use": "own", **settings}}, **changes)


@pytest.fixture
def upgraded(tmp_path, monkeypatch):
    """Makes a study under `Old`, and then puts a later version in its place."""
    monkeypatch.chdir(tmp_path)
    versions, load = {"own.Own": Old}, component._load
    monkeypatch.setitem(registry.BUILT_IN["learner"], "own", "own.Own")
    monkeypatch.setattr(component, "_load", lambda path: versions.get(path) or load(path))

    def make(raw, frozen=True, later=New):
        study = Study.create(tmp_path, raw)
        if frozen:
            freeze(study.project, "p", "e")
            study.run()
        versions["own.Own"] = later
        return study

    return make


def built(study):
    return study.design().learners["ours"].build("learner", study.root)


def test_a_frozen_protocol_keeps_its_meaning_and_audits_as_sound(upgraded):
    study = upgraded(with_ours({"width": 16}))
    assert built(study) == New(units=16, estimand="auto", calibrated=False, budget={"epochs": 60})
    assert admit(study.project, study.design()) and findings()[0] == ""
    study.edit(with_ours({"units": 16}))
    assert findings()[0] == ""
    for change in ({"estimand": "mean"}, {"calibrated": True}, {"units": 8}, {"members": 3}):
        study.edit(with_ours({"units": 16} | change))
        with pytest.raises(InputError, match=f"learners.ours.{next(iter(change))} was"):
            admit(study.project, study.design())


def test_an_unfrozen_protocol_takes_todays_defaults_and_names(upgraded):
    study = upgraded(with_ours({"tune": {"width": [4, 8]}}, gates=[]), frozen=False)
    assert built(study) == New()
    assert study.design().learners["ours"].tune == {"units": [4, 8]}
    study.edit(with_ours({"width": 4, "units": 4}))
    with pytest.raises(InputError, match="width: it is now called 'units'"):
        study.design()


@pytest.mark.parametrize(
    ("raw", "later", "named"),
    [
        (with_ours({"members": 3}), New, "members"),
        (with_ours({}, budget={"epochs": 7}), Bare, "budget"),
    ],
)
def test_a_removed_setting_is_read_but_never_ignored(upgraded, raw, later, named):
    study = upgraded(raw, later=later)
    assert findings()[0] == ""
    with pytest.raises(UnavailableError, match=f"no longer has the setting '{named}'"):
        built(study)
