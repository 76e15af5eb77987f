"""`unitmech report`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write here, and not to results/report.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and exit 1 if a file is stale.")
    ] = False,
    readme: Annotated[
        bool, typer.Option("--readme", help="Do only the README's verdicts and figure.")
    ] = False,
) -> None:
    """Write pages, LaTeX and figures from the ledgers."""
    from unitmech.errors import InputError
    from unitmech.project import Project
    from unitmech.report.build import build_report
    from unitmech.report.parts import default_folder, stale_files
    from unitmech.report.reading import read_papers
    from unitmech.report.readme import refresh_readme, stale_readme

    project = Project.open()
    if readme and out:
        raise InputError("--readme writes no report, so it takes no --out. Give one of them.")
    folder = out or default_folder(project)
    if check:
        problems = stale_readme(project) if readme else stale_files(read_papers(project), folder)
        print(*problems or ["Everything agrees with the ledgers."], sep="\n")
        raise typer.Exit(1 if problems else 0)
    if readme:
        print("Up to date:", *refresh_readme(project))
    else:
        build_report(project, out)
        print(f"The report is at {folder / 'index.html'}")
