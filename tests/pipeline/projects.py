"""Small projects on disk, for tests that run real jobs."""

import shutil
import subprocess
import sys
from pathlib import Path

from evidence.studies import PAPER, Study

from unitmech.evidence.protocol.loading import load_design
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
