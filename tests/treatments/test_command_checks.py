"""Where `unitmech effect` stops, and what it shows for designs other than a plain trial."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from unitmech import __version__
from unitmech.cli.main import main

ROWS = 400


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Writes the columns, if there are any, and gives the exit code and both streams."""
    monkeypatch.chdir(tmp_path)

    def run(words, **columns):
        if columns:
            pd.DataFrame(columns).to_csv("a trial.csv", index=False)
        usual = ["unitmech", "effect", "a trial.csv", "--treatment", "t", "--outcome", "y"]
        monkeypatch.setattr(sys, "argv", usual * ("unitmech" not in words) + shlex.split(words))
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("options", ["", "--covariates age", "--drop school"])
@pytest.mark.parametrize("doses", [2, 20])
def test_it_stops_at_a_column_whose_values_each_hold_one_treatment(run, rng, options, doses):
    school, (age, y) = np.arange(ROWS) // 20, rng.normal(size=(2, ROWS))
    code, _, error = run(options, school=school, age=age, t=school % doses, y=y)
    assert code == 2 and "20 repeated values of 'school'" in error and "--cluster school" in error


def test_a_declared_cluster_widens_the_interval_and_a_coarser_one_is_still_found(run, rng):
    school = np.arange(ROWS) // 20
    y, wealth = rng.normal(size=20)[school] + rng.normal(size=ROWS), rng.normal(size=20)[school]
    columns = {"school": school, "room": np.arange(ROWS) // 10, "wealth": wealth}
    assert "'school'" in run("--cluster room", **columns, t=school % 2, y=y)[2]
    wide, narrow = (
        json.loads(run(f"{option} --json --overwrite --covariates none")[1])
        for option in ("--cluster school", "--independent")
    )
    assert (wide["cluster"], wide["clusters"]) == ("school", 20)
    for name in ("average", "unadjusted"):
        assert wide[name]["standard_error"] > 2 * narrow[name]["standard_error"]


def test_it_stops_at_a_possible_mediator_with_a_command_for_each_choice(run, rng):
    t, (age, noise) = rng.integers(2, size=ROWS), rng.normal(size=(2, ROWS))
    later = t + rng.normal(size=ROWS)
    columns = {"age, years": age, "later": later, "t": t, "y": age + 2 * later + noise}
    code, _, error = run("--seed 3 --json --missing=-9", **columns)
    assert code == 2 and "answer: 'later'." in error
    assert [path.name for path in Path().iterdir()] == ["a trial.csv"]
    commands = [line for line in error.splitlines() if line.startswith("  unitmech")]
    for command, truth in zip(commands, (0, 2), strict=True):
        found = json.loads(run(f"{command} --overwrite")[1])
        assert found["seed"] == 3 and f"{found['average']['estimate']:.2f}"[:-1] in error
        assert found["average"]["low"] < truth < found["average"]["high"]


def test_an_imbalance_that_moves_nothing_does_not_stop_it(run, rng):
    t, (age, noise) = rng.integers(2, size=ROWS), rng.normal(size=(2, ROWS))
    assert run("", idle=age + t / 2, t=t, y=t + noise)[0] == 0


def test_it_asks_for_a_control_that_is_not_evident(run, rng):
    t = rng.choice(["old", "new"], ROWS)
    code, _, error = run("", t=t, y=(t == "new") + 0.1 * rng.normal(size=ROWS))
    assert code == 2 and "--control" in error
    for option in ("--control old", "--treated new"):
        found = json.loads(run(f"{option} --json --overwrite")[1])
        assert found["average"]["estimate"] == pytest.approx(1, abs=0.05)


def test_a_summary_of_several_arms_with_gaps_fits_a_screen_and_a_page(run, rng):
    t, site = rng.choice(["none", "a <b>", "c"], 600), rng.integers(3, size=600)
    y = 1.0 * (rng.random(600) < expit(site - 1 + (t == "c")))
    y[(t == "c") & (rng.random(600) < 0.28)] = np.nan
    many = {f"x{n}": rng.normal(size=600) for n in range(14)}
    columns = many | {"site": site, "w": rng.uniform(1, 2, 600), "t": t, "y": y}
    code, out, _ = run("--categorical site --weights w --propensity 0.333", **columns)
    assert code == 0 and len(out.splitlines()) <= 24
    assert all(repr(name) in out for name in many) and out.count("Risk ratio") == 2
    assert f"{np.isnan(y).sum()} ({np.isnan(y).sum() / np.sum(t == 'c'):.0%})" in out
    assert len(pd.read_csv("a trial.effects.csv")["effect:c"].dropna()) == 600

    options = "--covariates x0 --by site --project x1 --report page.html --json --overwrite"
    first, second = json.loads(run(f"{options} --seed 41")[1])["contrasts"]
    assert [level["label"] for level in first["by"][0]["levels"]] == ["0", "1", "2"]
    assert [term["name"] for term in second["projection"]] == ["(intercept)", "x1"]
    seen = [np.nanmean(y[t == arm]) for arm in ("none", "c")]
    assert second["unadjusted"]["estimate"] == pytest.approx(seen[1] - seen[0])
    page = Path("page.html").read_text()
    assert all(text in page for text in ("a trial.csv", ">41<", __version__, "Qini", "a &lt;b&gt;"))


def test_quartiles_whose_ends_agree_to_six_digits_are_all_kept(run, rng):
    t, day = rng.integers(2, size=ROWS), 20240101 + np.arange(ROWS) % 20
    out = run("--by day --json", day=day, t=t, y=t + rng.normal(size=ROWS))[1]
    levels = json.loads(out)["by"][0]["levels"]
    assert [level["rows"] for level in levels] == [ROWS // 4] * 4
    assert levels[0]["label"] == "20240101 to 20240105"


def test_a_location_is_named_and_no_file_is_replaced_unasked(run, rng):
    t = rng.integers(2, size=ROWS)
    code, out, _ = run("--location", t=t, y=t + rng.standard_cauchy(ROWS))
    assert code == 0 and "Effect on the location" in out and "Average effect" not in out
    before = Path("a trial.effects.csv").read_bytes()
    code, _, error = run("")
    assert code == 2 and "--overwrite" in error
    assert Path("a trial.effects.csv").read_bytes() == before


def test_two_arms_need_no_torch(rng, tmp_path):
    columns = {"x": rng.normal(size=60), "t": np.arange(60) % 2, "y": rng.normal(size=60)}
    pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
    words = [
        "-X",
        "importtime",
        "-m",
        "unitmech",
        "effect",
        "t.csv",
        "--treatment=t",
        "--outcome=y",
    ]
    done = subprocess.run([sys.executable, *words], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "| torch" not in " ".join(done.stderr.split())
