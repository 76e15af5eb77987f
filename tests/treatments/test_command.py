import json

import numpy as np
import pandas as pd
import pytest
from treatments.samples import rmse, study


@pytest.fixture
def effect(tmp_path, monkeypatch, command):
    X, t, y, truth = study(300)
    frame = pd.DataFrame(X, columns=["age", "dose, mg", "risk", "noise"]).assign(
        patient_id=[f"=A{row}" for row in range(300)],
        family_id=10**12 + np.arange(300) // 2,
        arm=np.where(t, "drug", "placebo"),
        site=np.arange(300) % 3,
        gain=y,
    )
    frame.loc[4, "gain"] = np.nan
    monkeypatch.chdir(tmp_path)
    frame.to_csv("trial.csv", index=False)

    def run(*more, treatment="arm"):
        return command("effect", "trial.csv", "--treatment", treatment, "--outcome", "gain", *more)

    run.truth = truth
    return run


def test_it_reports_the_average_and_writes_each_rows_effect(effect):
    code, out, _ = effect("--json", "--covariates", "all")
    found = json.loads(out)
    assert code == 0
    assert found["covariates"] == ["age", "dose, mg", "risk", "noise", "site"]
    assert found["treated"]["label"] == "drug"
    assert found["average"]["low"] < effect.truth.mean() < found["average"]["high"]
    age = next(row for row in found["balance"] if row["covariate"] == "age")
    assert abs(age["after"]) < age["before"] / 2
    first, *_, last = (group["effect"] for group in found["subgroups"])
    assert first["high"] < last["low"]
    rows = pd.read_csv("trial.effects.csv")
    assert rows.line.tolist() == [*range(2, 302)]
    assert rmse(rows.effect, effect.truth[rows.line - 2]) < 0.3
    assert (rows.patient_id[0], rows.family_id[2]) == ("'=A0", 10**12 + 1)


def test_options_choose_the_covariates_and_the_treated_arm(effect):
    options = ["--covariates", "Age,risk", "--covariates", "dose, mg", "--treated", "placebo"]
    code, out, _ = effect(*options, "--output", "out/rows.csv")
    assert code == 0
    assert "Adjusting for 'age', 'risk', 'dose, mg'." in out
    assert "'placebo' against 'drug'" in out
    assert pd.read_csv("out/rows.csv").effect.mean() == pytest.approx(-1, abs=0.3)


@pytest.mark.parametrize(
    ("treatment", "options", "message"),
    [
        ("arm", ["--output", "./trial.csv"], "is the table itself"),
        ("site", ["--treated", "1"], "one of two arms"),
        ("age", ["--binary"], "over the limit of 12 arms"),
        ("arms", [], "Did you mean 'arm'"),
        ("gain", [], "two roles"),
        ("arm", ["--treated", "pill"], "'drug' or 'placebo'"),
        ("arm", ["--propensity", "age"], "strictly between"),
    ],
)
def test_a_wrong_call_gets_one_message_and_writes_nothing(
    effect, tmp_path, treatment, options, message
):
    before = (tmp_path / "trial.csv").read_bytes()
    code, _, error = effect(*options, treatment=treatment)
    assert code == 2 and message in error
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
