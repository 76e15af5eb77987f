"""`make test-slurm` runs this beside a real one-node Slurm."""

import subprocess

import pytest
from evidence.studies import ledgers
from pipeline.projects import snakemake
from study.runs import half_written, small_project, started, wait_for

pytestmark = pytest.mark.slurm


def queue(*options):
    """Each job's id, state, minutes and rule."""
    command = ["squeue", "--noheader", "--format=%i %T %l %k", *options]
    return [line.split() for line in subprocess.check_output(command, text=True).splitlines()]


def test_a_study_on_slurm_survives_a_cancelled_job_and_equals_a_local_run(tmp_path):
    learners = {"mine": {"use": "mine.py", "name": "mine"}, "network": {"use": "unit"}}
    local, cluster = (
        small_project(tmp_path / name, learners=learners, budget={"epochs": 5})
        for name in ("local", "on the cluster")
    )
    assert snakemake(local)[0] == 0

    (cluster / "hold-mine").touch()
    arguments = "--profile", "profiles/slurm", "--config", "cells_per_job=6"
    polling = "--slurm-init-seconds-before-status-checks=1", "--seconds-between-status-checks=1"
    said = tmp_path / "output.txt"
    with said.open("w") as output, started(cluster, *polling, *arguments, output=output) as run:
        wait_for(lambda: half_written(cluster) or run.poll() is not None, run)
        training = [job for job in queue("--states=RUNNING") if "train" in job[3]]
        assert training, said.read_text()
        subprocess.run(["scancel", training[0][0]], check=True)
        (cluster / "hold-mine").unlink()
        assert run.wait(timeout=900) == 0, said.read_text()
    print(said.read_text())

    jobs = queue("--states=all")
    attempts = sorted((state, limit) for _, state, limit, rule in jobs if rule == training[0][3])
    assert attempts == [("CANCELLED", "1:00:00"), ("COMPLETED", "2:00:00")]
    rules = {rule.split("_")[1] for *_, rule in jobs}
    assert rules == {"generate", "seal", "corrupt", "train", "evaluate"}

    (here,), (there,) = (root.glob("results/gate/*/judged.json") for root in (local, cluster))
    assert here.read_bytes() == there.read_bytes()
    assert ledgers(cluster) == ledgers(local)
