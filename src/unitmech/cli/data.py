"""`unitmech data`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME", help="Default: every data set.")
    ] = None,
    offline: Annotated[
        bool, typer.Option("--offline", help="Check the files, and download nothing.")
    ] = False,
) -> None:
    """Fetch the public data sets, and check their hashes.

    Exits with 1 if any is still missing or altered.
    """
    from unitmech.errors import UnavailableError
    from unitmech.project import Project
    from unitmech.tables.catalogue import catalogue, find_dataset
    from unitmech.tables.fetching import fetch

    datasets = {name: find_dataset(name) for name in names or catalogue()}
    data = (Project.open() if Project(Path()).papers.is_dir() else Project(Path())).data
    width, ready = max(map(len, datasets)), 0
    for name, dataset in datasets.items():
        try:
            fetch(name, data, download=not offline)
        except UnavailableError as error:
            print(f"{name:{width}}  unavailable  {error}", flush=True)
        else:
            print(f"{name:{width}}  ready        sha256 {dataset.sha256[:12]}", flush=True)
            ready += 1
    print(f"{ready} of {len(datasets)} data sets are ready in {data}.")
    raise typer.Exit(int(ready < len(datasets)))
