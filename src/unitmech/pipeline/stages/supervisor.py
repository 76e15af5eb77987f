"""Runs others' code in a worker process, so that a hang, a crash or an exit can be named.

No worker, and nothing that it starts, outlives its supervisor.
"""

import errno
import faulthandler
import json
import os
import re
import select
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NoReturn

from unitmech.errors import InputError, blamed

STOPPED = "was stopped and left no message, as when memory runs out."
FULL_DISK = "the disk is full. Free some space and run again: finished jobs are kept."
WAITING = "Still waiting for"
PATIENCE = 30.0
"""Seconds before a slow component is named. It is named again each time that its wait doubles."""
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

channel: int | None = None
"""In a worker, the pipe to its supervisor."""


class FirewallError(InputError):
    """A level of the firewall does not work here. Nothing has run inside it."""


@contextmanager
def watched(who: str) -> Iterator[None]:
    """Names a component to the supervisor while it runs, and in whatever it raises."""
    _tell(who=who, cells=1)
    try:
        with blamed(who):
            yield
    finally:
        _tell(who="", cells=1)


def allow(cells: int) -> None:
    """Restarts the watched component's clock, with the time limit of this many cells."""
    _tell(cells=cells)


def _tell(**message: object) -> None:
    if channel is not None:
        os.write(channel, json.dumps(message).encode() + b"\n")


@contextmanager
def process_group() -> Iterator[subprocess.Popen[bytes]]:
    """The leader of a group that is killed when the block ends, or when this process dies."""
    leader = subprocess.Popen(
        ["/bin/sh", "-c", "read _; kill -9 0"], stdin=subprocess.PIPE, process_group=0
    )
    with leader:
        yield leader


def supervise(work: Callable[[], object], time_limit: float | None, parent: int) -> None:
    """Calls `work` in a fork, and raises its InputError here. It gives up if `parent` ends."""
    with process_group() as leader:
        reading, writing = os.pipe()
        sys.stdout.flush()
        if not (worker := os.fork()):
            os.setpgid(0, leader.pid)
            assert leader.stdin
            leader.stdin.close()
            # Outside the terminal's own group, reading from it would suspend the worker.
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            serve(work, writing)
        os.close(writing)
        try:
            _Watch(worker, time_limit, parent).follow(reading)
        finally:
            os.close(reading)


def serve(work: Callable[[], object], pipe: int) -> NoReturn:
    """The life of a worker. Its last message says how `work` ended."""
    global channel
    channel = pipe
    try:
        faulthandler.enable(2)
        faulthandler.register(signal.SIGUSR1, 2)
        work()
        _tell(done=True)
    except BaseException as error:
        expected = isinstance(error, InputError | OSError)
        words = in_words(error) if expected else repr(error)
        _tell(error=words, firewall=isinstance(error, FirewallError))
        if error.__cause__ or not expected:
            traceback.print_exception(error.__cause__ or error)
    finally:
        with suppress(OSError, ValueError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(0)


@dataclass
class _Watch:
    worker: int
    time_limit: float | None
    parent: int
    told: dict[str, object] = field(default_factory=dict)
    since: float = field(default_factory=time.monotonic)
    notices: int = 0
    unread: bytes = b""

    def follow(self, pipe: int) -> None:
        while True:
            select.select([pipe], [], [], 0.25)
            # The worker's own children can keep the pipe open after its death.
            ended, status = os.waitpid(self.worker, os.WNOHANG)
            if not self._listen(pipe) and not ended:
                ended, status = os.waitpid(self.worker, 0)
            if ended:
                return self._conclude(os.waitstatus_to_exitcode(status))
            if os.getppid() != self.parent:
                raise InputError("the run that started this job has ended.")
            if self.told.get("who"):
                self._check_clock()

    def _listen(self, pipe: int) -> bool:
        """Takes in all that has been said. False once the pipe is closed."""
        while select.select([pipe], [], [], 0)[0]:
            if not (received := os.read(pipe, 1 << 16)):
                return False
            *lines, self.unread = (self.unread + received).split(b"\n")
            for line in lines:
                self.told |= json.loads(line)
            self.since, self.notices = time.monotonic(), 0
        return True

    def _check_clock(self) -> None:
        who, cells, waited = self.told["who"], self.told["cells"], time.monotonic() - self.since
        assert isinstance(cells, int)
        if self.time_limit and waited > self.time_limit * cells:
            os.kill(self.worker, signal.SIGUSR1)
            time.sleep(0.2)  # For it to log the line that it is at.
            raise InputError(
                f"{who} passed the time limit of {self.time_limit:g} s a cell. "
                "Raise `time_limit` if it is only slow."
            )
        if waited > PATIENCE * 2**self.notices:
            self.notices += 1
            print(f"{WAITING} {who} after {waited:.0f} s.", flush=True)

    def _conclude(self, status: int) -> None:
        if "error" in self.told:
            raise (FirewallError if self.told["firewall"] else InputError)(self.told["error"])
        if "done" in self.told:
            return
        who = self.told.get("who") or "it"
        if status == -signal.SIGKILL:
            raise InputError(f"{who} {STOPPED}")
        how = f"crashed ({signal.strsignal(-status)})" if status < 0 else f"exited ({status})"
        raise InputError(f"{who} {how} before it had finished.")


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """An error, and those that led to it."""
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def in_words(error: BaseException) -> str:
    """A full disk is the cause, whichever component was running when it filled."""
    for link in causes(error):
        if isinstance(link, OSError) and link.errno in _NO_ROOM:
            return f"{FULL_DISK} ({link.strerror})"
    return str(error)


@contextmanager
def exiting_plainly() -> Iterator[None]:
    """Ends the program with one message. Snakemake would wrap an exception in a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"error: {in_words(error)}")


def cause_in(log: str) -> str:
    """A job's last message, or else the last line that it wrote."""
    *before, last = re.split(r"^error: ", log.strip(), flags=re.MULTILINE)
    return last if before else last.rpartition("\n")[2]
