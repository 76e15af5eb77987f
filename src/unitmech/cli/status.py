"""`unitmech status`."""

from typing import Annotated

import typer


def command(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Derive the ledgers' views again, as after a merge.")
    ] = False,
) -> None:
    """Every claim, its status and its evidence."""
    from unitmech.evidence.standing import standings
    from unitmech.evidence.storage import to_json
    from unitmech.evidence.views import check_views, open_papers, refresh_views
    from unitmech.evidence.wording import describe_claim, indented
    from unitmech.project import Project

    project = Project.open()
    if refresh:
        refresh_views(project, repair=True)
    claims = {name: standings(*pair) for name, pair in open_papers(project).items()}
    check_views(project, *claims)
    if as_json:
        papers = [
            {"paper": name, "claims": [claim.model_dump(mode="json") for claim in own]}
            for name, own in claims.items()
        ]
        print(to_json({"papers": papers}), end="")
        return
    for name, own in claims.items():
        lines = [line for claim in own for line in describe_claim(claim)]
        print(name, *indented(lines or ["No claims."]), sep="\n")
