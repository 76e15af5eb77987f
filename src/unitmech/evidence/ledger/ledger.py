"""One paper's ledger: its run records and amendments, each written once and never changed."""

import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from unitmech.errors import InputError
from unitmech.evidence.celltable import read_cells
from unitmech.evidence.ledger.records import Amendment, Lock, Names, Record, read_stored, to_json
from unitmech.evidence.measurements import CellResult, Example
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.loading import is_name
from unitmech.files import file_digest, sha256, write_text
from unitmech.project import Project

ID_DIGITS = 12
NAMES = "names.json"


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

    def example(self) -> Example | None:
        if self.record.design.is_imported:
            return None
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
    names: list[str]
    """The paper's name, then those that it had before."""

    @classmethod
    def of(cls, folder: Path, runs: Iterable[Run], amendments: Iterable[Amended]) -> "Ledger":
        """Another paper's records count for nothing here, wherever they are put."""
        ledger = cls(folder.name, folder, [], [], names_of(folder))
        for run in sorted(runs, key=_age):
            if run.record.paper in ledger.names:
                named = {"paper": ledger.paper, "design": ledger.renamed(run.record.design)}
                ledger.runs.append(replace(run, record=run.record.model_copy(update=named)))
        own = (entry for entry in amendments if entry.record.paper in ledger.names)
        ledger.amendments.extend(sorted(own, key=_age))
        return ledger

    def renamed(self, design: Design) -> Design:
        """A stored design under the paper's present name. A lock's digest covers its old one."""
        if design.paper not in self.names[1:]:
            return design
        return design.model_copy(update={"paper": self.paper})

    def entries(self) -> list[Run | Amended]:
        return [*self.runs, *self.amendments]

    def digests(self) -> dict[str, str]:
        return {entry.id: entry.sha256 for entry in self.entries()}

    def runs_of(self, experiment: str, tier: str) -> list[Run]:
        wanted = (experiment, tier)
        return [run for run in self.runs if (run.record.experiment, run.record.tier) == wanted]

    def runs_under(self, lock: Lock) -> list[Run]:
        return [r for r in self.runs if r.record.lock and r.record.lock.digest == lock.digest]

    def added_to(self, run: Run) -> list[Run]:
        """The runs of cells that were added after this run's verdict, less their reproductions."""
        firsts = (other for other in self.runs if not other.record.reproduction)
        return [other for other in firsts if other.record.design.adds_to == run.id]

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


def names_of(folder: Path) -> list[str]:
    path = folder / NAMES
    return [folder.name, *(read_stored(Names, path).former if path.exists() else [])]


def present_names(project: Project) -> dict[str, str]:
    """The paper that each former name stands for."""
    folders = [path.parent for path in sorted(project.ledgers.glob(f"*/{NAMES}"))]
    return {name: folder.name for folder in folders for name in names_of(folder)[1:]}


def refuse_former_name(project: Project, paper: str) -> None:
    if owner := present_names(project).get(paper):
        raise InputError(
            f"{project.papers / paper}: the records of the paper {owner} bear that name, which it "
            "had before. Choose another."
        )


def ledger_names(project: Project) -> list[str]:
    """The papers that have records. A folder that holds only views is left over from a name."""
    folders = (path for path in sorted(project.ledgers.glob("*")) if is_name(path.name))
    return [folder.name for folder in folders if run_folders(folder) or amendment_files(folder)]


def run_folders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("runs/*") if path.is_dir() and _is_id(path.name))


def amendment_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("amendments/*.json") if _is_id(path.stem))


def open_ledger(project: Project, paper: str) -> Ledger:
    folder = project.ledgers / paper
    runs, amendments = run_folders(folder), amendment_files(folder)
    return Ledger.of(folder, map(Run.read, runs), map(Amended.read, amendments))


def entry_id(record: Record | Amendment, sha256: str) -> str:
    kind = record.tier if isinstance(record, Record) else "amendment"
    return f"{record.experiment}-{kind}-{sha256[:ID_DIGITS]}"


def add_run(ledger: Ledger, record: Record, files: Mapping[str, str]) -> str:
    """The run's folder appears whole or not at all. The caller holds the writers' lock."""
    text = _as_json(record)
    run_id = entry_id(record, sha256(text))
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
    name = entry_id(amendment, sha256(text))
    write_text(ledger.folder / "amendments" / f"{name}.json", text)


def _is_id(name: str) -> bool:
    """A file manager's copy, such as `ID copy`, is no record."""
    return bool(re.fullmatch(r"\w[\w-]*", name))


def _as_json(record: Record | Amendment) -> str:
    locks = {name: value.anonymous() for name, value in record if isinstance(value, Lock)}
    return to_json(record.model_dump(mode="json") | locks)


def _age(entry: Run | Amended) -> tuple[int, str]:
    # A record names all that came before it, so a later one always names more.
    return len(entry.record.earlier), entry.id
