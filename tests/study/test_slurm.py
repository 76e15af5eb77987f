"""`make test-slurm` runs these beside a real Slurm with two nodes."""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from evidence.studies import ledgers
from pipeline.projects import ROOT, snakemake
from study.runs import small_project, started, wait_for

pytestmark = pytest.mark.slurm
SLURM = "--profile", "profiles/slurm", "--slurm-init-seconds-before-status-checks=1"
POLLING = "--seconds-between-status-checks=1"
# As in the Slurm executor's own sample profile.
STORAGE = (
    "--default-storage-provider=fs",
    "--local-storage-prefix=copies",
    *("--shared-fs-usage", "persistence", "software-deployment", "sources", "source-cache"),
)


def slurm(*command):
    return subprocess.check_output(command, text=True)


def training(state):
    """Each training job's node, id and minutes."""
    lines = slurm("squeue", "--noheader", f"--states={state}", "--format=%N,%i,%l,%k").splitlines()
    return [line.split(",")[:3] for line in lines if "train" in line]


@contextmanager
def losing_a_node(root, *arguments):
    """A run whose second node dies while both train. It gives the other node's job."""
    said = root.parent / "output.txt"
    with said.open("w") as output, started(root, POLLING, *SLURM, *arguments, output=output) as run:
        wait_for(lambda: len([*root.glob("**/train/*/.predictions.*.partial")]) == 2, run)
        jobs = {node: job for node, job, _ in training("RUNNING")}
        os.kill(int(os.environ["NODE2_PID"]), signal.SIGKILL)
        yield jobs["node1"]
        assert run.wait(timeout=3600) == 0, said.read_text()
    print(said.read_text())
    lost = slurm("scontrol", "show", "job", jobs["node2"])
    assert re.search(r"(?s)JobState=COMPLETED.*Restarts=1.* NodeList=node1", lost), lost


@pytest.fixture(autouse=True)
def _both_nodes():
    if slurm("sinfo", "--noheader", "--format=%D %t").strip() != "2 idle":
        pytest.skip("each test kills a node, so it needs a Slurm of its own")


def test_a_study_survives_a_lost_node_and_a_cancelled_job(tmp_path):
    learners = {name: {"use": "mine.py", "name": "mine"} for name in ("mine", "other")}
    tiers = {"development": {"seeds": [1]}}
    local, cluster = (
        small_project(tmp_path / name, learners=learners, tiers=tiers)
        for name in ("local", "on the cluster")
    )
    assert snakemake(local)[0] == 0

    config = Path("/etc/slurm/slurm.conf")
    usual = config.read_text()
    config.write_text(usual.replace("MinJobAge=3600", "MinJobAge=60"))
    slurm("scontrol", "reconfigure")
    assert "MinJobAge=60" in snakemake(cluster, *SLURM)[1]
    config.write_text(usual)
    slurm("scontrol", "reconfigure")

    (cluster / "hold-mine").touch()
    with losing_a_node(cluster, *STORAGE, "--config", "cells_per_job=2") as other:
        slurm("scancel", other)
        (cluster / "hold-mine").unlink()
    assert [minutes for *_, minutes in training("CANCELLED")] == ["1:00:00"]
    assert sorted(minutes for *_, minutes in training("COMPLETED")) == ["1:00:00", "2:00:00"]
    (here,), (there,) = (root.glob("results/gate/*/judged.json") for root in (local, cluster))
    assert here.read_bytes() == there.read_bytes()
    assert ledgers(cluster) == ledgers(local)


def cells(results):
    """Those of each experiment's newest run."""
    paths = sorted(results.glob("gate/*/judged.json"), key=os.path.getmtime)
    runs = [json.loads(path.read_bytes())["measurements"] for path in paths]
    return {run["design"]["experiment"]: run["cells"] for run in runs}


def test_the_main_job_survives_a_lost_node(tmp_path):
    """It is compared with the cells that `make` has left in this checkout."""
    local = cells(ROOT / "results")
    if "e01" not in local:
        pytest.skip("run `make` first")
    root = tmp_path / "clone"
    for part in ("config", "profiles", "ledgers"):
        shutil.copytree(ROOT / part, root / part)
    shutil.copy(ROOT / "Snakefile", root)
    with losing_a_node(root):
        pass
    there = cells(root / "results")
    assert (len(there["e01"]), len(there["diabetes"])) == (1400, 60)
    assert there == {name: local[name] for name in there}
