"""`unitmech check`."""

from typing import Annotated

import typer


def command(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PLUGIN",
            help="A plug-in's file, or an import path. The default is all that protocols name.",
        ),
    ] = None,
) -> None:
    """Test plug-ins for shapes, finite values and determinism. Exit 1 if one fails."""
    from unitmech.pipeline.checking import fault_of, find_subjects

    faults = 0
    for subject in find_subjects(names or []):
        fault = fault_of(subject)
        faults += fault is not None
        print(f"FAILED {subject}\n  {fault}" if fault else f"ok     {subject}", flush=True)
    raise typer.Exit(1 if faults else 0)
