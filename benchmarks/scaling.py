"""Each stage at a usual size, and at ten and a hundred times its rows or cells."""

import sys

from timing import Cost, command, header, row, scratch

from unitmech.evidence.protocol.loading import resolve
from unitmech.pipeline.jobs import plan_jobs
from unitmech.project import Project

SIZES = {
    "Usual": (3000, 4),
    "10x rows": (30_000, 4),
    "100x rows": (300_000, 4),
    "10x cells": (3000, 40),
    "100x cells": (3000, 400),
}


def stages(units, seeds, root):
    """Each stage's seconds, one job after another, and the peak memory of any of its jobs."""
    protocol = {
        "budget": {"epochs": 3},
        "worlds": {"world": {"use": "bilinear", "units": units, "evidence": 12}},
        "corruptions": {"shuffle": {"levels": [0, 0.1, 0.2, 0.3]}},
        "learners": {"unit": {}, "direct": {}},
        "metrics": ["curve", "point", "law"],
        "tiers": {"smoke": {"seeds": {"first": 1, "count": seeds}}},
    }
    design, found = resolve(protocol, root, "bench", "scaling", "smoke", "the benchmark"), {}
    for job in plan_jobs(design, Project(root), root / "results"):
        job.write()
        found.setdefault(job.stage, []).append(command(command_of(job), root))
    found["All"] = [cost for costs in found.values() for cost in costs]
    return {stage: total(costs) for stage, costs in found.items()}


def command_of(job):
    """As its rule gives it."""
    paths = {name: [path] for name, path in (job.inputs | job.outputs).items()}
    if job.stage == "gate":
        paths = {"scores": [*job.inputs.values()], "judged": paths["judged"]}
    if job.stage == "train":
        paths["canary"] = [job.canary]
    words = [word for name, given in paths.items() for word in (f"--{name}", *given)]
    stage = sys.executable, "-P", "-m", "unitmech.pipeline.stages", job.stage
    return [*stage, *words, "--ticket", job.path]


def total(costs):
    return Cost(sum(cost.seconds for cost in costs), max(cost.gigabytes for cost in costs), "")


if __name__ == "__main__":
    found = []
    for size in SIZES.values():
        with scratch() as folder:
            found.append(stages(*size, folder))
    print("\nSeconds (peak GB) on one core. The usual size is 32 cells of 3,000 units, 3 epochs.")
    header("Stage", *SIZES)
    for stage in found[0]:
        row(stage, *(f"{each[stage].seconds:.1f} ({each[stage].gigabytes:.2f})" for each in found))
