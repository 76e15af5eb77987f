import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

UNLABELLED, WRONG = np.arange(10, 30), [3, 50, 77]


def houses(rows, seed):
    rng = np.random.default_rng(seed)
    size, area = rng.uniform(30, 120, rows), rng.choice(["north", "south"], rows)
    frame = pd.DataFrame({"house_id": [f"=H{seed}-{row}" for row in range(rows)], "size": size})
    truth = 2.5 * size + 40 * (area == "south")
    return frame.assign(area=area, agent="x", price=truth + rng.normal(0, 5, rows)), truth


@pytest.fixture
def predict(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    frame, _ = houses(200, 0)
    frame.loc[UNLABELLED, "price"] = np.nan
    frame.loc[WRONG, "price"] *= 10
    frame.to_csv("houses.csv", index=False)
    houses(30, 1)[0].drop(columns=["price", "agent"]).to_csv("offers.csv", index=False)
    return partial(command, "predict")


def test_it_fills_gaps_names_wrong_labels_and_saves_a_model_to_reuse(predict):
    more = "--new", "offers.csv", "--save", "model", "--drop", "agent", "--missing", "price=-1"
    code, out, _ = predict("houses.csv", "--target", "PRICE", *more, "--json")
    found, rows = json.loads(out), pd.read_csv("houses.predictions.csv")
    assert (code, found["labelled"], found["unlabelled"]) == (0, 180, 20)
    assert {each["line"] - 2 for each in found["suspects"][:3]} == set(WRONG)
    assert found["rmse"] == pytest.approx(5, abs=1)
    columns = "line", "house_id", "price", "prediction", "low", "high", "bad_label_probability"
    assert tuple(rows) == columns
    assert rows["house_id"][0] == "'=H0-0"
    assert abs(rows["prediction"] - houses(200, 0)[1]).max() < 8
    assert rows.index[rows["bad_label_probability"] > 0.5].tolist() == WRONG
    assert rows.index[rows["bad_label_probability"].isna()].tolist() == UNLABELLED.tolist()

    offers = pd.read_csv("offers.predictions.csv")
    assert abs(offers["prediction"] - houses(30, 1)[1]).max() < 8
    assert predict("offers.csv", "--model", "model", "--output", "again.csv")[0] == 0
    assert Path("again.csv").read_text() == Path("offers.predictions.csv").read_text()

    Path("one.csv").write_text("size,area,floor\n60,,2\n")
    assert predict("one.csv", "--model", "model", "--coverage", "0.5")[0] == 0
    assert 140 < pd.read_csv("one.predictions.csv")["prediction"][0] < 200
    Path("few.csv").write_text("area,rooms\nnorth,3\nsouth,2\n")
    assert "'size' was there in training" in predict("few.csv", "--model", "model")[2]


def test_two_classes_get_a_probability_and_the_terminal_shows_ten_rows(predict, monkeypatch):
    monkeypatch.setattr("unitmech.cli.predict.LONG_FIT", 100)
    frame, _ = houses(300, 2)
    chance = (frame["size"] - 30) / 90
    sold = np.where(np.random.default_rng(0).random(300) < chance, "yes", "no")
    frame.drop(columns="price").assign(sold=sold).to_csv("sales.csv", index=False)
    code, out, err = predict("sales.csv", "--target", "sold")
    assert code == 0
    assert "the probability of 'yes'" in out
    assert "90% intervals hold" in out
    assert len(out.split("P(bad)\n")[1].split("\n\n")[0].splitlines()) == 10
    assert "Judging the labels" in err
    assert abs(pd.read_csv("sales.predictions.csv")["prediction"] - chance).mean() < 0.08


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "give --target"),
        (["--target", "price", "--model", "m"], "give --target"),
        (["--model", "m", "--save", "n"], "fits nothing"),
        (["--model", "m"], "there is no file m"),
        (["--target", "prise"], "Did you mean 'price'"),
        (["--target", "price", "--coverage", "90"], "between 0 and 1"),
        (["--target", "price", "--new", "none.csv"], "none.csv: it cannot be read"),
        (["--target", "price", "--output", "offers.csv"], "Add --overwrite"),
        (["--target", "price", "--save", "houses.csv", "--overwrite"], "an input"),
        (["--target", "price", "--new", "houses.csv"], "another output"),
    ],
)
def test_a_wrong_call_names_its_fix_and_writes_nothing(predict, words, message):
    code, _, err = predict("houses.csv", *words)
    assert (code, sorted(map(str, Path().iterdir()))) == (2, ["houses.csv", "offers.csv"])
    assert message in err
