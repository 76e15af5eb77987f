"""Each stage at a usual size, at ten times the rows, and at ten times the cells."""

import tempfile
from collections import Counter
from pathlib import Path

from timing import command, header, row

from unitmech.evidence.protocol import resolve
from unitmech.files import write_text
from unitmech.pipeline.jobs import plan_jobs
from unitmech.pipeline.local import STAGE_COMMAND
from unitmech.project import Project

SIZES = {"Usual": (4000, 4), "10x rows": (40_000, 4), "10x cells": (4000, 40)}


def stages(units, seeds, root):
    """Seconds of each stage, one job after another, and the peak memory of any job."""
    protocol = {
        "budget": {"epochs": 10},
        "worlds": {"world": {"use": "bilinear", "units": units, "evidence": 12}},
        "corruptions": {"shuffle": {"levels": [0, 0.1, 0.2, 0.3]}},
        "learners": {"unit": {}, "direct": {}},
        "metrics": ["curve", "point", "law"],
        "tiers": {"smoke": {"seeds": {"first": 1, "count": seeds}}},
    }
    design = resolve(protocol, root, "bench", "scaling", "smoke", "the benchmark")
    times, peak = Counter(), 0.0
    for job in plan_jobs(design, Project(root), root / "results"):
        write_text(job.path, job.model_dump_json())
        seconds, memory = command([*STAGE_COMMAND, job.stage, job.path], root)
        times[job.stage] += seconds
        peak = max(peak, memory)
    return {**times, "all stages": times.total(), "peak GB": peak}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        found = [stages(*size, Path(scratch)) for size in SIZES.values()]
    print("\nSeconds on one core. The usual size is 32 cells of 4,000 units, at 10 epochs.")
    header("Stage", *SIZES)
    for stage in found[0]:
        row(stage, *(each[stage] for each in found))
