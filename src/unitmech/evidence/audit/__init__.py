"""The audit of ledgers alone. It is offline, runs no plug-in and trains nothing."""

from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.audit.history import check_history
from unitmech.evidence.audit.locks import check_attempts, check_protocol, read_locks
from unitmech.evidence.audit.records import (
    check_earlier,
    check_reproductions,
    check_run,
    read_ledger,
)
from unitmech.evidence.audit.views import check_citations, check_provenance, check_view
from unitmech.evidence.ledger.ledger import Ledger, run_folders
from unitmech.evidence.ledger.records import Lock
from unitmech.evidence.ledger.views import ClaimsView, paper_views, portfolio, portfolio_path
from unitmech.evidence.protocol.loading import list_papers, select_papers
from unitmech.evidence.protocol.paper import Paper, load_paper
from unitmech.project import Project


def audit_ledgers(project: Project, only: str | None, notes: Notes) -> list[Ledger]:
    """Check one paper or all of them, and give the records that could be read."""
    stored = [path.name for path in project.ledgers.glob("[!.]*") if path.is_dir()]
    names = sorted({*list_papers(project), *stored})
    owners = {run.name: name for name in names for run in run_folders(project.ledgers / name)}
    held: dict[str, tuple[Ledger, list[Lock]]] = {}
    papers: dict[str, tuple[Paper, Ledger]] = {}
    for name in select_papers(names, only):
        ledger = read_ledger(project.ledgers / name, notes)
        locks = read_locks(project, ledger, notes)
        held[name] = ledger, [*ledger.locks(), *locks.values()]
        _check_records(project, ledger, locks, notes)
        with notes.catching("schema"):
            papers[name] = load_paper(project, name), ledger
            _check_paper(project, *papers[name], locks, owners, notes)
    ledgers = [ledger for ledger, _ in held.values()]
    _say_done(ledgers, notes)
    if only:
        notes.skip("The other papers, and the portfolio.")
    elif len(papers) == len(names):
        check_view(portfolio_path(project), portfolio(papers), bool(owners), notes)
    check_history(project, held, only is None, notes)
    return ledgers


def _check_records(project: Project, ledger: Ledger, locks: dict[str, Lock], notes: Notes) -> None:
    for run in ledger.runs:
        check_run(run, notes)
    named = {f"the lock of {name}": lock.earlier for name, lock in locks.items()}
    named |= {entry.id: entry.record.earlier for entry in ledger.entries()}
    check_earlier(ledger, named, notes)
    check_reproductions(ledger, notes)
    check_attempts(ledger, list(locks.values()), project.root, notes)


def _check_paper(
    project: Project,
    paper: Paper,
    ledger: Ledger,
    locks: dict[str, Lock],
    owners: dict[str, str],
    notes: Notes,
) -> None:
    for experiment, lock in locks.items():
        check_protocol(project, ledger.paper, experiment, paper, lock, notes)
    check_provenance(project, ledger.paper, paper, notes)
    for path, derived in paper_views(paper, ledger).items():
        view = check_view(path, derived, bool(ledger.entries()), notes)
        if isinstance(view, ClaimsView) and isinstance(derived, ClaimsView):
            check_citations(view, derived, ledger, owners, notes)


def _say_done(ledgers: list[Ledger], notes: Notes) -> None:
    records = [run.record for ledger in ledgers for run in ledger.runs]
    cells = sum(record.cells_planned for record in records)
    gates = sum(len(record.gates) for record in records)
    notes.did(
        f"Schemas, digests and order of records (papers: {len(ledgers)}, runs: {len(records)})."
    )
    notes.did(f"Planned against reported cells ({cells:,}), and each gate recomputed ({gates}).")
    notes.did("Locks against protocols, claims, runs and the seeds used before them.")
    notes.did("Every view and status rederived; tiers and isolation.")
    if weak := sum(record.firewall == "process" for record in records):
        notes.skip(f"That no sealed file was read in runs without the kernel firewall ({weak}).")
