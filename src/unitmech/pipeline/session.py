"""What the Snakefile asks for: which runs a target means, and each job's inputs and command."""

import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from unitmech.errors import InputError
from unitmech.evidence.protocol.loading import list_papers
from unitmech.pipeline.execution import STAGE_COMMAND
from unitmech.pipeline.narration import Failure, Narrator
from unitmech.pipeline.preflight import check_device
from unitmech.pipeline.schedule import Schedule, plan_runs, select, sweep
from unitmech.pipeline.stages.summary import summarise
from unitmech.pipeline.stages.supervisor import in_words
from unitmech.pipeline.stages.tickets import STAGE_OUTPUTS, outputs_of, read_ticket, ticket_path
from unitmech.project import Project, own_part

RULE_NAMES = {*STAGE_OUTPUTS, "report", "main", "default", "smoke", "all"}


@contextmanager
def _plainly() -> Iterator[None]:
    """Snakemake would wrap an exception in a traceback; it lets an exit through."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"error: {in_words(error)}")


class Session:
    """Plans lazily, so that a cluster job, which parses the Snakefile again, plans nothing."""

    python = shlex.quote(sys.executable)

    def __init__(self, config: Mapping[str, Any], workflow: Any) -> None:
        settings = dict(own_part(config))
        chosen = settings.pop("run", None)
        self.chosen = (
            chosen if chosen is None or isinstance(chosen, list) else str(chosen).split(",")
        )
        with _plainly():
            self.project = Project.open(Path(), settings)
            self.papers = _paper_targets(self.project)
        self.results = self.project.results
        self.reported = str(self.results / "logs" / "report.done")
        self.accelerator = {"gpu": 1} if self.project.config.device == "cuda" else {}
        self.standalone = workflow.modifier.is_main_snakefile()
        """As a module, it leaves the default target and the terminal to its host."""
        self._workflow = workflow
        self._schedules: dict[tuple[Any, ...], Schedule] = {}
        self._narrator = None
        if self.standalone and workflow.is_main_process:
            self._narrator = Narrator(workflow, {*self.targets(), "default"})

    def targets(self) -> dict[str, Callable[[Any], list[Path]]]:
        """For each target, the input function that plans its runs and gives their receipts."""
        return {paper: self._target([paper]) for paper in self.papers} | {
            "main": self._target(self.project.config.default),
            "smoke": self._target([], smoke=True),
            "all": self._target([]),
        }

    def inputs(self, stage: str) -> Callable[[Any], list[Path]]:
        def paths(wildcards: Any) -> list[Path]:
            with _plainly():
                return read_ticket(stage, ticket_path(self.results, stage, wildcards.key)).needs

        return paths

    def outputs(self, stage: str) -> list[str]:
        return [*map(str, outputs_of(self.results, stage, "{key}").values())]

    def command(self, stage: str) -> Callable[[Any], list[str]]:
        return lambda job: [*STAGE_COMMAND, stage, str(ticket_path(self.results, stage, job.key))]

    def receipts(self, _: Any) -> list[Path]:
        """The report's inputs. A marker that an earlier run left must not stand for this one's."""
        Path(self.reported).unlink(missing_ok=True)
        return [run.receipt for run in self._whole().runs]

    def report(self, _: Any) -> list[str]:
        """Smoke runs are in no ledger, so they call for no report."""
        return [self.reported] * any(run.design.tier != "smoke" for run in self._whole().runs)

    def summary(self, _: Any) -> list[str]:
        notes = [f"--skipped={note}" for note in self._whole().skipped]
        return [sys.executable, "-P", "-m", "unitmech.pipeline.stages.summary", *notes]

    def explain_failures(self) -> None:
        """Ends a run in which jobs failed: the verdicts that were reached, then each cause."""
        failures = self._narrator.failures() if self._narrator else []
        if not failures:
            return
        whole = self._whole()
        causes = {(self._owner(failure), failure.cause): failure.log for failure in failures}
        errors = [
            f"{owner} stopped: {cause}\n  Log: {log}" for (owner, cause), log in causes.items()
        ]
        receipts = [run.receipt for run in whole.runs if run.receipt.exists()]
        with _plainly():
            summarise(receipts, whole.skipped, errors)

    def _target(self, names: list[str], smoke: bool = False) -> Callable[[Any], list[Path]]:
        def receipts(_: Any) -> list[Path]:
            wanted = [*map(str, self.chosen or names)]
            key = (*wanted, smoke)
            if key not in self._schedules:
                with _plainly():
                    self._schedules[key] = self._plan(wanted, smoke)
            return [run.receipt for run in self._schedules[key].runs]

        return receipts

    def _plan(self, names: list[str], smoke: bool) -> Schedule:
        workflow = self._workflow
        executing = workflow.executor_plugin is not None and not workflow.dryrun
        if executing:
            _check_executor(self.project, workflow.local_exec)
            _hold(self.project.root.resolve())
        schedule = plan_runs(self.project, select(self.project, names, smoke), executing)
        for run in schedule.runs:
            if executing and not run.receipt.exists():
                design = run.design
                print(f"Running {design.name}/{design.tier}: {design.size():,} cells.", flush=True)
        return schedule

    def _whole(self) -> Schedule:
        parts = self._schedules.values()
        return Schedule(
            [*{run.receipt: run for part in parts for run in part.runs}.values()],
            [*dict.fromkeys(note for part in parts for note in part.skipped)],
        )

    def _owner(self, failure: Failure) -> str:
        names = [
            run.design.name
            for run in self._whole().runs
            if any([*job.outputs.values()] == failure.outputs for job in run.jobs)
        ]
        return " and ".join(dict.fromkeys(names)) or f"the rule {failure.rule}"


def _paper_targets(project: Project) -> list[str]:
    papers = list_papers(project)
    for name in RULE_NAMES.intersection(papers):
        raise InputError(
            f"{project.papers / name}: the workflow has a rule named {name!r}. Rename the folder."
        )
    return papers


def _check_executor(project: Project, local: bool) -> None:
    if local:
        check_device(project)
    elif shlex.quote(sys.executable) != sys.executable:
        raise InputError(
            f"Snakemake cannot start cluster jobs with {sys.executable!r}, since it does not quote "
            "that path. Install into a folder whose path has no space or special character."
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
    sweep(project)
    return lock
