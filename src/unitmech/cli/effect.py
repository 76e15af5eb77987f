"""`unitmech effect`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from unitmech.cli import table_options as options
from unitmech.cli.page_option import Report


def command(
    table: Annotated[Path, typer.Argument(help="CSV or other text, Excel, Parquet or Stata.")],
    treatment: Annotated[str, typer.Option(metavar="COLUMN", help="What was done to each row.")],
    outcome: Annotated[str, typer.Option(metavar="COLUMN", help="Numbers, or two values.")],
    covariates: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B,...", help="Pretreatment columns. Default: all the others."),
    ] = None,
    drop: options.Drop = None,
    keep: options.Keep = None,
    continuous: Annotated[
        bool | None,
        typer.Option("--continuous/--binary", help="Default: by the treatment's values."),
    ] = None,
    treated: Annotated[
        str | None, typer.Option(metavar="VALUE", help="Which of two values is the treated arm.")
    ] = None,
    propensity: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Known probabilities of being in the treated arm."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="CSV of per-row effects. Default: NAME.effects.csv."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Deals the folds.")] = 0,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    dates: options.Dates = None,
    missing: options.Missing = None,
    report: Report = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Estimate a treatment's effect from your table: on average, and for each row."""
    from unitmech.tables.reading import read_table
    from unitmech.treatments.question import Roles, pose
    from unitmech.treatments.rowfile import choose_path, write_rows

    path = choose_path(table, output)
    roles = Roles(treatment, outcome, covariates or (), keep or (), propensity)
    question = pose(read_table(table, options.reading(drop, sheet, decimal, dates, missing)), roles)
    print(*question.notes, sep="\n", file=sys.stderr if as_json else sys.stdout, flush=True)

    from unitmech.treatments import binary, binary_text

    analysis, rows = binary.analyse(question, treated, seed)
    lines = binary_text.describe(analysis)

    write_rows(path, question, rows)
    if as_json:
        print(json.dumps(analysis.model_dump(mode="json") | {"output": str(path)}, indent=2))
    else:
        warnings = [f"Warning: {warning}" for warning in analysis.warnings]
        print("", *lines, "", *warnings, f"Wrote each row's effect to {path}.", sep="\n")
    if report:
        from unitmech.report.html import write_alone
        from unitmech.report.treatment import treatment_page

        write_alone(treatment_page(analysis), report)
