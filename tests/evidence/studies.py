"""A small project, and made-up measurements for it. Nothing here trains."""

import copy
import json
import shutil
import subprocess

import numpy as np
import yaml
from typer.testing import CliRunner

from unitmech.cli.main import app
from unitmech.evidence.celltable import as_stored, write_cells
from unitmech.evidence.gates import Judged, judge, judge_cells
from unitmech.evidence.ledger.claims import claim_statuses
from unitmech.evidence.ledger.ledger import add_run, open_ledger
from unitmech.evidence.ledger.recording import record_run
from unitmech.evidence.ledger.views import open_papers, refresh_views
from unitmech.evidence.measurements import CellResult, Example, Measurements
from unitmech.evidence.protocol.loading import load_design
from unitmech.files import sha256
from unitmech.project import Project

PAPER = {
    "title": "A study",
    "question": "Does it help?",
    "estimand": "A ratio of errors.",
    "five_questions": dict.fromkeys(["unit", "evidence", "abduction", "query", "fixed"], "n/a"),
    "claims": [{"id": "helps", "statement": "It helps."}, {"id": "other", "statement": "Also."}],
}
GATE = {
    "claim": "helps",
    "kind": "log_effect",
    "metric": "curve_error",
    "candidate": "ours",
    "baseline": "theirs",
    "world": "main",
    "level": 0.4,
    "control": {"world": "flat"},
}
PROTOCOL = {
    "worlds": {"main": {"use": "bilinear"}, "flat": {"use": "bilinear", "heterogeneity": 0}},
    "corruptions": {"shuffle": {"levels": [0, 0.4]}},
    "learners": {"ours": {"use": "unit"}, "theirs": {"use": "direct"}},
    "metrics": ["curve", "point"],
    "gates": [GATE],
    "tiers": {
        "smoke": {"seeds": [0]},
        "development": {"seeds": {"first": 1, "count": 5}},
        "confirmatory": {"seeds": {"first": 101, "count": 10}},
    },
}
PLUGIN = """
from unitmech.learners.base import Learner

class Mine(Learner):
    def fit(self, task):
        raise NotImplementedError
"""


def protocol(**changes):
    return copy.deepcopy(PROTOCOL | changes)


def with_seeds(seeds, **changes):
    return protocol(tiers=PROTOCOL["tiers"] | {"confirmatory": {"seeds": seeds}}, **changes)


def measurements(design, error, faults=(), environment=None):
    """`error` gives the value of each cell's metrics."""
    cells = [
        CellResult(cell=cell, status="ok", metrics=dict.fromkeys(["curve_error", "mae"], value))
        for cell in design.cells()
        for value in [error(cell)]
    ]
    world, corruption, level = design.focus()
    example = Example(
        kind="curve", world=world, corruption=corruption, level=level, seed=design.seeds[0],
        evidence=[0.5], query=[0.0], outcome=1.0, outcome_public=False, learners={},
    )  # fmt: skip
    return Measurements(
        design=design, cells=cells, worlds={}, example=example, firewall="process",
        environment=environment or {"cpu": "made up"}, faults=list(faults),
    )  # fmt: skip


def planted(effect):
    """Our learner's log error is `effect` lower in the main world, give or take 0.02."""

    def error(cell):
        if cell.model != "ours":
            return 1.0
        noise = np.random.default_rng([cell.seed, cell.world == "main"]).normal(0, 0.02)
        return float(np.exp(-noise - effect * (cell.world == "main")))

    return error


def ledgers(root):
    paths = (path for path in (root / "ledgers").rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


class Study:
    def __init__(self, root):
        self.root = root

    @classmethod
    def create(cls, root, raw=PROTOCOL):
        study = cls(root)
        study.write("config/papers/p/paper.yaml", PAPER)
        study.write("config/papers/p/e.yaml", raw)
        (root / ".gitignore").write_text("/results/\n__pycache__/\n")
        return study

    @property
    def project(self):
        return Project.open(self.root)

    def write(self, name, value):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(yaml.safe_dump(value, sort_keys=False))

    def edit(self, raw):
        self.write("config/papers/p/e.yaml", raw)

    def design(self, tier="confirmatory", paper="p"):
        return load_design(self.project, paper, "e", tier)

    def judged(self, tier="confirmatory", effect=0.2, paper="p", **options):
        found = measurements(self.design(tier, paper), planted(effect), **options)
        return Judged(measurements=found, gates=judge(found))

    def run(self, tier="confirmatory", effect=0.2, record=False, **options):
        project = Project.open(self.root, {"record_reproductions": record})
        return record_run(project, self.judged(tier, effect, **options))

    def claim(self):
        return claim_statuses(*open_papers(self.project)["p"])[0]

    def files(self):
        return ledgers(self.root)

    def git(self, *arguments, check=True):
        who = ["-c", "user.name=tester", "-c", "user.email=tester@example.org"]
        command = ["git", *who, "-c", "commit.gpgsign=false", *arguments]
        return subprocess.run(command, cwd=self.root, check=check, capture_output=True, text=True)

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Step")


def call(*arguments):
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False)


def findings(*arguments):
    """The audit's findings as one text, and what it did not check as another."""
    result = call("audit", "--json", *arguments)
    found = json.loads(result.stdout)
    assert result.exit_code == (1 if found["findings"] else 0)
    lines = [f"[{finding['check']}] {finding['message']}" for finding in found["findings"]]
    return "\n".join(lines), "\n".join(found["not_checked"])


def forge(study, change):
    """Change the newest run's cells, then mend its gates, digests, id and views to match."""
    ledger = open_ledger(study.project, "p")
    run = ledger.runs[-1]
    cells = as_stored(run.record.design, [change(result) for result in run.cells()])
    files = {
        "cells.csv": write_cells(cells),
        "example.json": (run.folder / "example.json").read_text(),
    }
    mended = {
        "gates": judge_cells(run.record.design, cells),
        "digests": {name: sha256(text) for name, text in files.items()},
    }
    shutil.rmtree(run.folder)
    add_run(ledger, run.record.model_copy(update=mended), files)
    refresh_views(study.project)
