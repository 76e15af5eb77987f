"""Small projects on disk, for tests that run real jobs."""

import shutil
import subprocess
import sys
import textwrap
from importlib import import_module
from pathlib import Path

from evidence.studies import PAPER, Study

from unitmech import code
from unitmech.evidence.protocol.loading import load_design
from unitmech.pipeline.jobs import plan_jobs
from unitmech.pipeline.stages.archive import Archive
from unitmech.project import Project

ROOT = Path(__file__).parents[2]
SNAKEMAKE = sys.executable, "-m", "snakemake"
PROTOCOL = {
    "budget": {"epochs": 6, "patience": 1, "learning_rate": 0.02},
    "worlds": {"main": {"use": "bilinear", "units": 300}},
    "corruptions": {"shuffle": {"levels": [0, 0.4]}},
    "learners": {"ours": {"use": "unit"}, "theirs": {"use": "direct"}},
    "metrics": ["curve", "point", "law"],
    "tiers": {"smoke": {"seeds": [0]}, "development": {"seeds": [1, 2, 3]}},
}


def make_project(root, config=None, **changes):
    """The project, and the development design of its one experiment, `study/trial`."""
    study = Study(root)
    study.write("config/papers/study/paper.yaml", PAPER | {"claims": []})
    study.write("config/papers/study/trial.yaml", PROTOCOL | changes)
    shutil.copy(ROOT / "Snakefile", root)
    shutil.copytree(ROOT / "profiles", root / "profiles", dirs_exist_ok=True)
    project = Project.open(root, config)
    return project, load_design(project, "study", "trial", "development")


def snakemake(root, *arguments, **options):
    """The exit status, and all that was printed, in order."""
    done = subprocess.run(
        [*SNAKEMAKE, *arguments],
        cwd=root,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )
    return done.returncode, done.stdout


def forget_code():
    """A process reads this package's files once."""
    code._ours.cache_clear()
    code._our_files.cache_clear()


def start_job(job, prelude=""):
    """One job as its rule starts it, without Snakemake. `prelude` stands in for another system."""
    job.write()
    paths = job.inputs | job.outputs | ({"canary": job.canary} if job.stage == "train" else {})
    words = [word for name, path in paths.items() for word in (f"--{name}", path)]
    main = "import runpy; runpy.run_module('unitmech.pipeline.stages', run_name='__main__')"
    script = f"{prelude}\n{main}"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", script, job.stage, *words, "--ticket", job.path],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def run_job(job, prelude=""):
    """The exit status, and all that was printed."""
    process = start_job(job, prelude)
    said, _ = process.communicate()
    return process.returncode, said


def job_of(stage, root, config=None, **changes):
    """The job of one stage, on one seed. The jobs before it have run, in this process."""
    small = {"metrics": ["point"], "budget": {}, "tiers": {"development": {"seeds": [1]}}}
    project, design = make_project(root, config, **small | changes)
    jobs = iter(plan_jobs(design, project, project.results))
    while (job := next(jobs)).stage != stage:
        run = import_module(f"unitmech.pipeline.stages.{job.stage}").run
        run(job, "process") if job.stage == "train" else run(job)
        job.write()
    return job


def learner(root, body, **settings):
    """A protocol's `learners`, with one whose `fit` runs `body` and reports its `facts`."""
    lines = textwrap.indent(textwrap.dedent(body), " " * 8)
    (root / "mine.py").write_text(_LEARNER.format(body=lines))
    return {"mine": {"use": "mine.py", **settings}}


_LEARNER = """
import ctypes, os, subprocess, sys, time
import numpy as np
from unitmech.laws import Point
from unitmech.learners.base import Learner, Prediction, Predictor

class Reporting(Predictor):
    def __init__(self, facts):
        self.facts = facts

    def predict(self, rows, grid):
        return Prediction(Point(np.zeros(len(rows))), facts=self.facts)

class Mine(Learner):
    paths: dict[str, str] = {{}}

    def fit(self, task):
        facts = {{}}
{body}
        return Reporting(facts)
"""


def trained(job):
    """The facts of a finished training job's first cell, and the level of its firewall."""
    stored, fit = Archive(job.outputs["predictions"]), job.fits["mine"]
    return stored[f"{fit}.0.0"]["prediction"]["facts"], stored[f"{fit}.job"]["firewall"]
