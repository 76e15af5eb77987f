"""The README and the manual, as text."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text()
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.M | re.S)


def blocks(language):
    """The fenced blocks of each page that has any in that language."""
    found = {
        name: [body for kind, body in FENCE.findall(text) if kind == language]
        for name, text in PAGES.items()
    }
    return {name: bodies for name, bodies in found.items() if bodies}


def commands_in(block):
    """A shell block's commands, without their comments. One may span several lines."""
    pending = ""
    for line in block.splitlines(keepends=True):
        pending += line
        try:
            words = shlex.split(pending, comments=True)
        except ValueError:  # A quotation goes on.
            continue
        if words and not pending.endswith("\\\n"):
            yield re.sub(r"\s+# .*\n\Z", "", pending.replace("\\\n", "")).strip()
            pending = ""
