"""Real Snakemake runs of a small project, whose learner needs no torch and can be held up."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

from pipeline.projects import SNAKEMAKE, make_project

# The firewall lets a learner see whether a file exists, so a test steers it with empty files.
LEARNER = """
import os
import time

import numpy as np

from unitmech.laws import Point
from unitmech.learners.base import Learner, QueryPredictor


class Constant(QueryPredictor):
    def __init__(self, value):
        self.value = value

    def respond(self, evidence, query):
        return Point(np.full(len(evidence), self.value))


class Resampled(Learner):
    name: str

    def fit(self, task):
        if os.path.exists(f"raise-{self.name}"):
            raise RuntimeError("the solver gave up")
        while os.path.exists(f"hold-{self.name}"):
            time.sleep(0.05)
        sample = np.random.default_rng(task.seed).choice(task.train.y, 50)
        return Constant(np.median(sample))
"""


def small_project(root, **changes):
    """Six cells, in one job for each stage."""
    root.mkdir(parents=True, exist_ok=True)
    (root / "mine.py").write_text(LEARNER)
    fields = {
        "learners": {"mine": {"use": "mine.py", "name": "mine"}},
        "metrics": ["point"],
        "budget": {},
    }
    make_project(root, **fields | changes)
    return root


@contextmanager
def started(root, *arguments, output=subprocess.DEVNULL):
    """A run in a process group of its own, all of which is killed at the end of the block."""
    process = subprocess.Popen(
        [*SNAKEMAKE, *arguments], cwd=root, stdout=output, stderr=output, start_new_session=True
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_for(condition, process):
    while not (found := condition()):
        assert process.poll() is None, "the run ended early"
        time.sleep(0.05)
    return found


def half_written(root):
    return [*root.glob("results/train/*/.*.partial")]


def finished(root):
    """The identity of each finished job's outputs. Running a job again would change it."""
    marks = [mark for mark in root.glob("results/*/*/*.sha256") if "generate" not in mark.parts]
    whole = [mark for mark in marks if mark.with_suffix("").exists()]
    # A job with two outputs is finished once it has vouched for both.
    wanted = {"seal": 2, "corrupt": 2}
    return {
        mark: (mark.with_suffix("").stat().st_ino, mark.stat().st_mtime_ns)
        for mark in whole
        if sum(other.parent == mark.parent for other in whole) == wanted.get(mark.parts[-3], 1)
    }
