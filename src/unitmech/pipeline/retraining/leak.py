"""The leak test: with noise in place of all that is sealed, training must give the same bits."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from unitmech.errors import InputError
from unitmech.evidence.audit.reruns import Leak
from unitmech.files import file_digest, write_text
from unitmech.laws import Law
from unitmech.pipeline.execution import run_jobs
from unitmech.pipeline.stages.archive import Archive, writing
from unitmech.pipeline.stages.tickets import Ticket, TrainTicket
from unitmech.rows import PublicRows, Rows


def leak_test(jobs: Sequence[Ticket]) -> Leak:
    """`jobs` have run, in a folder of results that may be spoilt."""
    training = [job for job in jobs if isinstance(job, TrainTicket)]
    first, results = prediction_digests(training), jobs[0].results
    with TemporaryDirectory() as folder:
        shutil.copytree(results, folder, dirs_exist_ok=True)
        replace_sealed(jobs)
        # It trained well beside the truth, so a failure beside noise is a change too.
        with suppress(InputError):
            if trained_again(training) == first:
                return "none"
        shutil.copytree(folder, results, dirs_exist_ok=True)
    return "found" if trained_again(training) == first else "unrepeatable"


def trained_again(jobs: Sequence[TrainTicket]) -> dict[str, str]:
    """The digest of each job's predictions, by key, after running it afresh."""
    for job in jobs:
        shutil.rmtree(job.outputs["predictions"].parent)
    run_jobs(jobs)
    return prediction_digests(jobs)


def prediction_digests(jobs: Sequence[TrainTicket]) -> dict[str, str]:
    return {job.key: file_digest(job.outputs["predictions"]) for job in jobs}


def replace_sealed(jobs: Sequence[Ticket]) -> None:
    """Spoil every file of these jobs but the rows that learners are given.

    Files keep their names and shapes, so that a learner which reads one goes on, and shows it.
    """
    rng = np.random.default_rng()
    for job in jobs:
        if job.stage == "train":
            continue
        for name, path in job.outputs.items():
            if path.suffix != ".zip":
                path.unlink(missing_ok=True)
            elif name != "rows":
                old = Archive(path)
                with writing(path) as put:
                    for record in old.names():
                        put(record, _noise(old[record], rng))
        if draws := getattr(job, "draws", None):
            # A data seed regenerates the truth, so it is sealed too.
            others = [(world, int(rng.integers(2**31))) for world, _ in draws]
            spoilt = {"draws": others} | ({"example": None} if job.stage == "evaluate" else {})
            write_text(job.path, job.model_copy(update=spoilt).model_dump_json())


def _noise(value: Any, rng: np.random.Generator) -> Any:
    if isinstance(value, dict):
        return {key: _noise(part, rng) for key, part in value.items()}
    if isinstance(value, Rows | PublicRows):
        parts = {field.name: _noise(getattr(value, field.name), rng) for field in fields(value)}
        return replace(value, **parts)
    if isinstance(value, Law):
        # Noise in (0.5, 1.5) is a valid location, scale and weight alike.
        return value.map(lambda array: _noise(array, rng))
    if isinstance(value, float):
        return rng.uniform(0.5, 1.5)
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.kind == "f":
        return np.asarray(rng.uniform(0.5, 1.5, value.shape), value.dtype)
    if value.dtype.kind in "biu" and value.size:
        return np.asarray(rng.integers(max(int(value.max()), 1) + 1, size=value.shape), value.dtype)
    return value
