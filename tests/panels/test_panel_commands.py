import json

import numpy as np
import pandas as pd
import pytest

from unitmech.analysis.comparison import plan_comparison
from unitmech.worlds.table import TableWorld

PANEL = "--target", "sales", "--unit", "shop", "--time", "year"


def shops(count=40, seed=0):
    rng = np.random.default_rng(seed)
    shop, year = np.arange(count).repeat(6), np.tile(np.arange(2015, 2021), count)
    sales = 50 + 10 * rng.normal(size=count)[shop] + 2 * (year - 2015) + rng.normal(size=len(shop))
    names = [f"s{seed}-{each}" for each in shop]
    return pd.DataFrame({"Shop": names, "year": year, "area": shop % 3, "sales": sales})


@pytest.fixture
def run(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    shops().to_csv("shops.csv", index=False)
    return command


def test_predict_forecasts_known_units_and_reuses_the_model_on_new_ones(run):
    known, new = shops(), shops(5, seed=1)
    for name, frame in (("known", known), ("new", new)):
        labels = frame.sales.where(frame.year < 2020) + 500 * (frame.index == 8)
        frame.assign(sales=labels).to_csv(f"{name}.csv", index=False)
    code, out, err = run("predict", "known.csv", *PANEL, "--save", "model", "--json")
    assert not code, err
    assert json.loads(out)["suspects"][0]["line"] == 10
    assert not run("predict", "new.csv", "--model", "model")[0]
    for name, frame in (("known", known), ("new", new)):
        written = pd.read_csv(f"{name}.predictions.csv")
        assert written[["Shop", "year"]].equals(frame[["Shop", "year"]])
        assert np.sqrt(np.mean((written.prediction - frame.sales) ** 2)) < 1.5


def test_compare_ranks_forecasts_of_held_out_units(run):
    methods = "--method", "linear_mixed", "--method", "boosting", "--report", "page.html"
    code, out, err = run("compare", "shops.csv", *PANEL, "--json", *methods)
    assert not code, err
    assert "first 3 events" in err
    first, second = json.loads(out)["arms"][0]["methods"]
    assert first["method"] == "linear_mixed"
    assert first["rmse"]["mean"] < 2 < 5 < second["rmse"]["mean"]


def test_compare_suggests_a_panel_only_where_there_is_one(run):
    def warnings(frame):
        frame.to_csv("t.csv", index=False)
        return " ".join(plan_comparison(TableWorld(path="t.csv", target="sales")).warnings)

    assert "--unit 'Shop' --time 'year'" in warnings(shops())
    assert "--unit" not in warnings(
        shops().assign(year=np.random.default_rng(0).integers(2015, 2021, 240))
    )


@pytest.mark.parametrize("name", ["compare", "predict"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "sales", "--time", "year"], "--time needs --unit"),
        (["--target", "sales", "--unit", "shops"], "no column 'shops'"),
        (["--target", "sales", "--unit", "area", "--time", "day"], "no column 'day'"),
        (["--target", "shop", "--unit", "area"], "classes"),
        (["--target", "sales", "--unit", "year", "--time", "year"], "'year'"),
        (["--target", "sales", "--unit", "sales"], "'sales'"),
    ],
)
def test_bad_options_get_one_line(run, name, options, message):
    code, _, err = run(name, "shops.csv", *options)
    assert code == 2
    assert message in err.splitlines()[-1]
