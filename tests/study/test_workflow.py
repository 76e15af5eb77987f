import json
import re
import shutil
import subprocess
import sys

import pytest
import torch
from pipeline.projects import PROTOCOL, ROOT, make_project, snakemake
from snakemake.cli import parse_args
from snakemake.settings.types import MaxJobsPerTimespan, SchedulingSettings
from study.runs import small_project

from unitmech.code import PACKAGE
from unitmech.errors import InputError
from unitmech.pipeline.jobs import plan_jobs
from unitmech.pipeline.scaffold import make_project as init
from unitmech.pipeline.schedule import plan_runs
from unitmech.pipeline.session import Session, _lift_default_rate_limit, _slurm_status_command
from unitmech.project import Config, Project


def test_init_gives_this_repositorys_own_snakefile_and_profiles(tmp_path):
    init(tmp_path)
    for path in [ROOT / "Snakefile", *(ROOT / "profiles").rglob("*.yaml")]:
        assert (tmp_path / path.relative_to(ROOT)).read_text() == path.read_text()


def test_init_keeps_what_a_repository_holds(tmp_path):
    (tmp_path / ".gitignore").write_text("*.log")
    init(tmp_path)
    init(tmp_path)
    lines = (tmp_path / ".gitignore").read_text().splitlines()
    assert lines == ["*.log", *(PACKAGE / "template/common/gitignore").read_text().splitlines()]
    shutil.rmtree(tmp_path / "config")
    (tmp_path / "plugins/world.py").write_text("mine")
    with pytest.raises(InputError, match=r"world\.py exists"):
        init(tmp_path)
    assert (tmp_path / "plugins/world.py").read_text() == "mine"
    assert not (tmp_path / "config").exists()


def test_the_workflow_passes_snakemakes_lint(tmp_path):
    code, output = snakemake(small_project(tmp_path), "--lint")
    assert code == 0, output


def test_a_host_workflow_imports_it_and_snakemake_reports_on_it(tmp_path):
    page = (ROOT / "docs/running.md").read_text()
    (host,) = re.findall(r"^```snakemake\n(.*?)^```", page, re.M | re.S)
    root = small_project(tmp_path)
    (root / "Snakefile").write_text(host.replace("my-paper/outliers", "study/trial"))
    shutil.rmtree(root / "profiles")
    (root / "config/config.yaml").write_text("samples: [a, b]\nunitmech: {firewall: process}")
    code, output = snakemake(root, "--cores", "1")
    assert code == 0, output
    outcome = json.loads((root / "verdicts.json").read_text())
    assert (outcome["cells_complete"], outcome["firewall"]) == (2, "process")
    code, output = snakemake(root, "--report", "report.html")
    assert code == 0, output
    assert "evidence_train" in (root / "report.html").read_text()


@pytest.mark.slow
def test_run_needs_no_snakefile_or_profile(tmp_path):
    root = small_project(tmp_path)
    (root / "Snakefile").unlink()
    shutil.rmtree(root / "profiles")
    command = [sys.executable, "-m", "unitmech", "run", "smoke", "--cores", "1"]
    assert "2 of 2 cells" in subprocess.check_output(command, cwd=root, text=True)


def test_a_paper_cannot_take_a_rules_name(tmp_path, monkeypatch):
    monkeypatch.chdir(small_project(tmp_path))
    (tmp_path / "config/papers/study").rename(tmp_path / "config/papers/train")
    with pytest.raises(SystemExit, match="rule named 'train'"):
        Session({}, None)


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_cuda_without_a_gpu_is_refused_before_any_job(tmp_path):
    code, output = snakemake(small_project(tmp_path), "--config", "device=cuda")
    assert code != 0
    assert "torch finds no GPU" in output.splitlines()[-1]
    assert not (tmp_path / "results/generate").exists()


@pytest.mark.parametrize(
    ("age", "accounts", "command"),
    [
        (300, "none", "squeue"),
        (30, "slurmdbd", "sacct"),
        (180, "slurmdbd", "sacct"),
        (60, "none", None),
        (0, "slurmdbd", "sacct"),
        (0, "none", None),
    ],
)
def test_slurm_is_not_polled_with_a_command_that_forgets_jobs(
    tmp_path, monkeypatch, age, accounts, command
):
    shown = f"AccountingStorageType   = accounting_storage/{accounts}\nMinJobAge    = {age} sec"
    (tmp_path / "scontrol").write_text(f"#!/bin/sh\necho '{shown}'")
    (tmp_path / "scontrol").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    if command:
        assert _slurm_status_command() == command
    else:
        with pytest.raises(InputError, match=f"MinJobAge={age},"):
            _slurm_status_command()


@pytest.mark.parametrize(("words", "kept"), [([], False), (["--max-jobs-per-timespan=5/1s"], True)])
def test_only_a_rate_limit_that_the_user_chose_is_kept(words, kept):
    limit = parse_args(["--workflow-profile=none", *words])[1].max_jobs_per_timespan
    assert isinstance(limit, MaxJobsPerTimespan)
    _lift_default_rate_limit(settings := SchedulingSettings(max_jobs_per_timespan=limit))
    assert settings.max_jobs_per_timespan is (limit if kept else None)


def test_jobs_for_a_gpu_keep_a_learners_cells_together(tmp_path):
    project, design = make_project(tmp_path, {"device": "cuda", "cells_per_job": 6})
    jobs = plan_jobs(design, project, project.results)
    assert [list(job.learners) for job in jobs if job.stage == "train"] == [["ours"], ["theirs"]]


def test_the_size_of_a_job_does_not_grow_with_the_protocol(tmp_path):
    def planned(cells):
        tiers = {"development": {"seeds": {"first": 0, "count": cells // 4}}}
        project, design = make_project(tmp_path / str(cells), tiers=tiers)
        (run,) = plan_runs(project, [design], executing=True).runs
        scoring = [job for job in run.jobs if job.stage == "evaluate"]
        sizes = [len(job.draws) * len(job.arms) * len(job.learners) for job in scoring]
        assert sum(sizes) == cells
        return len(sizes), max(sizes)

    assert [planned(1_400), planned(14_000)] == [(4, 352), (40, 352)]


def test_absurd_protocols_are_refused_without_being_expanded(tmp_path):
    worlds = {f"w{i}": PROTOCOL["worlds"]["main"] | {} for i in range(2_500)}
    tiers = {"development": {"seeds": {"first": 0, "count": 100_000}}}
    with pytest.raises(InputError, match="1,000,000,000 cells is over the limit"):
        make_project(tmp_path, worlds=worlds, tiers=tiers)
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(35))
    (tmp_path / "config/config.yaml").write_text(bomb)
    with pytest.raises(InputError, match="nested aliases"):
        Project.open(tmp_path)


def test_the_manual_lists_every_setting():
    page = (ROOT / "docs/running.md").read_text()
    assert set(Config.model_fields) | {"run"} <= set(re.findall(r"^\| `(\w+)` \|", page, re.M))
