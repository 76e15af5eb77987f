"""An experiment's cells, cost and power, before it is frozen."""

import os
import sys

from unitmech.errors import InputError
from unitmech.evidence.ledger.freshness import refuse_hopeless
from unitmech.evidence.ledger.ledger import open_ledger
from unitmech.evidence.ledger.lock import lock_path
from unitmech.evidence.power import estimate_power
from unitmech.evidence.protocol.coherence import check_design
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.loading import load_design, tiers_of
from unitmech.evidence.wording import describe_power, indented
from unitmech.pipeline.cost import Sample, last_run, pilot
from unitmech.pipeline.jobs import divide
from unitmech.project import Project


def describe_plan(project: Project, paper: str, experiment: str, may_pilot: bool) -> str:
    tiers = tiers_of(project, paper, experiment)
    designs = {tier: load_design(project, paper, experiment, tier) for tier in tiers}
    top = designs[tiers[-1]]
    sample, basis = last_run(project, top.name), "Run the development tier for time and disk."
    if sample is None and may_pilot and "development" in designs:
        print("Timing a pilot of the development tier.", file=sys.stderr)
        try:
            sample = pilot(project, designs["development"])
        except InputError as error:
            basis = f"No estimate of time and disk: {error}"
    lines = [_describe_tier(project, design, sample) for design in designs.values()]
    lines.append(f"Time and disk are scaled by cells from {sample.source}." if sample else basis)
    if top.tier == "confirmatory":
        lines += map(describe_power, estimate_power(top, open_ledger(project, paper)))
        try:
            # It runs plug-ins, which only an experiment that is still to be frozen calls for.
            if not lock_path(project, paper, experiment).exists():
                check_design(top, project.root, plugins=True)
            refuse_hopeless(top)
        except InputError as error:
            lines.append(f"Freezing will refuse {error}")
    return "\n".join([top.name, *indented(lines)])


def _describe_tier(project: Project, design: Design, sample: Sample | None) -> str:
    axes = {
        "worlds": len(design.worlds),
        "arms": len(design.arms()),
        "learners": len(design.learners),
        "seeds": len(design.seeds),
    }
    shape = ", ".join(f"{name} {count:,}" for name, count in axes.items())
    line = f"{design.tier}: {design.size():,} cells ({shape})"
    # Smoke has a budget of its own, so a cell of another tier says nothing of it.
    if sample is None or design.tier == "smoke":
        return line
    blocks, teams = divide(design, project.config)
    scale, cores = design.size() / sample.cells, min(os.cpu_count() or 1, len(blocks) * len(teams))
    seconds, megabytes = sample.seconds * scale, sample.size * scale / 1e6
    time = f"{_duration(seconds)} of CPU"
    if cores > 1:
        time += f", or {_duration(seconds / cores)} on {cores} cores"
    return f"{line}; about {time}, and {megabytes:,.1f} MB"


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
