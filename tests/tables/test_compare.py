import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from unitmech.analysis import comparison as comparisons
from unitmech.analysis.comparison import LONG_TABLE, plan_comparison, protocol
from unitmech.analysis.ranking import estimate
from unitmech.evidence.protocol.loading import resolve
from unitmech.worlds.table import TableWorld


def table(rows=200):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["area", "age"])
    frame["town"] = rng.choice(["Oslo", "Lima"], rows)
    return frame.assign(price=3 * frame["area"] - 2 * frame["age"] + rng.normal(size=rows))


@pytest.fixture
def compare(tmp_path, monkeypatch, command):
    def compare(content, *arguments):
        (tmp_path / "t.csv").write_text(content)
        monkeypatch.chdir(tmp_path)
        return command("compare", "t.csv", *arguments)

    return compare


@pytest.fixture
def plan(tmp_path):
    def plan(frame, **settings):
        frame.to_csv(tmp_path / "t.csv", index=False)
        return plan_comparison(TableWorld(path=str(tmp_path / "t.csv"), target="price", **settings))

    return plan


def test_the_true_model_wins_at_the_noise_level(compare, tmp_path):
    methods = "--method", "constant", "--method", "sklearn.linear_model.HuberRegressor"
    code, out, err = compare(table().to_csv(), "--target", "Price", "--json", *methods)
    assert code == 0
    assert "Fitted 24 of 24" in err
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]
    answer = json.loads(out)
    assert answer["tier"] == "development"
    assert [arm["corruption"] for arm in answer["arms"]] == ["clean", "shuffle", "outliers"]
    for arm in answer["arms"]:
        best, constant = arm["methods"]
        assert best["rmse"]["low"] < 1.1
        assert 0.8 < best["rmse"]["mean"] < 1.3
        assert constant["method"] == "constant"
        assert constant["behind_best"]["low"] > 1


def test_a_class_target_is_ranked_by_accuracy(compare, tmp_path):
    frame = table()
    frame["dear"] = np.where(frame.pop("price") > 0, "yes", "no")
    methods = "--method", "constant", "--method", "linear", "--method", "sklearn.svm.LinearSVC"
    code, out, _ = compare(frame.to_csv(), "--target", "dear", "--report", "a.html", *methods)
    assert code == 0
    assert "'dear' has 2 classes: 'no', 'yes'" in out and "20% of training labels flipped" in out
    ranks = re.findall(r"^ *(\d) +(\S+) +(\d\.\d+)", out, re.M)
    assert [name for place, name, _ in ranks if place == "3"] == ["constant"] * 2
    # The noise turns 8.6% of the labels, so no method can do much better.
    assert float(ranks[0][2]) == pytest.approx(0.914, abs=0.05)
    assert "The highest accuracy is that of" in (tmp_path / "a.html").read_text()


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("", ["--target", "price"], "is empty"),
        (table().to_csv(), ["--target", "prize"], "Did you mean 'price'"),
        (table().assign(price=["a", 1, 2, 3] * 50).to_csv(), ["--target", "price"], "--classes"),
        (table().to_csv(), ["--target", "price", "--classes"], "too many for classes"),
        (table().assign(price=None).to_csv(), ["--target", "price"], "'price' is missing"),
        (
            table().assign(age=1e300).to_csv(),
            ["--target", "price", "--keep", "age"],
            "another unit",
        ),
        (table(20).to_csv(), ["--target", "price"], "at least 50"),
        (table().assign(price=1).to_csv(), ["--target", "price"], "is constant"),
        (table()[["price"]].to_csv(), ["--target", "price"], "no feature is left"),
        (("1," * 2001 + "1\n") * 60, ["--target", "1"], "over the limit"),
        (table().to_csv(), ["--target", "price", "--group", "twon"], "Did you mean 'town'"),
        (
            table().to_csv(),
            ["--target", "price", "--group", "town"],
            "Give --group a column with more",
        ),
        (table().to_csv(), ["--target", "price", "--method", "bosting"], "Did you mean 'boosting'"),
        (table().to_csv(), ["--target", "price", "--dates", "ymd"], "'dmy' or 'mdy'"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_bad_input_gets_one_line(content, arguments, message, compare):
    code, _, err = compare(content, *arguments)
    assert code == 2
    assert message in err
    assert err.count("\n") == 1


def test_the_file_is_read_once(plan, monkeypatch):
    comparison = plan(table())
    monkeypatch.setattr("unitmech.tables.reading.read_table", None)
    drawn = []

    def stop(jobs, *_):
        drawn.extend(job.outputs["draws"].exists() for job in jobs if job.stage == "generate")
        raise KeyboardInterrupt

    monkeypatch.setattr("unitmech.pipeline.execution.run_jobs", stop)
    with pytest.raises(KeyboardInterrupt):
        comparisons.run_comparison(comparison)
    assert set(drawn) == {True}


def test_leaks_are_pointed_out_and_honest_features_are_not(plan):
    honest = table()
    assert plan(honest).warnings == ()
    (logged,) = plan(honest.assign(bill=np.exp(honest["price"]))).warnings
    assert logged.startswith("'bill' alone")
    (banded,) = plan(
        honest.assign(band=[f"b{n}" for n in pd.qcut(honest["price"], 16, False)])
    ).warnings
    assert banded.startswith("'band' alone")
    (summed,) = plan(honest.assign(rest=honest["price"] - 3 * honest["area"])).warnings
    assert "linear function of 'area', 'rest'" in summed


def test_a_feature_that_gives_a_class_away_is_pointed_out(plan):
    honest = table().assign(price=np.random.default_rng(1).choice(["low", "mid", "top"], 200))
    assert plan(honest).warnings == ()
    (coded,) = plan(honest.assign(code=honest["price"].str[0])).warnings
    assert coded.startswith("'code' alone")


def test_a_repeated_identifier_suggests_grouping(plan):
    visits = table().assign(patient_id=np.arange(200) // 4)
    assert "--group 'patient_id'" in plan(visits).warnings[0]
    assert plan(visits, group="patient_id").warnings == ()


def test_a_table_too_large_for_memory_is_sampled_in_the_open(plan, monkeypatch):
    monkeypatch.setattr(comparisons, "MAX_VALUES", 400)
    comparison = plan(table())
    assert comparison.design.worlds["table"].settings["max_rows"] == 100
    assert "100 rows drawn from 200" in comparison.notes[-1]


def test_a_long_table_gets_fewer_cells(tmp_path):
    raws = [protocol({"dataset": "diabetes"}, rows, ()) for rows in (LONG_TABLE, LONG_TABLE + 1)]
    short, long = (resolve(raw, tmp_path, "a", "b", "development", "") for raw in raws)
    assert len(long.cells()) < len(short.cells()) / 2


def test_the_interval_is_the_t_interval_widened_for_shared_rows():
    values = np.array([1.0, 1.3, 0.8, 1.1, 1.2])
    plain = stats.ttest_1samp(values, 0).confidence_interval()
    apart, shared = estimate(values, overlap=0), estimate(values, overlap=0.25)
    assert (apart.low, apart.high) == pytest.approx(plain)
    assert shared.high - shared.low == pytest.approx(1.5 * (plain.high - plain.low))
