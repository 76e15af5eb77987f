"""An experiment's cells, cost and power, before it is frozen."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from unitmech.errors import InputError
from unitmech.evidence.ledger.ledger import open_ledger
from unitmech.evidence.ledger.lock import read_lock
from unitmech.evidence.power import estimate_power
from unitmech.evidence.protocol.design import Design, Tier
from unitmech.evidence.protocol.loading import load_design, tiers_of
from unitmech.evidence.protocol.settings import differences
from unitmech.evidence.protocol.validation import ready_to_freeze
from unitmech.evidence.wording import describe_power, indented
from unitmech.pipeline.execution import run_jobs
from unitmech.pipeline.jobs import divide, plan_jobs
from unitmech.pipeline.preflight import preflight
from unitmech.pipeline.retraining.receipts import receipts
from unitmech.pipeline.stages.tickets import Ticket
from unitmech.project import Project

PILOT_SHARE = 0.1
PILOT_CELLS = 100


@dataclass(frozen=True)
class Timing:
    cells: int
    seconds: float
    """CPU time."""
    size: int
    """Bytes in `results/`."""
    source: str


def last_run(project: Project, name: str) -> Timing | None:
    """The newest run above the smoke tier, if `results/` still holds all of it."""
    for receipt in receipts(project):
        design = receipt.outcome.design
        if design.name == name and design.tier != "smoke":
            with suppress(InputError, OSError, ValueError):
                source = f"the {design.tier} run in results/"
                return _timing(receipt.jobs, design.size(), source)
    return None


def pilot(project: Project, development: Design) -> Timing:
    """Runs a small part of the development tier in a temporary folder, and shows no score."""
    per_draw = len(development.arms()) * len(development.learners)
    draws = max(1, int(min(PILOT_SHARE * development.size(), PILOT_CELLS)) // per_draw)
    worlds = list(development.worlds)[:draws]
    settings = [setting for setting in development.settings() if setting.world in worlds]
    seeds = development.seeds[: draws // len(worlds)]
    part = development.part(settings, development.learners, seeds)
    preflight(part, project)
    with TemporaryDirectory() as folder:
        jobs = plan_jobs(part, project, Path(folder))[:-1]
        run_jobs(jobs)
        source = f"a {part.size():,}-cell pilot, which overstates the time of a larger run"
        return _timing(jobs, part.size(), source)


def _timing(jobs: Sequence[Ticket], cells: int, source: str) -> Timing:
    seconds = sum(float(job.cost.read_text()) for job in jobs)
    kept = [job for job in jobs if job.stage != "generate"]
    size = sum(path.stat().st_size for job in kept for path in job.outputs.values())
    return Timing(cells, seconds, size, source)


def describe_plan(project: Project, paper: str, experiment: str, may_pilot: bool) -> str:
    tiers = tiers_of(project, paper, experiment)
    designs = {tier: load_design(project, paper, experiment, tier) for tier in tiers}
    top = designs[tiers[-1]]
    if top.is_imported:
        lines = [f"{tier}: {design.size():,} cells to import." for tier, design in designs.items()]
    else:
        lines = _describe_costs(project, designs, may_pilot)
    if top.tier == "confirmatory":
        lines += _describe_gates(project, top)
    return "\n".join([top.name, *indented(lines)])


def _describe_costs(project: Project, designs: dict[Tier, Design], may_pilot: bool) -> list[str]:
    name = next(iter(designs.values())).name
    timing, basis = last_run(project, name), "Run the development tier for time and disk."
    if timing is None and may_pilot and "development" in designs:
        print("Timing a pilot of the development tier.", file=sys.stderr)
        try:
            timing = pilot(project, designs["development"])
        except InputError as error:
            basis = f"No estimate of time and disk: {error}"
    basis = f"Time and disk are scaled by cells from {timing.source}." if timing else basis
    return [*(_describe_tier(project, design, timing) for design in designs.values()), basis]


def _describe_gates(project: Project, design: Design) -> list[str]:
    """Each gate's power, and what freezing would refuse."""
    lock, refusal = read_lock(project, design.paper, design.experiment), []
    ledger = open_ledger(project, design.paper)
    if lock and not differences(ledger.renamed(lock.design), design):
        return describe_power(lock.design, lock.power)
    try:
        # This runs plug-ins, which only a protocol that is still to be frozen calls for.
        design = ready_to_freeze(design, project.root, project.data)
    except InputError as error:
        refusal.append(f"Freezing will refuse {error}")
    runs = ledger.runs_of(design.experiment, "development")
    return [*describe_power(design, estimate_power(design, runs)), *refusal]


def _describe_tier(project: Project, design: Design, timing: Timing | None) -> str:
    axes = {
        "worlds": len(design.worlds),
        "arms": len(design.arms()),
        "learners": len(design.learners),
        "seeds": len(design.seeds),
    }
    shape = ", ".join(f"{name} {count:,}" for name, count in axes.items())
    line = f"{design.tier}: {design.size():,} cells ({shape})"
    # Smoke has a budget of its own, so a cell of another tier says nothing of it.
    if timing is None or design.tier == "smoke":
        return line
    blocks, teams = divide(design, project.config)
    scale, cores = design.size() / timing.cells, min(os.cpu_count() or 1, len(blocks) * len(teams))
    seconds, megabytes = timing.seconds * scale, timing.size * scale / 1e6
    time = f"{_duration(seconds)} of CPU"
    if cores > 1:
        time += f", or {_duration(seconds / cores)} on {cores} cores"
    return f"{line}; about {time}, and {megabytes:,.1f} MB"


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
