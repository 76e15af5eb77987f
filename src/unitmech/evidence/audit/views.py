"""That the views say what the records give, and that claims cite only what they may."""

from collections.abc import Mapping
from pathlib import Path

from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.ledger.ledger import Ledger, run_folders
from unitmech.evidence.ledger.records import Stored
from unitmech.evidence.ledger.views import REDERIVE, ClaimsView, read_view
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
        changes = list(
            changed_fields(stored.model_dump(mode="json"), derived.model_dump(mode="json"))
        )
        notes.fail_some("view", f"{path} is stale or was edited. {REDERIVE} Rederived", changes)
        return stored
    return None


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
                f"{lead} is typed {claim.status}, but the records give {statuses[claim.id]}.",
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
        if not (project.papers / owner).is_dir():
            notes.skip(f"The provenance {cited} of {name}: that paper is not here.")
        elif run not in {folder.name for folder in run_folders(project.ledgers / owner)}:
            notes.fail("isolation", f"{name}/paper.yaml lists {cited}, and there is no such run.")
