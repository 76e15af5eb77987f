"""Runs jobs through the workflow's own rules, for commands that record nothing."""

import re
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from unitmech.code import PACKAGE
from unitmech.errors import InputError
from unitmech.evidence.gates import Judged
from unitmech.evidence.protocol.design import Design
from unitmech.pipeline.jobs import plan_jobs
from unitmech.pipeline.preflight import preflight
from unitmech.pipeline.stages import generate
from unitmech.pipeline.stages.supervisor import FULL_DISK, STOPPED, WAITING, cause_in, process_group
from unitmech.pipeline.stages.tickets import GenerateTicket, Ticket
from unitmech.project import Project
from unitmech.schema import read_result

Progress = Callable[[int], object]
"""Told how many more cells have been trained."""


def run_design(
    design: Design,
    project: Project,
    results: Path,
    cores: int | None = None,
    progress: Progress = lambda cells: None,
    draw_here: bool = False,
) -> Judged:
    """With `draw_here` this process draws the worlds, so a table that it has read is read once."""
    preflight(design, project)
    jobs = plan_jobs(design, project, results)
    for job in jobs:
        if draw_here and isinstance(job, GenerateTicket):
            generate.run(job)
            job.mark_finished(seconds=0)
    run_jobs(jobs, cores, progress)
    return read_result(Judged, jobs[-1].outputs["judged"])


def run_jobs(
    jobs: Sequence[Ticket], cores: int | None = None, progress: Progress = lambda cells: None
) -> None:
    """Runs each job whose outputs are missing, and no other. All must share one `results`."""
    for job in jobs:
        job.anchored().write()
    waiting = [job for job in jobs if not _has_outputs(job)]
    if not waiting:
        return
    for job in waiting:
        job.log.unlink(missing_ok=True)
    said = deque[str](maxlen=20)
    with TemporaryDirectory(prefix="unitmech-") as folder, process_group() as leader:
        # The rules' paths start at results/, wherever that lies.
        Path(folder, "results").symlink_to(jobs[0].results.resolve())
        snakemake = subprocess.Popen(
            _command(waiting, cores),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            process_group=leader.pid,
        )
        for line in snakemake.stdout or ():
            if trained := re.match(r"trained (\d+) cells? of ", line):
                progress(int(trained[1]))
            elif line.startswith((WAITING, "warning: the firewall")):
                sys.stderr.write(line)
            else:
                said.append(line)
        if snakemake.wait() == 0:
            return
    logs = [job.log for job in waiting if job.log.exists() and not _has_outputs(job)]
    raise InputError(cause_of_failure(logs[0]) if logs else "".join(said).strip())


def cause_of_failure(log: Path) -> str:
    said = log.read_text(errors="replace") if log.is_file() else ""
    # On a full disk a job cannot write its log.
    full = log.parent.is_dir() and shutil.disk_usage(log.parent).free < 1_000_000
    return cause_in(said) or (FULL_DISK if full else f"it {STOPPED}")


def _has_outputs(job: Ticket) -> bool:
    return all(path.exists() for path in job.outputs.values())


def _command(jobs: list[Ticket], cores: int | None) -> list[str]:
    options = [
        *("--snakefile", str(PACKAGE / "workflow/rules/stages.smk")),
        *("--cores", str(cores or "all"), "--scheduler", "greedy"),
        *("--profile", "none", "--logger", "unitmech", "--quiet", "rules"),
        *("--notemp", "--drop-metadata", "--allowed-rules", *{job.stage for job in jobs}),
    ]
    if conda := [job for job in jobs if getattr(job, "conda", None)]:
        built = conda[0].root.resolve() / ".snakemake/conda"
        options += ["--sdm", "conda", "--conda-prefix", str(built)]
    outputs = [path.relative_to(job.results) for job in jobs for path in job.outputs.values()]
    targets = [f"results/{path}" for path in outputs]
    return [sys.executable, "-P", "-m", "snakemake", *options, "--", *targets]
