import datetime
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.linear_model import LinearRegression

from unitmech.errors import InputError
from unitmech.estimators.validation import as_table
from unitmech.tables.encoding import MAX_INDICATORS, Encoder


def mixed(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "size": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows)),
            "city": rng.choice(np.array(["Oslo", "Lima", None], dtype=object), rows),
            "sold": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 999, rows), "D"),
            "new": rng.random(rows) < 0.5,
            "rooms": pd.array(rng.choice(np.array([1, 2, None]), rows), dtype="Int64"),
            "grade": pd.Categorical(rng.choice([1, 2, 3], rows)),
            "wait": pd.to_timedelta(rng.integers(0, 9, rows), "h"),
            "id": [f"A{n}" for n in range(rows)],
        }
    )


def test_complete_numbers_come_out_unchanged_and_unshared():
    numbers = np.random.default_rng(0).normal(size=(20, 3))
    encoded = Encoder.fit(numbers).transform(numbers)
    assert np.array_equal(encoded, numbers)
    assert not np.shares_memory(encoded, numbers)


def test_gaps_take_the_training_median_and_a_flag():
    encoder = Encoder.fit(pd.DataFrame({"a": [1, 2, 9, None], "b": [1, 2, 3, 4]}))
    assert encoder.names == ["a", "b", "a (missing)"]
    assert encoder.sources == [0, 1, 0]
    rows = np.array([[None, None], [100, 100]])
    assert encoder.transform(rows).tolist() == [[2, 2.5, 1], [100, 100, 0]]


@pytest.mark.parametrize("seed", range(3))
def test_a_row_is_encoded_alike_alone_reordered_and_after_saving(seed):
    encoder, fresh = Encoder.fit(mixed(seed=seed)), mixed(30, seed + 10)
    whole = encoder.transform(fresh)
    restored = Encoder.model_validate(json.loads(json.dumps(encoder.model_dump())))
    alone = [restored.transform(fresh.iloc[[row], ::-1]) for row in range(len(fresh))]
    assert np.isfinite(whole).all()
    assert np.allclose(np.concatenate(alone), whole, rtol=0, atol=1e-12)
    assert {encoder.columns[source] for source in encoder.sources} == set(fresh) - {"id"}


def test_the_gaps_of_nullable_columns_are_gaps():
    table = pd.DataFrame({"a": [1, 3, None], "b": [True, None, True], "c": [0.5, 1, 2]})
    table = table.convert_dtypes().astype({"c": "float32[pyarrow]"})
    assert Encoder.fit(table).transform(table)[1:].tolist() == [[3, 1, 1, 0, 1], [2, 1, 2, 1, 0]]


def test_an_unseen_level_has_no_indicator():
    encoder = Encoder.fit(as_table([["a", 1], ["b", 2]]))
    assert encoder.names == ["x1", "x0 = a", "x0 = b"]
    assert encoder.transform(as_table([["b", 5], ["z", 5]])).tolist() == [[5, 0, 1], [5, 0, 0]]


def test_a_level_survives_becoming_a_float():
    encoder = Encoder.fit(pd.DataFrame({"g": pd.Categorical([1, 2])}))
    assert encoder.transform(pd.DataFrame({"g": [2, np.nan]})).tolist() == [[0, 1], [0, 0]]


def test_dates_are_the_same_as_text_objects_or_timestamps():
    text = ["2024-01-01", "2024-01-03", None, "2024-01-08"]
    objects = [day and datetime.date.fromisoformat(day) for day in text]
    for dates in (text, objects, pd.to_datetime(text), pd.to_datetime(text, utc=True)):
        table = pd.DataFrame({"d": dates})
        assert Encoder.fit(table).transform(table).tolist() == [[-2, 0], [0, 0], [0, 1], [5, 0]]


def test_free_text_is_narrow_and_keeps_its_words():
    rng = np.random.default_rng(0)
    good = rng.random(3000) < 0.5
    notes = pd.DataFrame({"t": [f"{'good' if g else 'bad'} order {n}" for n, g in enumerate(good)]})
    notes["shop"] = [f"s{n}" for n in rng.integers(0, 600, 3000)]
    encoded = Encoder.fit(notes[:2000]).transform(notes)
    assert encoded.shape[1] <= MAX_INDICATORS + 32
    model = LinearRegression().fit(encoded[:2000], good[:2000])
    assert model.score(encoded[2000:], good[2000:]) > 0.95


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.DataFrame({"age": [np.inf], "b": [1]}), "'age' holds infinity"),
        (pd.DataFrame({"age": ["old"], "b": [1]}), "'age' held numbers"),
        (pd.DataFrame({"ages": [1], "b": [1]}), "Did you mean 'ages'"),
        (np.ones((1, 3)), "3 columns, but training had 2"),
    ],
)
def test_bad_rows_are_refused_by_name(table, message):
    encoder = Encoder.fit(pd.DataFrame({"age": [1.0, 2], "b": [1, 2]}))
    with pytest.raises(InputError, match=message):
        encoder.transform(table)


@pytest.mark.parametrize(
    "frame",
    [
        lambda columns: pa.table({f"c{name}": values for name, values in columns.items()}),
        lambda columns: pytest.importorskip("polars").DataFrame(
            {f"c{name}": values for name, values in columns.items()}
        ),
        pd.DataFrame,
    ],
    ids=["arrow", "polars", "pandas"],
)
def test_any_frames_columns_are_found_by_name(frame):
    columns = {0: [1.0, 2.0], 2020: [10.0, 20.0], "town": ["Oslo", "Lima"]}
    encoder = Encoder.fit(as_table(frame(columns)))
    backwards = as_table(frame(dict(reversed(columns.items()))))
    assert encoder.transform(backwards).tolist() == [[1, 10, 0, 1], [2, 20, 1, 0]]


def test_a_sparse_matrix_is_its_dense_form():
    matrix = sparse.random_array((20, 4), density=0.3, random_state=0)
    assert np.array_equal(as_table(matrix), matrix.toarray())
    with pytest.raises(InputError, match="over the limit"):
        as_table(sparse.coo_array((10**6, 10**3)))


@pytest.mark.parametrize("spell", [lambda dates: dates, lambda dates: dates.astype(str)])
def test_dates_keep_to_having_a_zone_or_none(spell):
    local = pd.DataFrame({"d": pd.date_range("2024-01-01", periods=9, freq="7h")})
    zoned = local.assign(d=local["d"].dt.tz_localize("Asia/Tokyo"))
    elsewhere = zoned.assign(d=zoned["d"].dt.tz_convert("America/Lima"))
    encoder = Encoder.fit(spell(zoned))
    assert np.array_equal(encoder.transform(spell(elsewhere)), encoder.transform(zoned))
    for training, later in ((zoned, local), (local, zoned)):
        with pytest.raises(InputError, match="time zone in training"):
            Encoder.fit(spell(training)).transform(spell(later))
