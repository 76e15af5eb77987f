"""`unitmech effect` with a continuous treatment."""

import json
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from unitmech.analysis.dose import DoseAnalysis
from unitmech.cli.main import main

DOSE = "mg <b>&$"


@pytest.fixture
def effect(tmp_path, monkeypatch, capsys):
    """Age raises the dose and lowers the outcome, so the raw trend has the wrong sign."""
    rng = np.random.default_rng(0)
    age = rng.normal(size=120)
    dose = 50 + 10 * age + rng.uniform(-20, 20, 120)
    outcome = 0.1 * dose - 4 * age + 0.2 * rng.normal(size=120)
    columns = {"age": age, DOSE: dose, "y": outcome, "arm": rng.choice(["a", "b"], 120)}
    pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
    monkeypatch.chdir(tmp_path)

    def effect(*arguments, treatment=DOSE):
        words = ["unitmech", "effect", "t.csv", "--treatment", treatment, "--outcome", "y"]
        monkeypatch.setattr(sys, "argv", [*words, *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return effect


def test_a_dose_is_recognised_adjusted_and_drawn(effect, tmp_path):
    code, out, _ = effect("--json", "--covariates", "all", "--by", "arm", "--report", "page.html")
    record = json.loads(out)
    assert (code, record.pop("output"), record.pop("plot")) == (0, "t.effects.csv", "t.effects.svg")
    analysis = DoseAnalysis.model_validate(record)
    contrast = analysis.contrast
    assert contrast.estimate == pytest.approx(0.1 * (contrast.end - contrast.start), rel=0.1)
    rows = pd.read_csv(tmp_path / "t.effects.csv")
    assert rows["effect"].mean() == pytest.approx(contrast.estimate)
    assert np.all((rows["effect_low"] < rows["effect"]) & (rows["effect"] < rows["effect_high"]))
    levels = [level.effect.estimate for level in analysis.by[0].levels]
    assert levels == pytest.approx([contrast.estimate] * 2, rel=0.1)
    assert rows["slope"].median() == pytest.approx(0.1, rel=0.15)
    assert ElementTree.parse(tmp_path / "t.effects.svg").getroot().tag.endswith("svg")
    page = (tmp_path / "page.html").read_text()
    assert DOSE not in page
    assert "mg &lt;b&gt;" in page

    drawn = [line.partition("|")[2].ljust(61) for line in analysis.describe() if "|" in line]
    heights = np.isin([list(line) for line in drawn], ["*", "?"]).argmax(0)
    assert (np.diff(heights) <= 0).all()
    assert heights[0] - heights[-1] > 4


@pytest.mark.parametrize(
    ("arguments", "treatment", "message"),
    [
        (["--treated", "1"], DOSE, "binary treatment"),
        (["--plot", "t.csv"], DOSE, "*.svg"),
        (["--output", "a.svg"], DOSE, "another name"),
        (["--continuous"], "arm", "does not hold numbers"),
        (["--plot", "a.svg"], "arm", "--report"),
    ],
)
def test_a_wrong_call_is_refused_and_writes_nothing(
    arguments, treatment, message, effect, tmp_path
):
    code, _, error = effect(*arguments, treatment=treatment)
    assert code == 2
    assert message in error
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]
