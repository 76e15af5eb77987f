"""The failures that a user can act on. Commands print them as one message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the fix."""


class UnavailableError(InputError):
    """A data set or an optional library is missing. Only experiments that need it stop."""


class CellError(InputError):
    """One fit failed by itself, say by diverging. It fails its own cell and no other."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names nearest to a wrong one."""
    choices = sorted(known)
    near = get_close_matches(name, choices, n=3)
    if near:
        return f"Did you mean {' or '.join(map(repr, near))}?"
    return f"Choose from: {', '.join(choices[:20])}{', ...' if len(choices) > 20 else ''}."
