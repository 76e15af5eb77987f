"""Commands for a user's table, `compare`, and `data` for the public ones."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from unitmech.cli.options import (
    AsJson,
    Dates,
    Decimal,
    Drop,
    Encoding,
    Keep,
    Missing,
    Report,
    Sheet,
    Table,
    Time,
    Unit,
    is_panel,
    reading_options,
)
from unitmech.errors import InputError, UnavailableError


def compare(
    table: Table,
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict.")],
    classes: Annotated[
        bool, typer.Option("--classes", help="Treat a target of numbers as classes.")
    ] = False,
    group: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Never split up rows that share this column's value."),
    ] = None,
    unit: Unit = None,
    time: Time = None,
    drop: Drop = None,
    keep: Keep = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Run only this method, import path or plug-in. Repeatable."
        ),
    ] = None,
    max_rows: Annotated[
        int | None, typer.Option(metavar="N", help="Draw at most this many rows for each split.")
    ] = None,
    split_identical: Annotated[
        bool,
        typer.Option("--split-identical", help="Allow identical rows on both sides of a split."),
    ] = False,
    encoding: Encoding = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    dates: Dates = None,
    missing: Missing = None,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Rank methods on your table, with clean and with corrupted labels."""
    from unitmech.analysis.comparison import plan_comparison, plan_panel_comparison, run_comparison
    from unitmech.analysis.display import show, showing_progress
    from unitmech.analysis.ranking import rank
    from unitmech.schema import validate
    from unitmech.worlds.panel import PanelWorld
    from unitmech.worlds.table import TableWorld

    settings = dict(reading_options(drop, keep, encoding, sheet, decimal, dates, missing))
    settings |= {"path": str(table), "target": target, "max_rows": max_rows}
    if is_panel(unit, time):
        if classes or group or split_identical:
            raise InputError(
                "a panel is split by --unit and has no classes. Leave out --group, "
                "--split-identical and --classes."
            )
        panel = validate(PanelWorld, settings | {"unit": unit, "time": time})
        comparison = plan_panel_comparison(panel, method or ())
    else:
        settings |= {"classes": classes, "group": group}
        settings |= {"group_identical": False if split_identical else None}
        comparison = plan_comparison(validate(TableWorld, settings), method or ())
    lines = [*comparison.notes, *(f"Warning: {warning}" for warning in comparison.warnings)]
    print(*lines, sep="\n", file=sys.stderr if as_json else sys.stdout, flush=True)
    with showing_progress(len(comparison.design.cells())) as progress:
        measurements = run_comparison(comparison, progress)
    rankings = rank(measurements)
    if as_json:
        about = {
            "target": comparison.target,
            "tier": comparison.design.tier,
            "seeds": comparison.design.seeds,
        }
        words = {"notes": comparison.notes, "warnings": comparison.warnings}
        arms = {"arms": [arm.as_json() for arm in rankings]}
        print(json.dumps(about | words | arms, indent=2))
    else:
        show(rankings)
    if report:
        from unitmech.report.compare import comparison_page
        from unitmech.report.html import write_alone

        write_alone(comparison_page(comparison, measurements, rankings), report)


def data(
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
    from unitmech.project import Project
    from unitmech.tables.catalogue import catalogue, find_dataset
    from unitmech.tables.fetching import fetch

    datasets = {name: find_dataset(name) for name in names or catalogue()}
    folder = (Project.open() if Project(Path()).papers.is_dir() else Project(Path())).data
    width, ready = max(map(len, datasets)), 0
    for name, dataset in datasets.items():
        try:
            fetch(name, folder, download=not offline)
        except UnavailableError as error:
            print(f"{name:{width}}  unavailable  {error}", flush=True)
        else:
            print(f"{name:{width}}  ready        sha256 {dataset.sha256[:12]}", flush=True)
            ready += 1
    print(f"{ready} of {len(datasets)} data sets are ready in {folder}.")
    raise typer.Exit(int(ready < len(datasets)))
