"""Trains recorded cells again, compares them with the ledger, and runs the leak test on them."""

import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from unitmech.code import own_files
from unitmech.errors import InputError
from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.protocol.settings import filled
from unitmech.pipeline.execution import run_jobs
from unitmech.pipeline.jobs import plan_jobs
from unitmech.pipeline.retraining.leak import prediction_digests, replace_sealed, trained_again
from unitmech.pipeline.retraining.matching import match_record
from unitmech.pipeline.retraining.picking import Pick
from unitmech.pipeline.stages.evaluate import Scores
from unitmech.pipeline.stages.tickets import Ticket, TrainTicket
from unitmech.project import Project
from unitmech.schema import read_result


def retrain(project: Project, pick: Pick, notes: Notes) -> None:
    with TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        jobs = _jobs_in(scratch, project, pick)
        training = [job for job in jobs if isinstance(job, TrainTicket)]
        # A learner that looks for results/ beside itself or in its working folder finds ours.
        with chdir(scratch):
            try:
                run_jobs(jobs)
            except InputError as error:
                notes.fail("retrain", f"cell {pick} could not be trained again: {error}")
                return
            scores = read_result(Scores, jobs[-1].outputs["scores"])
            _test_for_leak(pick, jobs, training, notes)
    match_record(project, pick, scores, notes)


def _jobs_in(scratch: Path, project: Project, pick: Pick) -> list[Ticket]:
    """The cell's jobs up to its evaluation, with its training rooted in `scratch`."""
    config = project.config
    # A leak shows only where it could happen, so the firewall is no higher than the run's was.
    if config.firewall == "auto" and pick.run.record.firewall == "process":
        config = config.model_copy(update={"firewall": "process"})
    design, root = filled(pick.design(), project.root), project.root.resolve()
    jobs = plan_jobs(design, replace(project, root=root, config=config), scratch / "results")[:-1]
    for file in own_files(design.learners.values(), root):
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


def _test_for_leak(
    pick: Pick, jobs: list[Ticket], training: list[TrainTicket], notes: Notes
) -> None:
    first = prediction_digests(training)
    results = jobs[0].results
    with TemporaryDirectory() as folder:
        shutil.copytree(results, folder, dirs_exist_ok=True)
        replace_sealed(jobs)
        try:
            if trained_again(training) == first:
                notes.did(f"Leak test on {pick}: its predictions are unchanged to the bit.")
                return
        except InputError:
            pass  # It trained well beside the truth, so a failure beside noise is a change too.
        shutil.copytree(folder, results, dirs_exist_ok=True)
    if trained_again(training) == first:
        notes.fail("leak", f"cell {pick} reads sealed truth: noise in its place changes its fit.")
    elif training[0].device == "cpu":
        notes.fail("leak", f"cell {pick} differs from one fit to the next, so it cannot be tested.")
    else:
        notes.skip(f"The leak test on {pick}: this device does not repeat a fit to the bit.")
