import json

import numpy as np
import pytest
import safetensors.numpy

from unitmech.errors import InputError
from unitmech.estimators import saving
from unitmech.laws import StudentT
from unitmech.learners.networks import Unit
from unitmech.methods.base import Task
from unitmech.rows import Rows


def write(path, state, version=saving.FORMAT):
    header = {"unitmech": str(version), "state": json.dumps(state)}
    safetensors.numpy.save_file({"0": np.zeros(1)}, path, header)


def test_a_fitted_predictor_gives_the_same_bits_after_loading(tmp_path):
    rng = np.random.default_rng(0)
    rows = Rows(rng.normal(size=(64, 3)), rng.normal(size=(64, 1)), rng.normal(size=64))
    predictor = Unit(budget={"epochs": 2}).fit(Task(rows, rows, 0))
    before = predictor.predict(rows, None).factual
    saving.save(predictor, tmp_path / "model")
    after = saving.load(tmp_path / "model").predict(rows, None).factual
    np.testing.assert_array_equal(before.arrays(), after.arrays())


def test_containers_keep_their_types_and_arrays_their_order(tmp_path):
    value = {1: (np.arange(6).reshape(2, 3).T, [None, "a", np.inf]), "law": StudentT([0], 1, 3)}
    value |= {"names": np.array(["é", "b"], dtype=object), "scalar": np.asarray(2.0)}
    saving.save(value, tmp_path / "value")
    assert repr(saving.load(tmp_path / "value")) == repr(value)


@pytest.mark.parametrize(
    "address", [["fractions", "Fraction"], ["unitmech.estimators.saving", "Path"]]
)
def test_outside_classes_are_not_built(tmp_path, address):
    write(tmp_path / "model", ["object", *address, ["dict", [], []]])
    with pytest.raises(InputError, match="unitmech's"):
        saving.load(tmp_path / "model")


def test_a_failed_save_keeps_the_old_file(tmp_path):
    saving.save([1], tmp_path / "model")
    with pytest.raises(InputError, match="own classes"):
        saving.save([tmp_path], tmp_path / "model")
    assert saving.load(tmp_path / "model") == [1]


def test_other_files_are_refused_with_the_reason(tmp_path):
    with pytest.raises(InputError, match="no file"):
        saving.load(tmp_path / "model")
    write(tmp_path / "model", None, saving.FORMAT + 1)
    with pytest.raises(InputError, match="has format"):
        saving.load(tmp_path / "model")
    (tmp_path / "model").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="damaged"):
        saving.load(tmp_path / "model")
