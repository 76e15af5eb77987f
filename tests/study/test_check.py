import re
from contextlib import chdir

import pytest
from pipeline.projects import ROOT, make_project
from typer.testing import CliRunner

from unitmech.cli.main import app
from unitmech.errors import InputError

PAGE = (ROOT / "docs/plugins.md").read_text()
NETWORK, OWN_LOSS, LEARNER, WORLD, CORRUPTION, METRIC = re.findall(
    r"^```python\n(.*?)^```", PAGE, re.M | re.S
)


def check(folder, source, *names):
    (folder / "mine.py").write_text(source)
    with chdir(folder):
        return CliRunner().invoke(app, ["check", *names])


@pytest.mark.parametrize("source", [LEARNER, WORLD, CORRUPTION, METRIC, WORLD + METRIC])
def test_the_manuals_plugins_pass(tmp_path, source):
    result = check(tmp_path, source, "mine.py")
    assert (result.exit_code, result.stdout) == (0, "ok     mine.py, with its defaults\n")


def test_a_plugin_is_tried_with_the_settings_of_its_protocol(tmp_path):
    assert "`loss: squared`" in check(tmp_path, NETWORK, "mine.py").stdout
    make_project(tmp_path, learners={"net": {"use": "mine.py", "loss": "cauchy"}})
    for names in ([], ["./mine.py"]):
        result = check(tmp_path, NETWORK, *names)
        assert result.stdout == "ok     mine.py, as the learner 'net' of study/trial\n"


FAULTS = [
    (LEARNER, "return Line(slopes", "return Line(slopes * np.random.rand()", "different fit"),
    (LEARNER, "return Line(slopes", "return Line(slopes * np.nan", "not finite"),
    (LEARNER, "@ self.slopes,", "[1:] @ self.slopes,", "shaped (60,), not (59,)"),
    (LEARNER, "slopes = np", "y -= 1; slopes = np", "read-only (mine.py, line 16)"),
    (LEARNER, "import numpy as np", "import numpy as", "line 1: invalid syntax"),
    (LEARNER, "import numpy as np", "import not_installed", "No module named 'not_installed'"),
    (LEARNER, "import numpy as np", "import numpy as np, absent", "(mine.py, line 1)"),
    (
        LEARNER,
        "        x, y =",
        "        import helper\n        x, y =",
        "imports helper.py, which",
    ),
    (LEARNER, "class Line", WORLD + "\nclass Line", "a file of its own"),
    (LEARNER, "class Line", "class Twin(Ridge): ...\nclass Line", "Ridge, Twin"),
    (WORLD, "default_rng(seed)", "default_rng()", "different rows"),
    (WORLD, "default_rng(seed)", "default_rng(0)", "same rows"),
    (WORLD, "x[:, 0] +", "np.inf +", "not finite"),
    (WORLD, "SealedTruth(test.y)", "SealedTruth(test.y[1:])", "(199,)"),
    (CORRUPTION, "replace=False", "replace=True", "distinct rows"),
    (CORRUPTION, "[0.0]", "[float('nan')]", "not finite"),
    (CORRUPTION, "[0.0]", "[__import__('random').random()]", "different outcomes"),
    (METRIC, 'return {"worst_error"', 'return {"other"', "`columns` lacks"),
    (METRIC, ".max()", ".max() * float('inf')", "not finite"),
    (METRIC, ".max()", ".max() * __import__('random').random()", "different scores"),
    (METRIC, "class Worst(Metric)", "class Worst", "defines no World"),
]


@pytest.mark.parametrize(("source", "old", "new", "named"), FAULTS, ids=[f[3] for f in FAULTS])
def test_each_fault_is_named(tmp_path, source, old, new, named):
    (tmp_path / "helper.py").write_text(WORLD)
    assert old in source
    result = check(tmp_path, source.replace(old, new, 1), "mine.py")
    assert result.exit_code == 1
    assert named in result.stdout


def test_a_fit_that_depends_on_its_neighbours_fails(tmp_path):
    pooling = """
    def fit_many(self, tasks, device):
        return [Line(self.fit(task).slopes * len(tasks), 1) for task in tasks]

class Line"""
    result = check(tmp_path, LEARNER.replace("class Line", pooling), "mine.py")
    assert "depends on another task" in result.stdout


def test_a_missing_file_is_a_wrong_call(tmp_path):
    assert isinstance(check(tmp_path, "", "absent.py").exception, InputError)


def test_the_manuals_own_loss_passes(tmp_path):
    entry = {"use": "mine.py", "module": "UpperDecile", "loss": "own"}
    make_project(tmp_path, learners={"net": entry})
    assert check(tmp_path, NETWORK + OWN_LOSS).exit_code == 0


def test_a_classifier_is_tried_on_classes(tmp_path):
    path = "sklearn.naive_bayes.GaussianNB"
    assert "outcome is a number" in check(tmp_path, "", path).stdout
    assert check(tmp_path, "", path, "--classes").exit_code == 0
