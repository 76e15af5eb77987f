"""A paper's records together: that none is gone, and that each came in its place."""

from pathlib import Path

from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.ledger.agreement import compare
from unitmech.evidence.ledger.ledger import (
    Amended,
    Ledger,
    Run,
    amendment_files,
    entry_id,
    run_folders,
)


def read_ledger(folder: Path, notes: Notes) -> Ledger:
    """The records that can be read, less any of another paper's."""
    runs, amendments = [], []
    for path in run_folders(folder):
        with notes.catching("schema"):
            runs.append(Run.read(path))
    for path in amendment_files(folder):
        with notes.catching("schema"):
            amendments.append(Amended.read(path))
    entries: list[Run | Amended] = [*runs, *amendments]
    for entry in entries:
        where = entry.folder if isinstance(entry, Run) else entry.path
        if entry.id != entry_id(entry.record, entry.sha256):
            notes.fail("digest", f"{where} was edited: its record does not match its id.")
        if entry.record.paper != folder.name:
            notes.fail("isolation", f"{where} belongs to another paper, {entry.record.paper}.")
    return Ledger.of(folder, runs, amendments)


def check_earlier(ledger: Ledger, named: dict[str, dict[str, str]], notes: Notes) -> None:
    """`named` holds, for each record or lock, the digests of the records that came before it."""
    present = ledger.digests()
    witnesses = {pair: who for who, earlier in named.items() for pair in earlier.items()}
    for (name, sha256), who in witnesses.items():
        if name not in present:
            notes.fail("chain", f"{ledger.folder} has lost {name}, which came before {who}.")
        elif present[name] != sha256:
            notes.fail("chain", f"{ledger.folder}: {name} was edited after {who} was made.")


def check_reproductions(ledger: Ledger, notes: Notes) -> None:
    for run in ledger.runs:
        record = run.record
        same_lock = ledger.runs_under(record.lock) if record.lock else []
        before = [other for other in same_lock if other.id in record.earlier]
        if record.reproduction is None:
            if before:
                notes.fail("chain", f"{run.folder} poses as a first run, after {before[0].id}.")
            continue
        candidates = before if record.lock else ledger.runs_of(record.experiment, record.tier)
        original = next((r for r in candidates if r.id == record.reproduction.of), None)
        if original is None or original.record.reproduction:
            notes.fail("chain", f"{run.folder} reproduces no first run of its design.")
            continue
        with notes.catching("digest"):
            found = compare(original, run.cells(), record.gates, record.code, record.environment)
            if found != record.reproduction:
                notes.fail("gate", f"{run.folder} misstates how it compares with {original.id}.")
