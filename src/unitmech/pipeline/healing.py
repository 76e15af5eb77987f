"""Clears away what a killed run or a damaged disk left. Call it only under the run's lock."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from unitmech.evidence.ledger.records import writing
from unitmech.pipeline.stages.checksums import condition
from unitmech.pipeline.stages.tickets import Ticket
from unitmech.project import Project


def sweep(project: Project) -> None:
    """Removes half-written files. A job that outlived its run then fails, and is run again."""
    with writing(project):
        leftovers = [*project.results.glob("*/*/.*.partial"), *project.ledgers.rglob(".*.partial")]
        for path in leftovers:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def heal(jobs: Sequence[Ticket]) -> None:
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
    found = condition(path) if path.exists() else "unfinished"
    if found == "damaged":
        print(f"{path} was damaged, and is made again when a job needs it.", file=sys.stderr)
    if found != "sound":
        path.unlink(missing_ok=True)
    return found == "sound"
