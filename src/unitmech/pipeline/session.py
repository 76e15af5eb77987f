"""What the Snakefile asks for: which runs a target means, and how a failed run ends."""

import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from snakemake.io import local
from snakemake.settings.types import DeploymentMethod

from unitmech.errors import InputError
from unitmech.evidence.protocol.loading import list_papers
from unitmech.pipeline.execution import cause_of_failure
from unitmech.pipeline.preflight import check_device
from unitmech.pipeline.schedule import Schedule, plan_runs, remove_partial_files, select
from unitmech.pipeline.stages.summary import print_verdicts
from unitmech.pipeline.stages.supervisor import exiting_plainly
from unitmech.pipeline.stages.tickets import STAGE_OUTPUTS
from unitmech.project import Project, own_part

RULE_NAMES = {*STAGE_OUTPUTS, "report", "main", "default", "smoke", "all"}
REPORTED = "results/logs/report.done"
SAFE_JOB_AGE = 200
"""Seconds. The Slurm executor polls ever less often, down to once in 180."""


class Session:
    """Plans lazily, so that a cluster job, which parses the Snakefile again, plans nothing."""

    def __init__(self, config: Mapping[str, Any], workflow: Any) -> None:
        settings = dict(own_part(config))
        chosen = settings.pop("run", None)
        self.chosen = chosen if isinstance(chosen, list | None) else str(chosen).split(",")
        with exiting_plainly():
            self.project = Project.open(Path(), settings)
            self.papers = _paper_targets(self.project)
        self.standalone = workflow.modifier.is_main_snakefile()
        """As a module, it leaves the default target and the terminal to its host."""
        self._workflow = workflow
        self._schedules: dict[tuple[Any, ...], Schedule] = {}

    def targets(self) -> dict[str, Callable[[Any], list[str]]]:
        """For each target, the input function that plans its runs and gives their receipts."""
        return {paper: self._target([paper]) for paper in self.papers} | {
            "main": self._target(self.project.config.default),
            "smoke": self._target([], smoke=True),
            "all": self._target([]),
        }

    def receipts(self, _: Any) -> list[str]:
        """The report's inputs. A marker that an earlier run left must not stand for this one's."""
        Path(REPORTED).unlink(missing_ok=True)
        return [local(str(run.receipt)) for run in self._whole().runs]

    def report(self, _: Any) -> list[str]:
        """Smoke runs are in no ledger, so they call for no report."""
        recorded = any(run.design.tier != "smoke" for run in self._whole().runs)
        return [local(REPORTED)] if recorded else []

    def skipped(self, _: Any) -> list[str]:
        return [f"--skipped={note}" for note in self._whole().skipped]

    def explain_failures(self) -> None:
        """Ends a run in which jobs failed: the verdicts that were reached, then each cause."""
        if not self.standalone:
            return
        whole, causes = self._whole(), {}
        # A target says for itself why it fails, and has no output.
        for job in self._workflow.scheduler.failed:
            for log in map(Path, job.log[:1] if job.output else ()):
                causes[self._owner(log) or f"the rule {job.name}", cause_of_failure(log)] = log
        errors = [f"{who} stopped: {why}\n  Log: {log}" for (who, why), log in causes.items()]
        receipts = [run.receipt for run in whole.runs if run.receipt.exists()]
        if errors:
            with exiting_plainly():
                print_verdicts(receipts, whole.skipped, sorted(errors))

    def _target(self, names: list[str], smoke: bool = False) -> Callable[[Any], list[str]]:
        def receipts(_: Any) -> list[str]:
            wanted = [*map(str, self.chosen or names)]
            key = (*wanted, smoke)
            if key not in self._schedules:
                with exiting_plainly():
                    self._schedules[key] = self._plan(wanted, smoke)
            return [local(str(run.receipt)) for run in self._schedules[key].runs]

        return receipts

    def _plan(self, names: list[str], smoke: bool) -> Schedule:
        workflow = self._workflow
        executing = workflow.executor_plugin is not None and not workflow.dryrun
        if executing:
            _check_executor(self.project, workflow.local_exec)
            if getattr(workflow.executor_settings, "status_command", None) == "squeue":
                workflow.executor_settings.status_command = _slurm_status_command()
            if workflow.local_exec:
                _lift_default_rate_limit(workflow.scheduling_settings)
            _hold(self.project.root.resolve())
        forced = workflow.dag_settings.forceall or workflow.dag_settings.forcerun
        designs = select(self.project, names, smoke)
        schedule = plan_runs(self.project, designs, executing, reuse=not forced)
        if not executing:
            return schedule
        conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        waiting = [run for run in schedule.runs if forced or not run.receipt.exists()]
        for run in waiting:
            design = run.design
            if not conda and any(getattr(job, "conda", None) for job in run.jobs):
                raise InputError(
                    f"a learner of {design.name} has a conda environment. Run with `--sdm conda`."
                )
            print(f"Running {design.name}/{design.tier}: {design.size():,} cells.", flush=True)
        return schedule

    def _whole(self) -> Schedule:
        parts = self._schedules.values()
        return Schedule(
            [*{run.receipt: run for part in parts for run in part.runs}.values()],
            [*dict.fromkeys(note for part in parts for note in part.skipped)],
        )

    def _owner(self, log: Path) -> str:
        runs = [run for run in self._whole().runs if any(job.log == log for job in run.jobs)]
        return " and ".join(dict.fromkeys(run.design.name for run in runs))


def _lift_default_rate_limit(settings: Any) -> None:
    """Under a limit, each finished job wakes Snakemake's scheduler once a second until the end."""
    limit = settings.max_jobs_per_timespan
    if limit is not None and (limit.max_jobs, limit.timespan) == (100, 1):
        settings.max_jobs_per_timespan = None


def _paper_targets(project: Project) -> list[str]:
    papers = list_papers(project)
    if taken := RULE_NAMES.intersection(papers):
        name = min(taken)
        raise InputError(
            f"{project.papers / name}: the workflow has a rule named {name!r}. Rename the folder."
        )
    return papers


def _check_executor(project: Project, here: bool) -> None:
    if here:
        check_device(project)
    elif shlex.quote(sys.executable) != sys.executable:
        raise InputError(
            f"Snakemake cannot start cluster jobs with {sys.executable!r}, since it does not quote "
            "that path. Install into a folder whose path has no space or special character."
        )


def _slurm_status_command() -> str:
    """The executor waits for ever for a job that squeue has forgotten between two of its polls."""
    shown = subprocess.run(["scontrol", "show", "config"], capture_output=True, text=True).stdout
    config = dict(re.findall(r"^(\w+) *= *(\S+)", shown, re.MULTILINE))
    # Zero tells Slurm to keep every job, but the executor takes it for short and turns to sacct.
    if "MinJobAge" not in config or int(config["MinJobAge"]) >= SAFE_JOB_AGE:
        return "squeue"
    if config.get("AccountingStorageType") == "accounting_storage/slurmdbd":
        return "sacct"
    raise InputError(
        f"this Slurm keeps no accounts and has MinJobAge={config['MinJobAge']}, so Snakemake could "
        f"wait for ever for a job that has ended. Ask for MinJobAge={SAFE_JOB_AGE} or more, or run "
        "without the Slurm profile inside one allocation."
    )


@cache
def _hold(root: Path) -> FileLock:
    """Refuses a second run. The cache keeps the lock, and the kernel frees it on a kill."""
    project = Project(root)
    lock = FileLock(project.results / ".running", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            "another run is using this project. Wait for it to end, and run again."
        ) from None
    remove_partial_files(project)
    return lock
