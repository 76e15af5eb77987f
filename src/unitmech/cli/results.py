"""Commands that take in results and show them: `record`, `status` and `report`."""

from pathlib import Path
from typing import Annotated

import typer

from unitmech.cli.options import AsJson, Decimal, Encoding, Experiment, Paper, Sheet
from unitmech.errors import InputError


def record(
    experiment: Experiment,
    scores: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="A table with a row for each world, model and seed."),
    ],
    reproduction: Annotated[
        bool,
        typer.Option("--reproduction", help="Record scores even if they repeat a recorded run."),
    ] = False,
    sheet: Sheet = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Test and record the scores that another tool gave."""
    from unitmech.evidence.wording import describe
    from unitmech.pipeline.importing import record_scores
    from unitmech.project import Project
    from unitmech.schema import validate
    from unitmech.tables.options import Reading

    project = Project.open(overrides={"record_reproductions": True} if reproduction else {})
    options = {"sheet": sheet, "decimal": decimal, "encoding": encoding, "missing": ()}
    notes: list[str] = []
    outcomes = record_scores(project, experiment, scores, validate(Reading, options), notes)
    print(*notes, *map(describe, outcomes), sep="\n")


def status(
    paper: Paper = None,
    as_json: AsJson = False,
    refresh: Annotated[
        bool,
        typer.Option("--refresh", help="Rebuild the summary files in ledgers/, as after a merge."),
    ] = False,
) -> None:
    """List every claim, with its status and the runs behind it."""
    from unitmech.evidence.ledger.claims import claim_statuses
    from unitmech.evidence.ledger.lock import awaiting_a_run
    from unitmech.evidence.ledger.records import to_json
    from unitmech.evidence.ledger.views import check_views, open_papers, refresh_views
    from unitmech.evidence.wording import describe_paper
    from unitmech.project import Project

    project = Project.open()
    if refresh:
        refresh_views(project, repair=True)
    papers = open_papers(project, paper)
    check_views(project, *papers)
    claims = {name: claim_statuses(*pair) for name, pair in papers.items()}
    if as_json:
        listed = [
            {"paper": name, "claims": [claim.model_dump(mode="json") for claim in own]}
            for name, own in claims.items()
        ]
        print(to_json({"papers": listed}), end="")
        return
    for name, (declared, ledger) in papers.items():
        print(describe_paper(name, declared, claims[name], awaiting_a_run(project, ledger)))


def report(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write here, and not to results/report.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and exit 1 if a file is stale.")
    ] = False,
    readme: Annotated[
        bool, typer.Option("--readme", help="Rewrite only the findings and figure in README.md.")
    ] = False,
) -> None:
    """Write web pages, LaTeX and figures of the recorded results."""
    from unitmech.project import Project
    from unitmech.report.build import build_report
    from unitmech.report.manifest import default_folder, stale_files
    from unitmech.report.readme import refresh_readme, stale_readme
    from unitmech.report.summary import read_papers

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
