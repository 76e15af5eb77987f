"""An experiment's recorded cells, for the user's own analysis."""

from os import PathLike
from pathlib import Path

import pandas as pd

from unitmech.errors import InputError, suggest
from unitmech.evidence.ledger.ledger import Ledger, Run, ledger_names, open_ledger
from unitmech.project import Project


def load_cells(
    experiment: str,
    *,
    tier: str | None = None,
    withdrawn: bool = False,
    project: str | PathLike[str] = ".",
) -> pd.DataFrame:
    """One row a cell of `paper/experiment`, with its `run`, `attempt` and `tier`.

    These are the run of record of each attempt, and the cells added to it after its verdict. Before
    there is one, they are the latest development run's. `tier` asks for all runs of one tier.
    `withdrawn` adds the attempts that were withdrawn, and a column that marks them.
    """
    opened = Project.open(Path(project))
    ledgers = {paper: open_ledger(opened, paper) for paper in ledger_names(opened)}
    known = {run.record.design.name: own for own in ledgers.values() for run in own.runs}
    if experiment not in known:
        advice = suggest(experiment, known) if known else "Run it first."
        raise InputError(f"no run of {experiment!r} is recorded. {advice}")
    tiers = ("development", "confirmatory", "added")
    if tier not in (None, *tiers):
        raise InputError(f"a ledger holds no tier {tier!r}. {suggest(str(tier), tiers)}")
    ledger, name = known[experiment], experiment.partition("/")[2]
    runs = [entry for entry in _of_record(ledger, name) if tier in (None, entry[0].record.tier)]
    if tier == "development" or not (tier or runs):
        firsts = [run for run in ledger.runs_of(name, "development") if not run.record.reproduction]
        runs = [(run, None, False) for run in (firsts if tier else firsts[-1:])]
    if not runs:
        raise InputError(f"{experiment} has no recorded {tier} run.")
    frame = pd.concat([_frame(*entry) for entry in runs], ignore_index=True)
    return frame if withdrawn else frame[~frame.pop("withdrawn")].reset_index(drop=True)


def _of_record(ledger: Ledger, experiment: str) -> list[tuple[Run, int | None, bool]]:
    """Each run with its attempt, and whether that was withdrawn."""
    return [
        (run, lock.attempt, bool(ledger.withdrawal(lock)))
        for lock in ledger.locks_of(experiment)
        for first in ledger.runs_under(lock)[:1]
        for run in (first, *ledger.added_to(first))
    ]


def _frame(run: Run, attempt: int | None, withdrawn: bool) -> pd.DataFrame:
    cells = run.cells()
    labels = {"run": run.id, "attempt": attempt, "tier": run.record.tier, "withdrawn": withdrawn}
    first = pd.DataFrame([labels | c.cell._asdict() | {"status": c.status} for c in cells])
    last = pd.DataFrame([c.model_dump(exclude={"cell", "status", "metrics"}) for c in cells])
    counts = dict.fromkeys(["epochs", "best_epoch", "parameters"], "Int64")
    metrics = pd.DataFrame([c.metrics for c in cells])
    taken = {*first, *last}
    metrics = metrics.rename(columns=lambda name: f"metric_{name}" if name in taken else name)
    return pd.concat([first.astype({"attempt": "Int64"}), metrics, last.astype(counts)], axis=1)
