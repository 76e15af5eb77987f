import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from unitmech.errors import InputError, UnavailableError
from unitmech.files import file_digest
from unitmech.schema import validate
from unitmech.tables.splitting import split_rows
from unitmech.worlds.base import Folders
from unitmech.worlds.table import TableWorld


@pytest.fixture
def folders(tmp_path):
    return Folders(tmp_path, tmp_path / "data")


@pytest.fixture
def world(tmp_path):
    def world(columns, **settings):
        pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
        return TableWorld(**{"path": "t.csv", "target": "y"} | settings)

    return world


def noise(rows=100, seed=0):
    return np.random.default_rng(seed).normal(size=rows)


def test_a_draw_partitions_its_rows_and_seals_the_test_outcomes(world, folders):
    x = noise(200)
    table = world({"x": x, "y": 3 * x}, max_rows=100)
    draw = table.draw(1, folders)
    train, validation, test = draw.public.train, draw.public.validation, draw.public.test
    assert [len(train), len(validation), len(test)] == [60, 20, 20]
    assert len(np.unique(np.r_[train.evidence, validation.evidence, test.evidence])) == 100
    assert np.array_equal(train.y, 3 * train.evidence[:, 0])
    assert np.array_equal(draw.truth.outcome, 3 * test.evidence[:, 0])
    assert test.outcome is None
    assert draw.public.disclosed == {}
    assert np.array_equal(table.draw(1, folders).truth.outcome, draw.truth.outcome)
    assert not np.array_equal(table.draw(2, folders).truth.outcome, draw.truth.outcome)


def test_gaps_are_filled_from_training_rows_only(world, folders):
    draw = world(
        {"x": np.where(noise(seed=1) > 0.5, np.nan, noise()), "z": noise(seed=2), "y": noise()}
    )
    public = draw.draw(0, folders).public
    train, test = public.train.evidence, public.test.evidence
    assert set(test[test[:, 2] == 1, 0]) == {np.median(train[train[:, 2] == 0, 0])}


def test_identical_rows_stay_together_unless_asked(world, folders):
    columns = {"x": np.repeat(noise(50), 3), "y": noise(150)}
    assert set(world(columns).draw(0, folders).facts.values()) == {0}
    draw = world(columns, group_identical=False).draw(0, folders)
    seen = draw.public.train.join(draw.public.validation).evidence
    assert draw.facts["test_duplicates"] == np.isin(draw.public.test.evidence, seen).sum() > 20


def test_a_group_stays_together_and_is_no_feature(world, folders):
    site = np.repeat(np.arange(20), 6)
    draw = world({"site": site, "x": noise(120), "y": site + 0.5}, group="site").draw(0, folders)
    sides = draw.public.train.y, draw.public.validation.y, draw.truth.outcome
    assert sum(len(set(side)) for side in sides) == 20
    assert draw.public.train.evidence.shape[1] == 1


def test_a_declared_group_decides_the_split_although_rows_repeat_across_groups(world, folders):
    subject, days = np.divmod(np.arange(180), 10)
    columns = {"subject": subject, "days": days, "y": subject + 0.5}
    draw = world(columns, group="subject").draw(0, folders)
    sides = draw.public.train.y, draw.public.validation.y, draw.truth.outcome
    assert sum(len(set(side)) for side in sides) == 18
    with pytest.raises(InputError, match="Give `group:` a column with more values"):
        world(columns | {"subject": subject % 2}, group="subject").draw(0, folders)


def test_a_groups_labels_may_be_numbers_with_a_suffix(world, folders):
    subject = np.repeat([*map(str, range(19)), "7a"], 5)
    table = world({"subject": subject, "x": noise(), "y": noise(seed=1)}, group="subject")
    assert len(set(table.read(folders).groups)) == 20


@pytest.mark.parametrize("seed", range(20))
def test_uneven_groups_are_partitioned_near_the_shares(seed):
    rng = np.random.default_rng(seed)
    groups = np.where(rng.random(600) < 0.35, -1, rng.integers(0, 150, 600))
    parts = split_rows(groups, (0.6, 0.2, 0.2), rng)
    assert sorted(np.concatenate(parts)) == list(range(600))
    assert sum(len(set(groups[part])) for part in parts) == len(set(groups))
    assert [len(part) for part in parts] == pytest.approx([360, 120, 120], abs=10)


def test_useless_columns_and_unlabelled_rows_go_with_a_note(world, folders):
    columns = {
        "row": np.arange(100),
        "CustomerID": np.random.default_rng(0).permutation(100) * 7 + 1000,
        "ticket": [f"T-{n}" for n in range(100)],
        "country": "NO",
        "year": np.arange(1900, 2000),
        "y": np.r_[noise(97), [np.nan] * 3],
    }
    labelled = world(columns).read(folders)
    assert list(labelled.features) == ["year"]
    notes = " ".join(labelled.notes)
    assert "Dropped 3 rows" in notes
    assert "constant: 'country'" in notes
    assert "identifiers: 'row', 'CustomerID', 'ticket'" in notes
    assert list(world(columns, keep=("row",), drop=("year",)).read(folders).features) == ["row"]


def test_the_anchor_is_the_clean_training_scale(folders):
    public = TableWorld(dataset="diabetes", anchor=True).draw(0, folders).public
    assert public.disclosed == {"centre": public.train.y.mean(), "scale": public.train.y.std()}


def test_sources_name_the_copy_without_the_data(world, folders):
    (source,) = TableWorld(dataset="superconductivity").sources(folders)
    assert "subsample" in source.note
    with pytest.raises(UnavailableError, match="unitmech data superconductivity"):
        TableWorld(dataset="superconductivity").draw(0, folders)
    (own,) = world({"y": noise()}).sources(folders)
    assert own.sha256 == file_digest(folders.root / "t.csv")


def test_a_few_kinds_of_row_cannot_be_split(world, folders):
    with pytest.raises(InputError, match=r"2 group.*`group_identical: false`"):
        world({"x": noise() > 0, "y": noise()}).draw(0, folders)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "either `dataset` or `path`"),
        ({"dataset": "diabetis"}, "Did you mean 'diabetes'"),
        ({"path": "t.csv"}, "needs a `target`"),
        ({"dataset": "yacht", "split": [0.5, 0.2, 0.2]}, "add up to 1"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        validate(TableWorld, settings)


def test_planning_imports_no_heavy_library():
    code = (
        "import sys, unitmech.worlds.table; print({'pandas', 'scipy', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("labels", "settings", "names"),
    [(["b", "c", "a"], {}, ("a", "b", "c")), ([7, 10, 2], {"classes": True}, ("2", "7", "10"))],
)
def test_a_class_is_its_position_among_the_sorted_names(world, folders, labels, settings, names):
    x = np.arange(90) % 3 + noise(90) / 100
    draw = world({"x": x, "y": labels * 30}, **settings).draw(0, folders)
    train, test = draw.public.train, draw.public.test
    assert train.classes == test.classes == names
    for rows, outcome in ((train, train.y), (test, draw.truth.outcome)):
        assert np.array_equal(outcome, np.take([1, 2, 0], rows.evidence[:, 0].round().astype(int)))


def test_numbers_are_no_class_unless_declared(world, folders):
    assert not world({"x": noise(), "y": [0, 1] * 50}).draw(0, folders).public.train.classes
    with pytest.raises(InputError, match=r"line 2 has 'many'.*`classes: true`"):
        world({"x": noise(), "y": ["many", 1, 2, 3] * 25}).draw(0, folders)


def test_learners_get_column_names_and_unit_numbers_that_hide_the_files_order(world, folders):
    patient = np.arange(400) // 4
    columns = {
        "age": patient + 0.5,
        "arm": ["left", "right"] * 200,
        "who": patient,
        "y": noise(400),
    }
    public = world(columns, group="who").draw(0, folders).public
    rows = public.train.join(public.validation)
    assert rows.columns == public.test.columns and len(rows.columns) == rows.evidence.shape[1]
    assert rows.columns[0] == "age"
    assert len(set(zip(rows.unit, rows.evidence[:, 0], strict=True))) == len(set(rows.unit)) == 80
    assert set(rows.unit).isdisjoint(public.test.unit)
    assert abs(np.corrcoef(rows.unit, rows.evidence[:, 0])[0, 1]) < 0.4
