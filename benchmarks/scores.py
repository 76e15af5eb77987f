"""Recording and gating another tool's scores, at up to 100,000 cells: `scores.py [CELLS...]`."""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from timing import UNITMECH, command, header, row, scratch

WORLDS, LEARNERS = 20, 5


def make_project(root: Path, cells: int) -> None:
    """A gate in one world, a gate over all of them, and three metrics a cell."""
    command([*UNITMECH, "init", root, "--template", "scores"])
    worlds, learners = [f"w{n}" for n in range(WORLDS)], [f"m{n}" for n in range(LEARNERS)]
    seeds = range(cells // (WORLDS * LEARNERS))
    gate = {"claim": "beats_baseline", "metric": "a", "candidate": "m0", "baseline": "m1"}
    protocol = {
        "worlds": {name: {"use": "external"} for name in worlds},
        "learners": {name: {"use": "external"} for name in learners},
        "metrics": {name: {"use": "external", "better": "lower"} for name in "abc"},
        "gates": [gate | {"kind": "log_effect", "world": "w0"}, gate | {"kind": "dataset"}],
        "tiers": {"confirmatory": {"seeds": {"first": 0, "count": len(seeds)}}},
    }
    (root / "config/papers/my-paper/moons.yaml").write_text(yaml.safe_dump(protocol))
    scores = pd.DataFrame(product(worlds, learners, seeds), columns=["world", "model", "seed"])
    scores[["a", "b", "c"]] = np.random.default_rng(0).lognormal(size=(len(scores), 3))
    scores.to_csv(root / "scores.csv")


if __name__ == "__main__":
    steps = ["freeze my-paper/moons", "record my-paper/moons scores.csv", "audit", "report"]
    header("Cells", *(name for step in steps for name in (f"`{step.split()[0]}`: s", "GB")))
    for cells in map(int, sys.argv[1:] or (2_000, 10_000, 100_000)):
        with scratch() as root:
            make_project(root, cells)
            row(f"{cells:,}", *(command([*UNITMECH, *step.split()], root) for step in steps))
