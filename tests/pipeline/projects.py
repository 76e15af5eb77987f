"""Small projects on disk, for tests that run real jobs."""

import shutil
from pathlib import Path

import yaml

from unitmech.evidence.protocol import load_design
from unitmech.project import Project

ROOT = Path(__file__).parents[2]
PAPER = {
    "title": "A study",
    "question": "Does it help?",
    "estimand": "A ratio of errors.",
    "five_questions": dict.fromkeys(["unit", "evidence", "abduction", "query", "fixed"], "n/a"),
}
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
    folder = root / "config/papers/study"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "paper.yaml").write_text(yaml.safe_dump(PAPER))
    (folder / "trial.yaml").write_text(yaml.safe_dump(PROTOCOL | changes, sort_keys=False))
    shutil.copy(ROOT / "Snakefile", root)
    shutil.copytree(ROOT / "profiles", root / "profiles", dirs_exist_ok=True)
    project = Project.open(root, config)
    return project, load_design(project, "study", "trial", "development")
