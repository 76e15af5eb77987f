"""The audit. Its ledgers' part is offline, runs no plug-in and trains nothing."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from unitmech.evidence.audit.findings import Audit, Notes
from unitmech.evidence.audit.history import check_history
from unitmech.evidence.audit.locks import check_attempts, check_protocol, check_seeds, read_locks
from unitmech.evidence.audit.records import (
    check_earlier,
    check_reproductions,
    check_run,
    read_ledger,
)
from unitmech.evidence.audit.reruns import Trainer, check_retraining, replicate
from unitmech.evidence.audit.results import FinishedRun, check_results
from unitmech.evidence.audit.views import (
    check_citations,
    check_portfolio,
    check_provenance,
    check_view,
)
from unitmech.evidence.ledger.ledger import (
    Ledger,
    Run,
    ledger_names,
    refuse_former_name,
    run_folders,
)
from unitmech.evidence.ledger.lock import is_todays_code
from unitmech.evidence.ledger.records import Lock
from unitmech.evidence.ledger.reuse import lost_verdicts
from unitmech.evidence.ledger.views import ClaimsView, paper_views
from unitmech.evidence.protocol.loading import (
    find_experiment,
    list_papers,
    misnamed_files,
    select_papers,
)
from unitmech.evidence.protocol.paper import Paper, load_paper
from unitmech.project import Project

_LIMIT = "That the author reported every run made outside this workflow. No audit can show that."


@dataclass(frozen=True)
class Depth:
    results: bool = True
    retrain: int = 0
    cells: Sequence[str] = ()
    phrase: str | None = None


@dataclass(frozen=True)
class Tools:
    """What the deeper checks need of the pipeline and the report, which stand above evidence."""

    results: Callable[[Project], Iterable[FinishedRun]]
    train: Trainer
    stale_report: Callable[[Project, str | None], list[str]]
    edited_report: Callable[[Project, str | None], list[str]]


def audit(project: Project, target: str | None, depth: Depth, tools: Tools) -> Audit:
    """`target` is a paper, or `paper/experiment`, which narrows the depths beyond the ledgers."""
    paper, experiment = target, None
    if target and "/" in target:
        paper, experiment = find_experiment(project, target)
    notes = Notes(project.root)
    ledgers = audit_ledgers(project, paper, notes)
    runs = [
        r for ledger in ledgers for r in ledger.runs if experiment in (None, r.record.experiment)
    ]
    verdicts = _trained_verdicts(runs)
    # Code may move on after a verdict, but a reviewer must not take it for the code that ran.
    if moved := sum(not is_todays_code(run.record, project.root) for run in verdicts):
        notes.skip(
            f"The code behind the verdicts, where it has changed since (runs: {moved}). "
            "Each lock names the commit that held it."
        )
    retraining = bool(depth.retrain or depth.cells)
    if depth.results:
        # These two read the ledgers strictly, and the findings say why they could not.
        if notes.audit().sound:
            stale = tools.stale_report(project, paper)
            notes.remark("The report is stale, so run `unitmech report`", stale)
            lost = [seen.design.name for seen in lost_verdicts(project)] if paper is None else []
            notes.remark("results/ holds verdicts that no ledger here does", lost)
        edited = tools.edited_report(project, paper)
        notes.fail_some("report", "The report was edited, so run `unitmech report`", edited)
        check_results(project.root, runs, tools.results(project), retraining, notes)
    else:
        notes.skip("That metrics follow from the predictions in results/.")
    if retraining:
        check_retraining(project, runs, depth.retrain, depth.cells, tools.train, notes)
    else:
        notes.skip("That training gives these numbers and reads no truth: use --retrain N.")
    if depth.phrase is None:
        notes.skip("That the verdicts hold on other seeds: use --replicate PHRASE.")
    elif not verdicts:
        notes.skip("A replication: no confirmatory run with a gate was trained here.")
    else:
        for run in verdicts:
            replicate(project, run, depth.phrase, tools.train, notes)
    notes.skip(_LIMIT)
    return notes.audit()


def audit_ledgers(project: Project, only: str | None, notes: Notes) -> list[Ledger]:
    """Check one paper or all of them, and give the records that could be read."""
    names = sorted({*list_papers(project), *ledger_names(project)})
    owners = {run.name: name for name in names for run in run_folders(project.ledgers / name)}
    held: dict[str, tuple[Ledger, list[Lock]]] = {}
    papers: dict[str, tuple[Paper, Ledger]] = {}
    for name in select_papers(names, only):
        with notes.catching("isolation"):
            refuse_former_name(project, name)
        ledger = read_ledger(project.ledgers / name, notes)
        if not (project.papers / name).is_dir():
            notes.fail(
                "protocol",
                f"{ledger.folder} holds records, and {project.papers / name} is missing. Restore "
                f"it, or if the paper has a new name, run `unitmech rename {name} NEW`.",
            )
            held[name] = ledger, ledger.locks()
            continue
        locks = read_locks(project, ledger, notes)
        held[name] = ledger, [*ledger.locks(), *locks.values()]
        _check_records(ledger, locks, notes)
        with notes.catching("schema"):
            papers[name] = load_paper(project, name), ledger
            _check_paper(project, *papers[name], locks, owners, notes)
    check_seeds(list(held.values()), notes)
    ledgers = [ledger for ledger, _ in held.values()]
    _say_done(ledgers, notes)
    if only:
        notes.skip("The other papers, and the portfolio.")
    elif len(papers) == len(names):
        check_portfolio(project, papers, notes)
    check_history(project, held, only is None, notes)
    notes.remark("Ignored, since no command takes such names", [*map(str, misnamed_files(project))])
    return ledgers


def _check_records(ledger: Ledger, locks: dict[str, Lock], notes: Notes) -> None:
    for run in ledger.runs:
        check_run(run, notes)
    named = {f"the lock of {name}": lock.earlier for name, lock in locks.items()}
    named |= {entry.id: entry.record.earlier for entry in ledger.entries()}
    check_earlier(ledger, named, notes)
    check_reproductions(ledger, notes)
    check_attempts(ledger, list(locks.values()), notes)
    notes.remark(f"The paper {ledger.paper} was renamed. It was", ledger.names[1:])


def _check_paper(
    project: Project,
    paper: Paper,
    ledger: Ledger,
    locks: dict[str, Lock],
    owners: dict[str, str],
    notes: Notes,
) -> None:
    for experiment, lock in locks.items():
        check_protocol(project, ledger, experiment, paper, lock, notes)
    check_provenance(project, ledger.paper, paper, notes)
    for path, derived in paper_views(paper, ledger).items():
        view = check_view(path, derived, bool(ledger.entries()), notes)
        if isinstance(view, ClaimsView) and isinstance(derived, ClaimsView):
            check_citations(view, derived, ledger, owners, notes)


def _trained_verdicts(runs: list[Run]) -> list[Run]:
    """Of `runs`, each experiment's last verdict of record, unless its scores were imported."""
    firsts = [r for r in runs if r.record.is_of_record and r.record.gates]
    last = {run.record.design.name: run for run in firsts}
    return [run for run in last.values() if run.record.firewall != "none"]


def _say_done(ledgers: list[Ledger], notes: Notes) -> None:
    records = [run.record for ledger in ledgers for run in ledger.runs]
    cells = sum(record.cells_planned for record in records)
    gates = sum(len(record.gates) for record in records)
    counts = f"papers: {len(ledgers)}, runs: {len(records)}"
    notes.did(f"That records match their digests, and no earlier one is gone ({counts}).")
    notes.did(f"That the reported cells are the planned ones ({cells:,}).")
    notes.did(f"That each gate's result follows from its cells ({gates}).")
    notes.did("That each lock matches its protocol, claims and runs, and hides no reused seed.")
    notes.did("That each status follows from the confirmatory runs of the claim's own paper.")
    if weak := sum(record.firewall == "process" for record in records):
        notes.skip(f"That no sealed file was read in runs without the kernel firewall ({weak}).")
    if imported := sum(record.firewall == "none" for record in records):
        notes.skip(
            f"Scores that were imported (runs: {imported}): they had no firewall, cannot be "
            "retrained, and nothing shows that they were made after the freeze."
        )
