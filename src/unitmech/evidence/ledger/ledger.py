"""One paper's ledger: its run records and amendments, each written once and never changed."""

import hashlib
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from unitmech.errors import InputError
from unitmech.evidence.celltable import read_cells
from unitmech.evidence.ledger.records import Amendment, Lock, Record, read_stored, to_json
from unitmech.evidence.measurements import CellResult, Example
from unitmech.files import file_digest, write_text
from unitmech.project import Project

ID_DIGITS = 12


@dataclass(frozen=True)
class Run:
    folder: Path
    sha256: str
    record: Record

    @classmethod
    def read(cls, folder: Path) -> "Run":
        record = read_stored(Record, folder / "record.json")
        return cls(folder, file_digest(folder / "record.json"), record)

    @property
    def id(self) -> str:
        return self.folder.name

    def cells(self) -> list[CellResult]:
        path = self._intact("cells.csv")
        return read_cells(path.read_bytes(), str(path))

    def example(self) -> Example:
        return read_stored(Example, self._intact("example.json"))

    def _intact(self, name: str) -> Path:
        path = self.folder / name
        if not path.is_file() or file_digest(path) != self.record.digests.get(name):
            raise InputError(f"{path} is not as its record left it. Restore it from git.")
        return path


@dataclass(frozen=True)
class Amended:
    path: Path
    sha256: str
    record: Amendment

    @classmethod
    def read(cls, path: Path) -> "Amended":
        record = read_stored(Amendment, path)
        return cls(path, file_digest(path), record)

    @property
    def id(self) -> str:
        return self.path.stem


@dataclass(frozen=True)
class Ledger:
    """Runs and amendments are in the order of their making, as far as the records show it."""

    paper: str
    folder: Path
    runs: list[Run]
    amendments: list[Amended]

    @classmethod
    def of(cls, folder: Path, runs: Iterable[Run], amendments: Iterable[Amended]) -> "Ledger":
        """Another paper's records count for nothing here, wherever they are put."""
        runs = (run for run in runs if run.record.paper == folder.name)
        amendments = (entry for entry in amendments if entry.record.paper == folder.name)
        return cls(folder.name, folder, sorted(runs, key=_age), sorted(amendments, key=_age))

    def entries(self) -> list[Run | Amended]:
        return [*self.runs, *self.amendments]

    def digests(self) -> dict[str, str]:
        return {entry.id: entry.sha256 for entry in self.entries()}

    def runs_of(self, experiment: str, tier: str) -> list[Run]:
        wanted = (experiment, tier)
        return [run for run in self.runs if (run.record.experiment, run.record.tier) == wanted]

    def runs_under(self, lock: Lock) -> list[Run]:
        return [r for r in self.runs if r.record.lock and r.record.lock.digest == lock.digest]

    def withdrawal(self, lock: Lock) -> str:
        """Why the verdict under a lock was withdrawn. Empty if it stands."""
        withdrawals = (a.record for a in self.amendments if a.record.action == "withdraw")
        return next((a.reason for a in withdrawals if a.amends.digest == lock.digest), "")

    def locks(self) -> list[Lock]:
        """Every lock that a record holds, earlier attempts first."""
        held = [run.record.lock for run in self.runs]
        held += [lock for a in self.amendments for lock in (a.record.amends, a.record.opens)]
        distinct = {lock.digest: lock for lock in held if lock}
        return sorted(distinct.values(), key=lambda lock: lock.attempt)

    def locks_of(self, experiment: str) -> list[Lock]:
        return [lock for lock in self.locks() if lock.design.experiment == experiment]


def run_folders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("runs/[!.]*") if path.is_dir())


def amendment_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("amendments/[!.]*.json"))


def open_ledger(project: Project, paper: str) -> Ledger:
    folder = project.ledgers / paper
    runs, amendments = run_folders(folder), amendment_files(folder)
    return Ledger.of(folder, map(Run.read, runs), map(Amended.read, amendments))


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def entry_id(record: Record | Amendment, sha256: str) -> str:
    kind = record.tier if isinstance(record, Record) else "amendment"
    return f"{record.experiment}-{kind}-{sha256[:ID_DIGITS]}"


def add_run(ledger: Ledger, record: Record, files: Mapping[str, str]) -> str:
    """The run's folder appears whole or not at all. The caller holds the writers' lock."""
    text = _as_json(record)
    run_id = entry_id(record, text_digest(text))
    partial = ledger.folder / "runs" / ".run.partial"
    shutil.rmtree(partial, ignore_errors=True)
    try:
        for name, content in {**files, "record.json": text}.items():
            write_text(partial / name, content)
        partial.rename(partial.with_name(run_id))
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return run_id


def add_amendment(ledger: Ledger, amendment: Amendment) -> None:
    text = _as_json(amendment)
    name = entry_id(amendment, text_digest(text))
    write_text(ledger.folder / "amendments" / f"{name}.json", text)


def _as_json(record: Record | Amendment) -> str:
    locks = {name: value.anonymous() for name, value in record if isinstance(value, Lock)}
    return to_json(record.model_dump(mode="json") | locks)


def _age(entry: Run | Amended) -> tuple[int, str]:
    # A record names all that came before it, so a later one always names more.
    return len(entry.record.earlier), entry.id
