"""E01's development tier on a GPU and on the CPU. It records nothing."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import ROOT, header, row

from unitmech.evidence.protocol.loading import load_design
from unitmech.pipeline.execution import run_design
from unitmech.project import Project

# Each is a device, the cores that run jobs, and the cells in a job.
SETTINGS = ["cpu,2,350", "cpu,16,44", "cuda,2,350", "cuda,7,100"]


def run(device, cores, cells_per_job):
    project = Project.open(ROOT, {"device": device, "cells_per_job": cells_per_job})
    design = load_design(project, "learning-discoscm", "e01", "development")
    with tempfile.TemporaryDirectory() as results:
        start = time.perf_counter()
        judged = run_design(design, project, Path(results), cores)
        return time.perf_counter() - start, judged


def main(settings):
    header(
        "Device", "Cores", "Cells a job", "Seconds", "Firewall", "Gate's mean",
        "Median and largest change of a cell from the first row",
    )  # fmt: skip
    first = None
    for device, cores, cells_per_job in (setting.split(",") for setting in settings):
        seconds, judged = run(device, int(cores), int(cells_per_job))
        found = judged.measurements
        errors = np.array([cell.metrics["curve_error"] for cell in found.cells])
        first = errors if first is None else first
        change = abs(errors / first - 1)
        moved = f"{np.median(change):.2%}, {change.max():.1%}"
        mean = f"{judged.gates[0].mean:.4f}"
        row(device, cores, cells_per_job, seconds, found.firewall, mean, moved)


if __name__ == "__main__":
    main(sys.argv[1:] or SETTINGS)
