"""The audit at every depth, and its words."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

from unitmech.evidence.audit import audit_ledgers
from unitmech.evidence.audit.findings import Audit, Notes, Replication
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.ledger.lock import is_todays_code
from unitmech.evidence.protocol.loading import find_experiment
from unitmech.evidence.wording import describe_claims, indented
from unitmech.pipeline.retraining.rescoring import rescore
from unitmech.project import Project
from unitmech.report.manifest import default_folder, stale_files
from unitmech.report.summary import read_papers

_LIMIT = "That the author reported every run made outside this workflow. No audit can show that."


@dataclass(frozen=True)
class Depth:
    results: bool = True
    retrain: int = 0
    cells: Sequence[str] = ()
    phrase: str | None = None


def audit(project: Project, target: str | None, depth: Depth) -> Audit:
    """`target` is a paper, or `paper/experiment`, which narrows the depths beyond the ledgers."""
    paper, experiment = target, None
    if target and "/" in target:
        paper, experiment = find_experiment(project, target)
    notes = Notes(project.root)
    ledgers = audit_ledgers(project, paper, notes)
    runs = [
        r for ledger in ledgers for r in ledger.runs if experiment in (None, r.record.experiment)
    ]
    _note_other_code(project, runs, notes)
    retraining = bool(depth.retrain or depth.cells)
    if depth.results:
        _check_report(project, paper, notes)
        rescore(project, runs, retraining, notes)
    else:
        notes.skip("That metrics follow from the predictions in results/.")
    if retraining:
        _retrain(project, runs, depth, notes)
    else:
        notes.skip("That training gives these numbers and reads no truth: use --retrain N.")
    if depth.phrase is None:
        notes.skip("That the verdicts hold on other seeds: use --replicate PHRASE.")
    else:
        _replicate(project, _of_record(runs), depth.phrase, notes)
    notes.skip(_LIMIT)
    return notes.audit()


def describe_audit(found: Audit) -> str:
    lines = ["Checked:", *indented(found.checked)]
    for replication in found.replications:
        lines += _describe_replication(replication)
    if found.sound:
        lines.append("SOUND: all that was checked holds, whatever the verdicts.")
    else:
        lines.append("NOT SOUND:")
        lines += indented([f"[{finding.check}] {finding.message}" for finding in found.findings])
    return "\n".join([*lines, "Not checked:", *indented(found.not_checked)])


def _note_other_code(project: Project, runs: list[Run], notes: Notes) -> None:
    """Code may move on after a verdict, but a reviewer must not take it for the code that ran."""
    if moved := sum(not is_todays_code(run.record, project.root) for run in _of_record(runs)):
        notes.skip(
            f"The code behind the verdicts, where it has changed since (runs: {moved}). "
            "Each lock names the commit that held it."
        )


def _check_report(project: Project, paper: str | None, notes: Notes) -> None:
    folder = default_folder(project)
    if folder.exists():
        with notes.catching("report"):
            problems = stale_files(read_papers(project), folder, paper)
            notes.fail_some("report", "The report is stale, so run `unitmech report`", problems)
            notes.did("The report's pages, LaTeX and figures against the ledgers.")


def _retrain(project: Project, runs: list[Run], depth: Depth, notes: Notes) -> None:
    from unitmech.pipeline.retraining.picking import choose
    from unitmech.pipeline.retraining.retraining import retrain

    picks = choose(project, runs, depth.retrain, depth.cells, notes)
    for done, pick in enumerate(picks):
        print(f"retraining {done + 1} of {len(picks)}: {pick}", file=sys.stderr)
        with notes.catching("retrain"):
            retrain(project, pick, notes)
    total = sum(run.record.cells_planned for run in runs)
    if len(picks) < total:
        notes.skip(f"The training of the other {total - len(picks):,} cells.")


def _of_record(runs: list[Run]) -> list[Run]:
    """Of `runs`, each experiment's last verdict of record."""
    firsts = [r for r in runs if r.record.lock and r.record.gates and not r.record.reproduction]
    return list({run.record.design.name: run for run in firsts}.values())


def _replicate(project: Project, runs: list[Run], phrase: str, notes: Notes) -> None:
    from unitmech.pipeline.retraining.replication import replicate

    if not runs:
        notes.skip("A replication: there is no confirmatory run with a gate.")
    for run in runs:
        print(f"replicating {run.id}", file=sys.stderr)
        replicate(project, run, phrase, notes)


def _describe_replication(found: Replication) -> list[str]:
    lines = describe_claims(found.design, found.gates, found.recorded)
    return [f"Replication of {found.run} on your seeds, not recorded:", *indented(lines)]
