import shutil
from pathlib import Path

import pytest
import sklearn
from pipeline.projects import make_project

import unitmech
from unitmech.errors import InputError
from unitmech.pipeline.execution import run_design, run_jobs
from unitmech.pipeline.jobs import plan_jobs
from unitmech.pipeline.stages.sandbox import abi_version

PACKAGE = Path(unitmech.__file__).parent
needs_landlock = pytest.mark.skipif(not abi_version(), reason="this kernel has no Landlock")

PRYING = """
import subprocess
import numpy as np
import pyarrow

from unitmech.laws import Point
from unitmech.learners.base import Learner, Prediction, Predictor

WAYS = {
    "open": lambda path: open(path, "rb").read(1),
    "numpy": lambda path: np.fromfile(path, np.uint8, 1),
    "pyarrow": lambda path: pyarrow.OSFile(path).read(1),
    "child": lambda path: subprocess.run(["cat", path], capture_output=True, check=True),
}

def reads(way, path):
    try:
        WAYS[way](path)
    except (PermissionError, subprocess.CalledProcessError):
        return 0.0
    return 1.0

class Tries(Predictor):
    def __init__(self, paths):
        self.paths = paths

    def predict(self, rows, grid):
        paths = self.paths | {"own": __file__}
        facts = {f"{way} {name}": reads(way, path) for way in WAYS for name, path in paths.items()}
        return Prediction(Point(np.zeros(len(rows))), facts=facts)

class Prying(Learner):
    paths: dict[str, str] = {}

    def fit(self, task):
        return Tries(self.paths)
"""


def pry(root, firewall, package=PACKAGE):
    """Which of a learner's attempts to read a file worked, and the run's firewall level."""
    (root / "prying.py").write_text(PRYING)
    tiers = {"smoke": {"seeds": [0]}, "development": {"seeds": [1]}}
    common = {"config": {"firewall": firewall}, "metrics": ["point"], "tiers": tiers}
    project, design = make_project(root, **common)
    generate, seal, corrupt, *_ = plan_jobs(design, project, project.results)
    paths = {
        "truth": seal.outputs["truth"],
        "clean": seal.outputs["public"],
        "masks": corrupt.outputs["changes"],
        "seed": generate.path,
        "protocol": root / "config/papers/study/trial.yaml",
        "world": package / "worlds/bilinear.py",
        "diabetes": Path(sklearn.__file__).parent / "datasets/data/diabetes_target.csv.gz",
    }
    learner = {"use": "prying.py", "paths": {name: str(path) for name, path in paths.items()}}
    project, design = make_project(root, learners={"prying": learner}, **common)
    found = run_design(design, project, project.results).measurements
    assert all(path.is_file() for path in paths.values())
    attempts = {name: worked for name, worked in found.cells[0].metrics.items() if " " in name}
    assert len(attempts) == 4 * 8
    return {name for name, worked in attempts.items() if worked}, found.firewall


OWN_FILE = {"open own", "numpy own", "pyarrow own", "child own"}


@needs_landlock
def test_the_kernel_denies_every_way_to_every_sealed_file(tmp_path):
    assert pry(tmp_path, "auto") == (OWN_FILE, "kernel")


@needs_landlock
def test_it_holds_when_the_package_and_the_project_are_on_the_import_path(tmp_path, monkeypatch):
    installed = tmp_path / ".venv/site-packages/unitmech"
    shutil.copytree(PACKAGE, installed)
    folders = installed.parent, tmp_path, tmp_path.parent
    monkeypatch.setenv("PYTHONPATH", ":".join(map(str, folders)))
    assert pry(tmp_path, "kernel", installed) == (OWN_FILE, "kernel")


def test_the_portable_level_stops_only_pythons_own_open(tmp_path):
    worked, level = pry(tmp_path, "process")
    assert level == "process"
    assert {name for name in worked if name.startswith(("open", "numpy"))} <= OWN_FILE
    assert "pyarrow truth" in worked


def test_training_does_not_start_if_the_canary_can_be_read(tmp_path):
    project, design = make_project(tmp_path)
    *before, train = plan_jobs(design, project, project.results)[:4]
    with pytest.raises(InputError, match="firewall does not hold"):
        run_jobs([*before, train.model_copy(update={"canary": train.inputs["rows"]})])
    assert not train.outputs["predictions"].exists()


def test_a_training_ticket_names_no_world_seed_or_corruption(tmp_path):
    tiers = {"smoke": {"seeds": [0]}, "development": {"seeds": [987654321]}}
    project, design = make_project(tmp_path, tiers=tiers)
    generate, _, corrupt, train, *_ = (
        job.model_dump_json() for job in plan_jobs(design, project, project.results)
    )
    for secret in ("987654321", "bilinear", "shuffle"):
        assert secret in generate + corrupt
        assert secret not in train
