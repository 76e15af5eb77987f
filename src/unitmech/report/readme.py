"""The README's verdicts and its figure, which the ledgers decide."""

import re
from pathlib import Path

from unitmech.errors import InputError
from unitmech.project import Project


def refresh_readme(project): ...
def stale_readme(project): ...
