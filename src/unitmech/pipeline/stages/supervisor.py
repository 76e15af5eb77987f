"""How a job says why it failed, and how that is read back from its log."""

import errno
import re
from collections.abc import Iterator

STOPPED = "was stopped and left no message, as when memory runs out."
FULL_DISK = "the disk is full. Free some space and run again: finished jobs are kept."
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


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


def cause_in(log: str) -> str:
    """A job's last message, or else the last line that it wrote."""
    *before, last = re.split(r"^error: ", log.strip(), flags=re.MULTILINE)
    return last if before else last.rpartition("\n")[2]
