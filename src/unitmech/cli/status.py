"""`unitmech status`."""

from typing import Annotated

import typer


def command(
    paper: Annotated[
        str | None, typer.Argument(metavar="PAPER", help="One paper. By default, all.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Derive the ledgers' views again, as after a merge.")
    ] = False,
) -> None:
    """Every claim, its status and its evidence."""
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
    for name, (_, ledger) in papers.items():
        print(describe_paper(name, claims[name], awaiting_a_run(project, ledger)))
