"""The runs that a target stands for. One that lacks its data does not stop the others."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from unitmech.code import run_code
from unitmech.errors import DamagedError, InputError, UnavailableError, suggest
from unitmech.evidence.ledger.additions import added_designs
from unitmech.evidence.ledger.lock import admit, lock_path, sources_of
from unitmech.evidence.ledger.outcome import Outcome
from unitmech.evidence.ledger.recording import receipt_key, still_holds
from unitmech.evidence.ledger.records import sole_writer
from unitmech.evidence.protocol.design import Design, Tier
from unitmech.evidence.protocol.loading import (
    has_additions,
    list_experiments,
    list_papers,
    load_design,
    misnamed_files,
    tiers_of,
)
from unitmech.pipeline.jobs import key_of, plan_jobs
from unitmech.pipeline.preflight import make_ready, plugin_faults
from unitmech.pipeline.stages.tickets import LedgerTicket, Ticket, condition
from unitmech.project import Project
from unitmech.schema import read_result


@dataclass(frozen=True)
class PlannedRun:
    design: Design
    jobs: list[Ticket]

    @property
    def receipt(self) -> Path:
        return self.jobs[-1].outputs["receipt"]


@dataclass(frozen=True)
class Schedule:
    runs: list[PlannedRun]
    skipped: list[str]
    """Why runs that lack data or a library were left out."""


def plan_runs(
    project: Project, designs: Sequence[Design], executing: bool, reuse: bool = True
) -> Schedule:
    """Writes the tickets of every run, once none is refused.

    Only a run that is `executing`, and so holds the project's lock, fetches data or removes damaged
    files. With `reuse`, a training job copies the fits that earlier jobs have made.
    """
    for name in dict.fromkeys(design.name for design in designs if design.is_imported):
        print(f"Another tool runs {name}. Use `unitmech record {name} FILE`.", file=sys.stderr)
    designs, ready, skipped = [design for design in designs if not design.is_imported], [], []
    for design, fault in zip(designs, plugin_faults(designs, project), strict=True):
        try:
            if fault:
                raise fault
            make_ready(design, project, fetch=executing)
            admit(project, design)
        except UnavailableError as error:
            skipped.append(f"{design.name} was not run: {error}")
        else:
            ready.append(design)
    if skipped and not ready:
        raise InputError("\n".join(skipped))
    return Schedule([_planned(project, design, executing, reuse) for design in ready], skipped)


def _planned(project: Project, design: Design, executing: bool, reuse: bool) -> PlannedRun:
    code, sources = run_code(design.uses(), project.root), sources_of(project, design)
    jobs = [
        job.model_copy(update={"reuse": reuse}) if job.stage == "train" else job
        for job in plan_jobs(design, project, project.results)
    ]
    files = dict(code.files)
    for path, used in (pair for job in jobs for pair in job.files.items()):
        if files.setdefault(path, used) != used:
            raise InputError(f"{path} was edited after this run began. Run again.")
    ledger = LedgerTicket(
        stage="ledger",
        key=f"{jobs[-1].key}-{key_of(receipt_key(project, design))}",
        root=project.root,
        results=project.results,
        inputs=jobs[-1].outputs,
        files=files,
        versions=code.versions,
        record_reproductions=project.config.record_reproductions,
        data=project.data,
        code=code.digest,
        sources=sources,
    )
    if sources_of(project, design) != sources:
        raise InputError(f"the data of {design.name} was edited after this run began. Run again.")
    run = PlannedRun(design, [*jobs, ledger])
    for job in run.jobs:
        job.write()
    if executing:
        remove_damaged(run.jobs)
    if run.receipt.exists() and not _holds(project, run.receipt):
        run.receipt.unlink()
    return run


def _holds(project: Project, receipt: Path) -> bool:
    try:
        return still_holds(project, read_result(Outcome, receipt))
    except DamagedError:
        return False


def select(project: Project, names: Sequence[str], smoke: bool) -> list[Design]:
    """No names mean every paper. Without a tier, an experiment runs at the highest that it may."""
    papers, experiments = list_papers(project), list_experiments(project)
    runs: dict[tuple[str, str, Tier], None] = {}
    for path in misnamed_files(project):
        print(f"{path} is ignored: a name has only letters, digits, '-' and '_'.", file=sys.stderr)
    for name in names or papers:
        parts = tuple(name.strip().split("/", 2))
        found = [pair for pair in experiments if pair[: len(parts)] == parts[:2]]
        if not found and name not in papers:
            known = [*papers, *map("/".join, experiments)]
            raise InputError(f"there is no paper or experiment {name!r}. {suggest(name, known)}")
        for pair in found:
            asked = "smoke" if smoke else "".join(parts[2:])
            runs[*pair, (tier := _tier(project, *pair, asked))] = None
            if tier == "confirmatory" and not asked and has_additions(project, *pair):
                runs[*pair, "added"] = None
    designs = []
    for paper, experiment, tier in runs:
        if tier == "added":
            designs += added_designs(project, paper, experiment)
        else:
            designs.append(load_design(project, paper, experiment, tier))
    return designs


def _tier(project: Project, paper: str, experiment: str, asked: str) -> Tier:
    tiers = tiers_of(project, paper, experiment)
    if asked == "added" and has_additions(project, paper, experiment):
        return "added"
    if asked:
        if asked not in tiers:
            raise InputError(f"{paper}/{experiment} has no tier {asked!r}. {suggest(asked, tiers)}")
        return tiers[tiers.index(asked)]
    frozen = lock_path(project, paper, experiment).exists()
    if tiers[-2:] == ["development", "confirmatory"] and not frozen:
        print(f"{paper}/{experiment} is not frozen, so its development tier runs.", file=sys.stderr)
        return "development"
    return tiers[-1]


def remove_partial_files(project: Project) -> None:
    """Removes half-written files. A job that outlived its run then fails, and is run again."""
    with sole_writer(project):
        leftovers = [*project.results.glob("*/*/.*.partial"), *project.ledgers.rglob(".*.partial")]
        for path in leftovers:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def remove_damaged(jobs: Sequence[Ticket]) -> None:
    """Removes each output that is not as its job left it. The last job's output is the receipt.

    While that stands no job will run, so only the files that changed after it are read.
    """
    (receipt,) = jobs[-1].outputs.values()
    since = receipt.stat().st_mtime_ns if _keep_if_sound(receipt) else -1
    for job in jobs[:-1]:
        for path in job.outputs.values():
            if path.exists() and path.stat().st_mtime_ns > since:
                _keep_if_sound(path)


def _keep_if_sound(path: Path) -> bool:
    found = condition(path)
    if found == "damaged":
        print(f"{path} was damaged, and is made again when a job needs it.", file=sys.stderr)
    if found != "sound":
        path.unlink(missing_ok=True)
    return found == "sound"
