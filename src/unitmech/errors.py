"""The failures that a user can act on. Commands print them as one message, with no traceback."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """Bad input. The message names the cause and the fix."""


class UnavailableError(InputError):
    """A data set or an optional library is missing. Only experiments that need it stop."""


class CellError(InputError):
    """One fit failed by itself, say by diverging. It fails its own cell and no other."""


class DamagedError(InputError):
    """A file under results/ cannot be read. Removing it makes the next run rebuild it."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged. Delete that file and run again: it will be rebuilt.")


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names nearest to a wrong one."""
    choices = sorted(known)
    near = get_close_matches(name, choices, n=3)
    if near:
        return f"Did you mean {' or '.join(map(repr, near))}?"
    return f"Choose from: {', '.join(choices[:20])}{', ...' if len(choices) > 20 else ''}."


@contextmanager
def at(where: str) -> Iterator[None]:
    """Lead the message of any InputError with a file or a field."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{where}: {error}" if where else str(error)) from None


@contextmanager
def blamed(who: str) -> Iterator[None]:
    """Turns whatever a component raises into one message that names it, and the line at fault."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{who}: {error}") from error
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        others = ("-packages", "<frozen ", str(Path(__file__).with_name("imports.py")))
        own = [f for f in frames if not any(part in f.filename for part in others)] or frames
        place = f"{Path(own[-1].filename).name}, line {own[-1].lineno}"
        raise InputError(f"{who} raised {type(error).__name__}: {error} ({place})") from error
