"""Trains a part of a recorded design again, on the code that ran if that is at hand."""

import shutil
from contextlib import chdir, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from unitmech.code import libraries, own_files
from unitmech.errors import InputError, UnavailableError
from unitmech.evidence.audit.reruns import Rerun
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.ledger.lock import data_changes, is_todays_code, sources_of
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.settings import filled
from unitmech.pipeline.execution import run_jobs
from unitmech.pipeline.jobs import plan_jobs
from unitmech.pipeline.preflight import preflight
from unitmech.pipeline.retraining.checkout import check_out, holds_package, run_in_checkout
from unitmech.pipeline.retraining.leak import leak_test
from unitmech.pipeline.stages.evaluate import JobScores
from unitmech.pipeline.stages.gate import gather
from unitmech.pipeline.stages.tickets import Ticket, TrainTicket
from unitmech.project import Project
from unitmech.schema import read_result


def rerun(project: Project, run: Run, part: Design, test_leak: bool) -> Rerun:
    """Raises UnavailableError unless this machine has the libraries and the very data."""
    record = run.record
    # A leak shows only where it could happen, so the firewall is no higher than the run's was.
    lowered = project.config.firewall == "auto" and record.firewall == "process"
    firewall = "process" if lowered else project.config.firewall
    settings = {"data_dir": str(project.data.resolve()), "firewall": firewall}
    project = Project(project.root.resolve(), project.config.model_copy(update=settings))
    if is_todays_code(record, project.root):
        return _train(project, run, part, test_leak)
    reason = "no commit is on record for the code that ran"
    if record.lock and record.lock.commit and record.lock.code == record.code:
        try:
            return _train_at(record.lock.commit, project, run, part, test_leak)
        except UnavailableError:
            raise
        except InputError as error:
            reason = f"its code is not at hand ({str(error).removesuffix('.')})"
    return replace(_train(project, run, part, test_leak), other_code=reason)


def _train_at(commit: str, project: Project, run: Run, part: Design, test_leak: bool) -> Rerun:
    if holds_package(project.root):
        _require_available(project, part)
    with TemporaryDirectory() as folder:
        locked = replace(project, root=Path(folder).resolve())
        check_out(project, commit, part, locked.root)
        if holds_package(locked.root):
            found = run_in_checkout(locked, run, part, test_leak)
        elif is_todays_code(run.record, locked.root):
            found = _train(locked, run, part, test_leak)
        else:
            raise InputError(f"unitmech or a package has changed since commit {commit[:12]}.")
    if test_leak and found.leak == "untested":
        with suppress(InputError):
            leak = _train(project, run, part, test_leak).leak
            found = replace(found, leak=leak, leak_on_todays_code=True)
    return replace(found, commit=commit)


def _require_available(project: Project, part: Design) -> None:
    """Today's components tell in an instant if data is missing. Other faults are not old code's."""
    try:
        preflight(filled(part), project)
    except UnavailableError:
        raise
    except InputError:
        return


def _train(project: Project, run: Run, part: Design, test_leak: bool) -> Rerun:
    part = filled(part)
    _require_runnable(project, run, part)
    with TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        jobs = _jobs_in(scratch, project, part)
        # A learner that looks for results/ beside itself or in its working folder finds ours.
        with chdir(scratch):
            run_jobs(jobs)
            scores = [job.outputs["scores"] for job in jobs if job.stage == "evaluate"]
            found = gather(part, [read_result(JobScores, path) for path in scores])
            leak = leak_test(jobs) if test_leak else "untested"
    return Rerun(found.cells, found.environment | libraries(part.uses(), project.root), leak)


def _require_runnable(project: Project, run: Run, part: Design) -> None:
    """What stops a run before any job starts is this machine's lack, and no fault of the record."""
    try:
        preflight(part, project)
        changes = data_changes(run.record.sources_in(part.worlds), sources_of(project, part))
    except InputError as error:
        raise UnavailableError(str(error)) from None
    if changes:
        raise UnavailableError(f"this copy of the data is not the run's: {changes[0]}.")


def _jobs_in(scratch: Path, project: Project, part: Design) -> list[Ticket]:
    """The jobs up to evaluation, with their training rooted in `scratch`."""
    root = project.root
    jobs = plan_jobs(part, project, scratch / "results")[:-1]
    for file in own_files(part.learners.values(), root):
        if file.is_relative_to(root):
            if not (copy := (scratch / file.relative_to(root)).resolve()).is_relative_to(scratch):
                raise InputError(f"the plug-in {file} lies outside the project's folder.")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    return [
        job.model_copy(update={"root": scratch, "hidden": [*job.hidden, root]})
        if isinstance(job, TrainTicket)
        else job
        for job in jobs
    ]
