"""`unitmech compare`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from unitmech.cli import table_options as options
from unitmech.cli.page_option import Report


def command(
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="CSV or other text, Excel, Parquet or Stata.")
    ],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The numeric column to predict.")],
    group: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Rows that share its value stay on one side."),
    ] = None,
    drop: options.Drop = None,
    keep: options.Keep = None,
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A method, import path or plug-in. Repeatable."),
    ] = None,
    max_rows: Annotated[
        int | None, typer.Option(metavar="N", help="Draw at most this many rows for each split.")
    ] = None,
    split_identical: Annotated[
        bool, typer.Option("--split-identical", help="Let identical feature rows part.")
    ] = False,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    missing: options.Missing = None,
    report: Report = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Rank regression methods on your table, as its labels go bad."""
    from unitmech.analysis.comparison import plan_comparison, run_comparison
    from unitmech.analysis.display import show, showing_progress
    from unitmech.analysis.ranking import rank
    from unitmech.schema import validate
    from unitmech.worlds.table import TableWorld

    settings = dict(options.reading(drop, sheet, decimal, dates, missing))
    settings |= {"path": str(table), "target": target, "group": group, "keep": keep or ()}
    settings |= {"max_rows": max_rows, "group_identical": not split_identical}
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
        arms = {"arms": [arm.model_dump() for arm in rankings]}
        print(json.dumps(about | words | arms, indent=2))
    else:
        show(rankings)
    if report:
        from unitmech.report.html import write_alone
        from unitmech.report.screen import screen_page

        write_alone(screen_page(comparison, measurements, rankings), report)
