import json
import zipfile
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from estimators.released.cases import ARCHIVE, CASES, answers

from unitmech import UnitEffect, UnitRegressor
from unitmech.errors import InputError
from unitmech.estimators import saving
from unitmech.methods.scaling import Scaling


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def file(released, tmp_path):
    """A regressor, in today's format."""
    UnitRegressor.load(released / "regressor.safetensors").save(tmp_path / "model")
    return tmp_path / "model"


def header_of(path):
    with safetensors.safe_open(path, "numpy") as opened:
        return opened.metadata()


def rewrite(path, **changes):
    arrays = {name: array.copy() for name, array in safetensors.numpy.load_file(path).items()}
    safetensors.numpy.save_file(arrays, path, header_of(path) | changes)


@pytest.mark.parametrize("name", CASES)
def test_a_released_file_keeps_its_answers_and_can_be_saved_again(released, tmp_path, name):
    kind = CASES[name].kind
    model = kind.load(released / f"{name}.safetensors")
    found = answers(name, model)
    with np.load(released / f"{name}.npz") as expected:
        assert set(found) == set(expected)
        for question, answer in found.items():
            # The networks work in single precision, whose rounding differs between CPUs.
            np.testing.assert_allclose(answer, expected[question], 1e-4, 1e-5, err_msg=question)

    model.save(tmp_path / "again")
    again = kind.load(tmp_path / "again")
    assert again.get_params() == model.get_params()
    assert "unitmech." not in header_of(tmp_path / "again")["state"]
    np.testing.assert_equal(answers(name, again), found)


def test_a_released_file_keeps_its_settings_and_labels(released):
    model = UnitEffect.load(released / "effect-text.safetensors")
    assert (model.folds, model.categories_, model.event_) == (2, ["placebo", "drug"], "yes")
    assert list(model.feature_names_in_) == ["size", "age", "town", "member", "joined"]


def test_a_file_outlives_the_name_and_module_of_a_class(tmp_path, monkeypatch):
    @dataclass
    class Successor:
        spread: np.ndarray
        centre: np.ndarray
        limits: tuple | None
        added: int = 0

    saving.save(saving.Saved("", {"part": Scaling(np.ones(1), np.zeros(1))}), tmp_path / "model")
    monkeypatch.setitem(saving.PARTS, "scaling", Successor)
    assert saving.load(tmp_path / "model").attributes == {"part": Successor(0, 1, None)}


def test_containers_keep_their_types_and_arrays_their_order(tmp_path):
    value = {"nested": (np.arange(6).reshape(2, 3).T, [None, "a", np.inf], {"part": {"array": 1}})}
    value |= {"names": np.array(["é", "b"], dtype=object), "scalar": np.asarray(2.0)}
    saving.save(saving.Saved("", value), tmp_path / "value")
    assert repr(saving.load(tmp_path / "value").attributes) == repr(value)


def test_an_array_is_stored_once_under_its_path(tmp_path):
    shared = np.ones(3)
    saving.save(saving.Saved("Model", {"parts_": [Scaling(shared, shared)]}), tmp_path / "model")
    assert list(safetensors.numpy.load_file(tmp_path / "model")) == ["Model/parts_/0/centre"]


def test_damage_anywhere_in_a_file_is_refused(file):
    whole, rng = file.read_bytes(), np.random.default_rng(0)
    damaged = [whole[:-1], whole[:-512] + bytes(512), whole.replace(b'"F64"', b'"I64"', 1)]
    for place in rng.choice(len(whole), 200, replace=False):
        damaged.append(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
    for data in damaged:
        file.write_bytes(data)
        with pytest.raises(InputError, match=r"is damaged|has format 3"):
            UnitRegressor.load(file)


def test_a_released_file_cannot_name_other_classes(tmp_path):
    state = json.dumps(["object", "fractions", "Fraction", ["dict", [], []]])
    safetensors.numpy.save_file({}, tmp_path / "model", {"unitmech": "1", "state": state})
    with pytest.raises(InputError, match="not written by `save`"):
        UnitRegressor.load(tmp_path / "model")


def test_a_failed_save_names_the_value_and_keeps_the_old_file(file):
    before, model = file.read_bytes(), UnitRegressor.load(file)
    with pytest.raises(InputError, match="UnitRegressor/hidden is a Series"):
        model.set_params(hidden=pd.Series([3])).save(file)
    assert file.read_bytes() == before


def test_other_files_are_refused_with_the_reason(file):
    with pytest.raises(InputError, match="holds a UnitRegressor, not a UnitEffect"):
        UnitEffect.load(file)
    rewrite(file, unitmech=str(saving.FORMAT + 1))
    with pytest.raises(InputError, match="Upgrade unitmech"):
        UnitRegressor.load(file)
    file.write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="damaged"):
        UnitRegressor.load(file)
    with pytest.raises(InputError, match="no file"):
        UnitRegressor.load(file.with_name("other"))
