"""`unitmech bundle`."""

from pathlib import Path
from typing import Annotated

import typer

_OUTPUT = Path("results/evidence.zip")


def command(
    paper: Annotated[
        str | None, typer.Argument(metavar="PAPER", help="One paper. By default, all.")
    ] = None,
    output: Annotated[Path, typer.Option(metavar="FILE.zip", help="The archive.")] = _OUTPUT,
) -> None:
    """Pack the evidence into one anonymous archive, for the audit."""
    from unitmech.evidence.bundle import write_bundle
    from unitmech.project import Project

    runs = write_bundle(Project.open(), paper, output)
    print(f"Wrote {output} (runs: {runs}). A reviewer checks it with `unitmech audit {output}`.")
