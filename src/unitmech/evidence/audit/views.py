"""That the views say what the records give, and that claims cite only what they may."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.ledger.ledger import Ledger, present_names, run_folders
from unitmech.evidence.ledger.records import Stored
from unitmech.evidence.ledger.views import (
    REDERIVE,
    ClaimsView,
    Portfolio,
    portfolio,
    portfolio_path,
    read_view,
)
from unitmech.evidence.protocol.paper import Paper
from unitmech.evidence.protocol.settings import changed_fields
from unitmech.project import Project
from unitmech.schema import validate


def check_view(path: Path, derived: Stored, needed: bool, notes: Notes) -> Stored | None:
    """The stored view, if it can be read. A view of no runs need not exist."""
    if not needed and not path.exists():
        return None
    with notes.catching("view"):
        stored = validate(type(derived), read_view(path), str(path))
        old, new = (_comparable(view, stored) for view in (stored, derived))
        lead = f"{path} is stale or was edited. {REDERIVE} Rederived"
        notes.fail_some("view", lead, list(changed_fields(old, new)))
        return stored
    return None


def check_portfolio(
    project: Project, papers: Mapping[str, tuple[Paper, Ledger]], notes: Notes
) -> None:
    needed = any(ledger.runs for _, ledger in papers.values())
    check_view(portfolio_path(project), portfolio(papers), needed, notes)


def _comparable(value: object, stored: object) -> object:
    """`value` as JSON, less the fields that the schema has gained since `stored` was written."""
    if isinstance(value, Portfolio):
        # A paper with no runs may come, go or change its name.
        return {name: entry.model_dump() for name, entry in value.papers.items() if entry.runs}
    if isinstance(value, BaseModel) and isinstance(stored, type(value)):
        names = (name for name, _ in value if name in stored.model_fields_set)
        return {name: _comparable(getattr(value, name), getattr(stored, name)) for name in names}
    if isinstance(value, list) and isinstance(stored, list):
        return [*map(_comparable, value, stored), *to_jsonable_python(value[len(stored) :])]
    return to_jsonable_python(value)


def check_citations(
    stored: ClaimsView, derived: ClaimsView, ledger: Ledger, owners: Mapping[str, str], notes: Notes
) -> None:
    """`owners` gives the paper of each run in the project."""
    tiers = {run.id: run.record.tier for run in ledger.runs}
    statuses = {claim.id: claim.status for claim in derived.claims}
    for claim in stored.claims:
        lead = f"{ledger.folder / 'claims.json'}: the claim {claim.id}"
        if claim.status != statuses.get(claim.id, claim.status):
            notes.fail(
                "status",
                f"{lead} is listed as {claim.status}, but the records give {statuses[claim.id]}.",
            )
        for cited in claim.evidence:
            if tiers.get(cited) == "development":
                notes.fail("tier", f"{lead} cites the development run {cited} as confirmatory.")
            elif cited in tiers:
                continue
            elif (owner := owners.get(cited.rpartition("/")[2], ledger.paper)) != ledger.paper:
                notes.fail("isolation", f"{lead} cites {cited}, a run of another paper, {owner}.")
            else:
                notes.fail("chain", f"{lead} cites {cited}, which is not in its ledger.")


def check_provenance(project: Project, name: str, paper: Paper, notes: Notes) -> None:
    for cited in filter(None, (entry.run for entry in paper.provenance)):
        owner, _, run = cited.partition("/")
        owner = present_names(project).get(owner, owner)
        if not (project.papers / owner).is_dir():
            notes.skip(f"The provenance {cited} of {name}: that paper is not here.")
        elif run not in {folder.name for folder in run_folders(project.ledgers / owner)}:
            notes.fail("isolation", f"{name}/paper.yaml lists {cited}, and there is no such run.")
