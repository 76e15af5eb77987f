"""Runs a design's jobs on this machine without Snakemake, and records nothing."""

import os
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter
from pathlib import Path

from unitmech.errors import InputError
from unitmech.evidence.gates import Judged
from unitmech.evidence.protocol.design import Design
from unitmech.files import write_text
from unitmech.pipeline.jobs import plan_jobs
from unitmech.pipeline.preflight import preflight
from unitmech.pipeline.stages.supervisor import STOPPED, cause_in
from unitmech.pipeline.stages.tickets import Ticket
from unitmech.project import Project
from unitmech.schema import read_result

# -P keeps the working folder off the import path, and so outside the firewall.
STAGE_COMMAND = (sys.executable, "-P", "-m", "unitmech.pipeline.stages")

Progress = Callable[[int], object]
"""Told how many more cells have been trained."""


def run_design(
    design: Design,
    project: Project,
    results: Path,
    cores: int | None = None,
    progress: Progress = lambda cells: None,
) -> Judged:
    preflight(design, project)
    jobs = plan_jobs(design, project, results)
    run_jobs(jobs, cores, progress)
    return read_result(Judged, jobs[-1].outputs["judged"])


def run_jobs(
    jobs: Sequence[Ticket], cores: int | None = None, progress: Progress = lambda cells: None
) -> None:
    """Runs each job whose outputs are missing, once the jobs that it reads are done."""
    makers = {path: index for index, job in enumerate(jobs) for path in job.outputs.values()}
    needs = [[makers[path] for path in job.inputs.values() if path in makers] for job in jobs]
    order = TopologicalSorter(dict(enumerate(needs)))
    order.prepare()
    running: dict[Future[None], int] = {}
    pool = ThreadPoolExecutor(cores or os.cpu_count())
    try:
        while order.is_active():
            running |= {pool.submit(_run, jobs[i], progress): i for i in order.get_ready()}
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                future.result()
                order.done(running.pop(future))
    finally:
        pool.shutdown(cancel_futures=True)


def _run(job: Ticket, progress: Progress) -> None:
    if all(path.exists() for path in job.outputs.values()):
        return
    write_text(job.path, job.model_dump_json())
    command, said = [*STAGE_COMMAND, job.stage, str(job.path)], deque[str](maxlen=200)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as process:
        for line in process.stdout or ():
            match line.split():
                case ["trained", count, "cell" | "cells", *_] if count.isdigit():
                    progress(int(count))
                case _:
                    said.append(line)
    if process.returncode:
        raise InputError(cause_in("".join(said)) or f"the {job.stage} job {STOPPED}")
