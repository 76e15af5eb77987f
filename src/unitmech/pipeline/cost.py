"""What a run will cost, scaled from a smaller run of the same experiment."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from unitmech.errors import InputError
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.gatespec import Setting
from unitmech.pipeline.jobs import plan_jobs
from unitmech.pipeline.local import run_jobs
from unitmech.pipeline.preflight import preflight
from unitmech.pipeline.retraining.receipts import receipts
from unitmech.pipeline.retraining.rerun import part_of
from unitmech.pipeline.stages.tickets import Ticket
from unitmech.project import Project

PILOT_SHARE = 0.1
PILOT_CELLS = 100


@dataclass(frozen=True)
class Sample:
    cells: int
    seconds: float
    """CPU time."""
    size: int
    """Bytes in `results/`."""
    source: str


def last_run(project: Project, name: str) -> Sample | None:
    """The newest run above the smoke tier, if `results/` still holds all of it."""
    for receipt in receipts(project):
        design = receipt.outcome.design
        if design.name == name and design.tier != "smoke":
            with suppress(InputError, OSError, ValueError):
                source = f"the {design.tier} run in results/"
                return _sample(receipt.jobs(project), design.size(), source)
    return None


def pilot(project: Project, development: Design) -> Sample:
    """Runs a small part of the development tier in a temporary folder, and shows no score."""
    per_draw = len(development.arms()) * len(development.learners)
    draws = max(1, int(min(PILOT_SHARE * development.size(), PILOT_CELLS)) // per_draw)
    worlds = list(development.worlds)[:draws]
    settings = [Setting(world, *arm) for world in worlds for arm in development.arms()]
    seeds = development.seeds[: draws // len(worlds)]
    part = part_of(development, settings, development.learners, seeds)
    preflight(part, project)
    with TemporaryDirectory() as folder:
        jobs = plan_jobs(part, project, Path(folder))[:-1]
        run_jobs(jobs)
        source = f"a {part.size():,}-cell pilot, which overstates the time of a larger run"
        return _sample(jobs, part.size(), source)


def _sample(jobs: Sequence[Ticket], cells: int, source: str) -> Sample:
    seconds = sum(float(job.cost.read_text()) for job in jobs)
    kept = [job for job in jobs if job.stage != "generate"]
    size = sum(path.stat().st_size for job in kept for path in job.outputs.values())
    return Sample(cells, seconds, size, source)
