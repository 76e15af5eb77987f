"""`snakemake --logger unitmech` shows a run's progress and trouble, without its routine lines.

Snakemake finds a logger by its package's name. Its log file, and `--verbose`, keep every line.
"""

import errno
import logging
import os
import sys
import time

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

PROGRESS_SECONDS = 15


class LogHandler(LogHandlerBase):
    writes_to_stream = has_filter = True
    writes_to_file = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        from snakemake.logging import DefaultFilter

        asked = self.common_settings
        self._asked_for = DefaultFilter(
            asked.quiet, asked.debug_dag, asked.verbose, asked.dryrun, asked.printshellcmds
        )
        self._started = self._job_failed = False
        self._held: list[logging.LogRecord] = []
        """Lines that are shown at the end, unless what follows makes them routine."""
        self._last_progress = time.monotonic()
        # On a full disk, each line that misses Snakemake's log file would print a traceback.
        logging.raiseExceptions = False

    def emit(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        event = fields.get("event")
        if self.common_settings.verbose:
            self._show(record)
        elif event == LogEvent.WORKFLOW_STARTED:
            self._started, self._held = True, []
        elif event == LogEvent.PROGRESS:
            self._progress(record)
        elif event == LogEvent.JOB_ERROR:
            self._job_error(record)
        elif record.levelno >= logging.WARNING:
            self._trouble(record)
        elif not self._started:
            self._held.append(record)
        elif self.common_settings.dryrun or event in (LogEvent.SHELLCMD, LogEvent.JOB_INFO):
            self._show(record)

    def close(self) -> None:
        self._release()
        super().close()

    def _release(self) -> None:
        while self._held:
            self._show(self._held.pop(0))

    def _progress(self, record: logging.LogRecord) -> None:
        fields, now = vars(record), time.monotonic()
        if now - self._last_progress >= PROGRESS_SECONDS and fields["done"] < fields["total"]:
            self._last_progress = now
            self._show(record)

    def _job_error(self, record: logging.LogRecord) -> None:
        job, self._job_failed = vars(record), True
        if job["shellcmd"]:
            self._held = []  # The command's exit status says less than its log.
        self._release()
        if job["output"]:
            # A cluster's executor tells of a job that it cancelled or that ran out of time.
            told = [job["rule_msg"], *(f"See {log}." for log in job["log"][:1])]
            failed = f"A job of the rule {job['rule_name']} failed."
            print(failed, *filter(None, told), file=sys.stderr)

    def _trouble(self, record: logging.LogRecord) -> None:
        exception = vars(record).get("exception")
        if exception and os.strerror(errno.ENOSPC) in record.getMessage():
            # Snakemake could not write a file of its own, and would blame permissions.
            print("error: the disk is full. Free some space and run again.", file=sys.stderr)
        elif exception == "RuleException":
            self._held.append(record)
        elif exception or record.levelno < logging.ERROR or not self._job_failed:
            self._show(record)

    def _show(self, record: logging.LogRecord) -> None:
        if self._asked_for.filter(record) and (text := self.format(record)) not in ("", "None"):
            print(text, file=sys.stdout if self.common_settings.stdout else sys.stderr, flush=True)
