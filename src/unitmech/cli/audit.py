"""`unitmech audit`."""

from typing import Annotated

import typer


def command(
    target: Annotated[
        str | None,
        typer.Argument(
            metavar="TARGET",
            help="A paper, a paper/experiment, or a bundle's .zip. By default, all.",
        ),
    ] = None,
    retrain: Annotated[
        int,
        typer.Option(min=0, metavar="N", help="Train N random cells again, and test for leaks."),
    ] = 0,
    cell: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Retrain this cell: [RUN/]world/corruption/level/model/seed."
        ),
    ] = None,
    replicate: Annotated[
        str | None, typer.Option(metavar="PHRASE", help="Run the gates on seeds from your phrase.")
    ] = None,
    results: Annotated[
        bool, typer.Option(help="Check the metrics and the report in results/.")
    ] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Check the ledgers. Exit 0: sound, whatever the verdicts. 1: something does not hold."""
    from pathlib import Path

    from unitmech.cli.auditing import Depth, audit, describe_audit
    from unitmech.evidence.bundle import unpacked
    from unitmech.project import Project

    depth = Depth(results, retrain, cell or (), replicate)
    if target and target.endswith(".zip"):
        with unpacked(Path(target)) as folder:
            found = audit(Project.open(folder), None, depth)
    else:
        found = audit(Project.open(), target, depth)
    print(found.model_dump_json(indent=1) if as_json else describe_audit(found))
    raise typer.Exit(0 if found.sound else 1)
