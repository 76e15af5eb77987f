"""`unitmech init`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder, or one with other work.")
    ],
) -> None:
    """Make a project with a paper, a protocol, a simulator and a model."""
    import shlex

    from unitmech.pipeline.scaffold import make_project

    make_project(folder)
    print(f"Made a project. To run it:\n\n  cd {shlex.quote(str(folder))}\n  unitmech run\n")
    print("Its protocol is in config/papers/my-paper, and its model and simulator in plugins.")
