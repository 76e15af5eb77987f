"""The report's parts, each built as a whole, and the manifest that says what is up to date."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from pydantic import ValidationError

from unitmech.code import PACKAGE
from unitmech.errors import InputError
from unitmech.files import digest, file_digest, write_text
from unitmech.project import Project
from unitmech.report.summary import PaperEvidence, read_papers
from unitmech.schema import Schema

MANIFEST = "manifest.json"
_SOURCE_SUFFIXES = (".py", ".html", ".css", ".tex")
_SHARED_WORDING = ("evidence/gates/conditions.py", "evidence/numbers.py")


@dataclass(frozen=True)
class Part:
    """The index (with no `folder`), a paper or an experiment. `inputs` digests what it shows."""

    folder: str
    inputs: str


class Built(Schema):
    inputs: str
    code: str
    files: dict[str, str]
    """The SHA-256 of each file, by its path in the report."""

    def altered(self, folder: Path) -> list[str]:
        def intact(name: str) -> bool:
            return (folder / name).is_file() and file_digest(folder / name) == self.files[name]

        return [name for name in self.files if not intact(name)]


class Manifest(Schema):
    parts: dict[str, Built]

    @classmethod
    def read(cls, folder: Path) -> "Manifest | None":
        """None if it is missing or damaged."""
        try:
            return cls.model_validate_json((folder / MANIFEST).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def write(self, folder: Path) -> None:
        write_text(folder / MANIFEST, self.model_dump_json(indent=1))

    def files(self) -> set[str]:
        return {name for built in self.parts.values() for name in built.files}


def default_folder(project: Project) -> Path:
    return project.results / "report"


def list_parts(papers: Sequence[PaperEvidence]) -> list[Part]:
    parts, wholes = [], []
    for evidence in papers:
        declared, ledger = evidence.paper.model_dump(mode="json"), evidence.ledger
        wholes.append([evidence.name, declared, evidence.titles, ledger.digests(), evidence.about])
        parts.append(Part(evidence.name, digest(wholes[-1])))
        statuses = {claim.id: claim.status for claim in evidence.claims.values()}
        for experiment, prose in evidence.prose.items():
            entries = [e for e in ledger.entries() if e.record.experiment == experiment]
            runs = [run for run in ledger.runs if run.record.experiment == experiment]
            own = {
                gate.claim: statuses.get(gate.claim) for run in runs for gate in run.record.gates
            }
            inputs = [declared, prose.model_dump(), [entry.sha256 for entry in entries], own]
            parts.append(Part(f"{evidence.name}/{experiment}", digest(inputs)))
    return [Part("", digest(wholes)), *parts]


def stale_report(project: Project, paper: str | None) -> list[str]:
    """What is stale in the project's own report, if it has one."""
    folder = default_folder(project)
    try:
        return stale_files(read_papers(project), folder, paper) if folder.exists() else []
    except InputError as error:
        return [f"it cannot be checked ({error})"]


def edited_report(project: Project, paper: str | None) -> list[str]:
    """The files of the project's own report that are there, but not as they were written."""
    folder = default_folder(project)
    parts = (Manifest.read(folder) or Manifest(parts={})).parts
    own = (built for name, built in parts.items() if paper in (None, name.split("/")[0]))
    paths = (folder / name for built in own for name in built.altered(folder))
    return [str(path) for path in paths if path.is_file()]


def stale_files(
    papers: Sequence[PaperEvidence], folder: Path, paper: str | None = None
) -> list[str]:
    """Why the report in `folder` no longer says what the ledgers say. Its looks may be older."""
    if (manifest := Manifest.read(folder)) is None:
        return [f"{folder / MANIFEST} is missing or damaged"]
    built, current = manifest.parts, {part.folder: part.inputs for part in list_parts(papers)}
    problems = []
    for name in sorted(name for name in built | current if paper in (None, name.split("/")[0])):
        if name not in built:
            problems.append(f"{folder / name} is missing")
        elif built[name].inputs != current.get(name):
            problems.append(f"the files in {folder / name} are older than the ledger")
        else:
            problems += [
                f"{folder / file} was edited or removed" for file in built[name].altered(folder)
            ]
    return problems


@cache
def report_digest() -> str:
    sources = [p for p in (PACKAGE / "report").rglob("*") if p.suffix in _SOURCE_SUFFIXES]
    sources += [PACKAGE / name for name in _SHARED_WORDING]
    own = {path.relative_to(PACKAGE).as_posix(): file_digest(path) for path in sources}
    return digest([own, version("matplotlib")])
