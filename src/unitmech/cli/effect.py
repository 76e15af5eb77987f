"""`unitmech effect`: a treatment's effect, from a user's table."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from unitmech.cli.options import (
    AsJson,
    Dates,
    Decimal,
    Drop,
    Encoding,
    Keep,
    Missing,
    Overwrite,
    Report,
    Seed,
    Sheet,
    Table,
    reading_options,
)
from unitmech.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from unitmech.analysis.binary import ArmsAnalysis
    from unitmech.analysis.dose import DoseAnalysis
    from unitmech.analysis.effects import Options
    from unitmech.analysis.variables import Variables

    Result = tuple[ArmsAnalysis | DoseAnalysis, pd.DataFrame]


def _column(description: str) -> Any:
    return typer.Option(metavar="COLUMN", help=description)


def _columns(description: str) -> Any:
    return typer.Option(metavar="A,B,...", help=description)


def _value(description: str) -> Any:
    return typer.Option(metavar="VALUE", help=description)


def effect(
    context: typer.Context,
    table: Table,
    treatment: Annotated[str, _column("The treatment or dose that each row received.")],
    outcome: Annotated[str, _column("The outcome: numbers, or two values such as yes and no.")],
    covariates: Annotated[
        list[str] | None,
        _columns(
            "The pretreatment columns to adjust for, or `all` or `none`. Default: all, but it "
            "stops to ask where the choice matters."
        ),
    ] = None,
    categorical: Annotated[
        list[str] | None, _columns("Columns whose numbers are codes for categories.")
    ] = None,
    drop: Drop = None,
    keep: Keep = None,
    continuous: Annotated[
        bool | None,
        typer.Option(
            "--continuous/--binary",
            help="Take the treatment as a dose, or as groups. Default: judged from its values.",
        ),
    ] = None,
    control: Annotated[
        str | None, _value("The control arm. Default: one with a name such as placebo.")
    ] = None,
    treated: Annotated[str | None, _value("Which of two values is the treated arm.")] = None,
    propensity: Annotated[
        str | None,
        typer.Option(metavar="COLUMN|P", help="The known probability of a treated arm."),
    ] = None,
    cluster: Annotated[
        str | None, _column("Allow for dependence among rows that share this column's value.")
    ] = None,
    independent: Annotated[
        bool,
        typer.Option("--independent", help="Declare that no other column marks clusters of rows."),
    ] = False,
    weights: Annotated[str | None, _column("Survey weights.")] = None,
    location: Annotated[
        bool, typer.Option("--location", help="Compare robust locations, and not means.")
    ] = False,
    by: Annotated[list[str] | None, _columns("Give the effect at each level of these.")] = None,
    project: Annotated[list[str] | None, _columns("Regress the effect on these columns.")] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="CSV of per-row effects. Default: NAME.effects.csv."),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE.svg", help="Image of a dose's curve. Default: beside the CSV."),
    ] = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    splits: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            help="How often to repeat the cross-fitting. Default: as the table needs.",
        ),
    ] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    dates: Dates = None,
    missing: Missing = None,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Estimate a treatment's effect, on average and for each row."""
    from unitmech.analysis.effects import Options
    from unitmech.analysis.output import check_new, choose_image, choose_path, write_rows
    from unitmech.analysis.pitfalls import check_clusters, check_mediators
    from unitmech.analysis.variables import Roles, select_variables
    from unitmech.tables.reading import read_table

    written = {"output": choose_path(table, output, "effects")}
    roles = Roles(
        treatment, outcome, covariates or (), keep or (), propensity, cluster, weights,
        categorical or (), by or (), project or (),
    )  # fmt: skip
    reading = reading_options(drop, keep, encoding, sheet, decimal, dates, missing)
    variables = select_variables(read_table(table, reading), roles)
    notes = *variables.notes, variables.adjustment
    print(*notes, sep="\n", file=sys.stderr if as_json else sys.stdout, flush=True)

    if is_dose := variables.looks_continuous if continuous is None else continuous:
        if any(
            given is not None for given in (control, treated, propensity, splits, project or None)
        ):
            raise InputError(
                "--control, --treated, --propensity, --splits and --project are for a binary "
                "treatment or several arms, and this one is a dose. If it is not, add --binary."
            )
        written["plot"] = choose_image(table, written["output"], plot)
    elif plot is not None:
        raise InputError("--plot draws a dose's curve. For a treatment with arms, use --report.")
    if not overwrite:
        check_new([*written.values(), *([report] if report else [])])
    if not independent:
        check_clusters(table, reading, variables)

    options = Options(
        table.name, seed, "location" if location else "mean", splits, control, treated
    )
    analysis, rows = _analyse(variables, options, is_dose)
    if not covariates:
        check_mediators(
            _as_typed(context), variables, analysis, lambda own: _analyse(own, options, is_dose)[0]
        )

    write_rows(written["output"], variables.others[variables.identifiers], rows)
    lines = _present(analysis, written.get("plot"), report)
    if as_json:
        print(json.dumps(analysis.as_json() | {k: str(v) for k, v in written.items()}, indent=2))
    else:
        drawn = f", and drew the curve in {written['plot']}" if is_dose else ""
        warnings = [f"Warning: {warning}" for warning in analysis.warnings]
        closing = f"Wrote each row's effect to {written['output']}{drawn}."
        print("", *lines, *warnings, closing, sep="\n")


def _analyse(variables: "Variables", options: "Options", is_dose: bool) -> "Result":
    """Only a dose pays for importing torch."""
    if is_dose:
        from unitmech.analysis import dose

        return dose.analyse(variables, options)
    from unitmech.analysis import binary

    return binary.analyse(variables, options)


def _present(
    analysis: "ArmsAnalysis | DoseAnalysis", image: Path | None, page: Path | None
) -> list[str]:
    """Writes the image and the page that are asked for, and gives the terminal's lines."""
    if page:
        from unitmech.report.effect import effect_page
        from unitmech.report.html import write_alone

        write_alone(effect_page(analysis), page)
    if image and analysis.kind == "continuous":
        from unitmech.files import write_text
        from unitmech.report.drawing import side_by_side
        from unitmech.report.effect import dose_charts

        write_text(image, side_by_side(dose_charts(analysis)))
    return analysis.describe()


def _as_typed(context: typer.Context) -> list[str]:
    """The words of a command that repeats this call."""
    words = ["unitmech", "effect"]
    for parameter in context.command.params:
        value = context.params[str(parameter.name)]
        if parameter.param_type_name == "argument":
            words.append(str(value))
        elif isinstance(value, bool):
            words += parameter.opts if value else parameter.secondary_opts
        elif value is not None and value != parameter.default:
            for each in value if parameter.multiple else [value]:
                words += [parameter.opts[0], str(each)]
    return words
