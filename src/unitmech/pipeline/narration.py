"""Keeps Snakemake's routine lines off the terminal, and notes why jobs fail.

Its own log file, and `--verbose`, still have every line.
"""

import errno
import logging
import os
import shutil
import sys
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake.settings.enums import Quietness

from unitmech.pipeline.stages.supervisor import FULL_DISK, STOPPED, cause_in

PROGRESS_SECONDS = 15
_ROUTINE_EVENTS = {"job_started", "job_finished", "resources_info", "run_info"}
_ROUTINE_LINES = (
    "Assuming unrestricted", "Building DAG", "Using shell", "Conda environments: ignored",
    "Select jobs", "Waiting for more resources", "Removing temporary output", "Complete log",
    "Elapsed time", "Touching output file", "Shutting down",
    # These only echo a job's failure, whose cause ends the run's output.
    "RuleException:\nCalledProcessError", "Removing output files of failed job",
    "Job failed, going on", "Exiting because a job", "WorkflowError:\nAt least one job did not",
)  # fmt: skip


@dataclass(frozen=True)
class Failure:
    rule: str
    outputs: list[Path]
    log: Path | None
    cause: str


class Narrator:
    """`targets` are the rules that say for themselves why they fail."""

    def __init__(self, workflow: Any, targets: Collection[str]) -> None:
        self._workflow, self._targets = workflow, targets
        self._failures: dict[int, Failure] = {}
        self._last_progress = time.monotonic()
        logger.addFilter(self._note)
        # On a full disk, each line that misses Snakemake's log file would print a traceback.
        logging.raiseExceptions = False
        settings = workflow.output_settings
        if Quietness.RULES in (settings.quiet or ()) and not settings.verbose:
            for handler in logger.handlers:
                if handler.name == "DefaultStreamHandler":
                    handler.addFilter(self._worth_showing)

    def failures(self) -> list[Failure]:
        """Those that no retry put right."""
        return [
            failure
            for failure in self._failures.values()
            if not (failure.outputs and all(path.exists() for path in failure.outputs))
        ]

    def _note(self, record: logging.LogRecord) -> bool:
        job = vars(record)
        if job.get("event") == "job_error" and job["rule_name"] not in self._targets:
            log = next(map(Path, job["log"]), None)
            said = log.read_text(errors="replace") if log and log.is_file() else ""
            # A cluster's executor tells of a job that it cancelled or that ran out of time.
            cause = cause_in(said) or job.get("rule_msg") or _silent_cause()
            outputs = [*map(Path, job["output"])]
            self._failures[job["jobid"]] = Failure(job["rule_name"], outputs, log, cause)
            print(f"A job of the rule {job['rule_name']} failed. See {log}.", file=sys.stderr)
        return True

    def _worth_showing(self, record: logging.LogRecord) -> bool:
        fields = vars(record)
        if fields.get("event") == "progress":
            now = time.monotonic()
            if now - self._last_progress < PROGRESS_SECONDS or fields["done"] == fields["total"]:
                return False
            self._last_progress = now
        if fields.get("event") == "error" and os.strerror(errno.ENOSPC) in str(record.msg):
            # Snakemake could not write a file of its own, and would blame permissions.
            print(f"error: {FULL_DISK}", file=sys.stderr)
            return False
        if fields.get("event") in _ROUTINE_EVENTS:
            return bool(self._workflow.dryrun)
        return not str(record.msg).startswith(_ROUTINE_LINES)


def _silent_cause() -> str:
    """On a full disk a job cannot write its log."""
    return FULL_DISK if shutil.disk_usage("results").free < 1_000_000 else f"it {STOPPED}"
