"""One anonymous archive of a project's evidence, which a reviewer can audit and run again."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from unitmech.code import MACHINE, own_files, required_versions
from unitmech.errors import InputError
from unitmech.evidence.audit import audit_ledgers
from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.ledger.history import git_lines, head
from unitmech.evidence.ledger.ledger import Ledger, Run
from unitmech.evidence.ledger.lock import (
    data_changes,
    locked_experiments,
    read_lock,
    sources_of,
)
from unitmech.evidence.ledger.records import Lock, to_json
from unitmech.evidence.ledger.views import as_text, portfolio
from unitmech.evidence.numbers import listed
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.loading import is_name, lock_path
from unitmech.evidence.protocol.paper import load_paper
from unitmech.evidence.protocol.settings import filled
from unitmech.evidence.schemas import schema_files
from unitmech.files import atomic_open
from unitmech.project import Project

MAX_BYTES = 2_000_000_000
MAX_FILES = 100_000
CRATE = "ro-crate-metadata.json"

_README = """\
# Evidence for review

`ledgers/` holds the claims and runs as plain JSON and CSV, `schemas/` describes them, and
`config/papers/` holds the protocols and their locks. In this folder:

```sh
pip install -r requirements.txt
{commands}
```

"""
_RETRAIN = """\
unitmech audit --retrain 3    # checks the ledgers, and trains three cells again
unitmech run                  # runs the experiments again, and compares them with their records"""
_AUDIT = (
    "unitmech audit    # checks the ledgers. Another tool made the scores, so none is retrained"
)
_WITH_DATA = "The real data is here. Leave UNITMECH_DATA unset, so that this copy is read.\n"
_WITHOUT_DATA = "Real data is named by hash, and is not here. Public data sets are downloaded.\n"
_WITHHELD = "the authors (names withheld for review)"
_LICENCE = re.compile(r"(?i)(licen[cs]e|copying|notice)([-.].*)?")
# The Foundation holds the copyright in the text of its licences.
_COPYRIGHT = re.compile(r"(?im)^(\W*copyright\W*(?:c\)\W*)?\d{4}[-\d, ]*+)(?!Free Software).+$")

DataFiles = Callable[[Project, Design], Iterable[Path]]
"""Gives the files that a design's worlds read, fetching those that are public."""


@dataclass(frozen=True)
class Packed:
    runs: int
    lacking: list[str]
    """What a reviewer will miss, in sentences."""


def write_bundle(
    project: Project, only: str | None, path: Path, data_files: DataFiles | None = None
) -> Packed:
    """Pack one paper or all of them. With `data_files`, their real data too."""
    from unitmech.evidence.crate import describe_crate  # Reading a bundle does without rocrate.

    notes = Notes(project.root)
    ledgers = audit_ledgers(project, only, notes)
    if findings := [finding.message for finding in notes.audit().findings]:
        raise InputError(f"the ledgers fail their audit. Mend these first:{listed(findings)}")
    if not (project.root / "Snakefile").is_file():
        raise InputError(f"{project.root.resolve()} has no Snakefile, which a bundle describes.")
    if path.exists() and not _is_bundle(path):
        raise InputError(f"{path} exists and is no bundle. Choose another --output.")
    if path.suffix != ".zip":
        raise InputError("the audit knows a bundle by its name. End --output with .zip.")
    locks = {
        lock_path(project, ledger.paper, name): lock
        for ledger in ledgers
        for name in locked_experiments(project, ledger.paper)
        if (lock := read_lock(project, ledger.paper, name))
    }
    runs, marks = [run for ledger in ledgers for run in ledger.runs], _identifying(project)
    designs = [*(run.record.design for run in runs), *(lock.design for lock in locks.values())]
    licences = _licences(project, marks)
    files = _evidence(project, ledgers, locks) | _code(project, designs) | licences
    readme = _README.format(commands=_AUDIT)
    if not all(design.is_imported for design in designs):
        readme = _README.format(commands=_RETRAIN) + (_WITH_DATA if data_files else _WITHOUT_DATA)
    files["README.md"] = readme.encode()
    files["requirements.txt"] = _requirements(runs, "pyproject.toml" in files).encode()
    lacking = [] if licences else ["The project has no LICENSE file, so all rights are reserved."]
    code = own_files((use for design in designs for use in design.uses()), project.root)
    if outside := [str(file) for file in code if not file.is_relative_to(project.root)]:
        lacking.append(f"This code lies outside the project, and is left out:{listed(outside)}")
    if data_files:
        files |= _data(project, runs, data_files, lacking)
    elif any(run.record.sources for run in runs):
        lacking.append("Real data is named by hash. To pack it too, add --data.")
    files[CRATE] = to_json(describe_crate(files, ledgers, min(licences, default=None))).encode()
    # Records cannot be rewritten, so text that could name an author is refused, not removed.
    found = [f"{n} holds {m!r}" for n, data in files.items() for m in marks if m.encode() in data]
    if found:
        raise InputError(f"the bundle would not be anonymous. Remove these:{listed(sorted(found))}")
    if sum(map(len, files.values())) > MAX_BYTES:
        raise InputError(f"the bundle would hold over {MAX_BYTES:,} bytes. Leave out --data.")
    with atomic_open(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, data in sorted(files.items()):
            # A bare ZipInfo carries no owner and no time.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return Packed(len(runs), list(dict.fromkeys(lacking)))


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """A temporary folder that holds the bundle's files."""
    if not path.is_file():
        raise InputError(f"there is no bundle {path}. Make one with `unitmech bundle`.")
    with TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                entries = archive.infolist()
                if CRATE not in archive.namelist():
                    raise InputError(f"{path} is no bundle: it has no {CRATE}.")
                if len(entries) > MAX_FILES or sum(e.file_size for e in entries) > MAX_BYTES:
                    raise InputError(
                        f"{path} unpacks past the limit of {MAX_FILES:,} files or "
                        f"{MAX_BYTES:,} bytes."
                    )
                archive.extractall(folder)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise InputError(f"{path} is truncated or damaged ({error}). Fetch it again.") from None
        yield Path(folder)


def _is_bundle(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, CRATE).exists()


def _evidence(project: Project, ledgers: list[Ledger], locks: dict[Path, Lock]) -> dict[str, bytes]:
    papers = {ledger.paper: (load_paper(project, ledger.paper), ledger) for ledger in ledgers}
    texts = {f"schemas/{name}": text for name, text in schema_files().items()}
    texts["ledgers/portfolio.yaml"] = as_text(portfolio(papers))
    texts["config/config.yaml"] = yaml.safe_dump({"default": list(papers)})
    paths: list[Path] = []
    for name in papers:
        paths += (path for path in (project.papers / name).glob("*.yaml") if is_name(path.stem))
        paths += (p for p in (project.ledgers / name).rglob("*") if p.suffix in (".json", ".csv"))
    for path, lock in locks.items():
        texts[path.relative_to(project.root).as_posix()] = to_json(lock.anonymous())
    return _read(project, paths) | {name: text.encode() for name, text in texts.items()}


def _code(project: Project, designs: list[Design]) -> dict[str, bytes]:
    """The workflow, the designs' plug-ins, and this package if the project holds it."""
    root = project.root
    uses = (use for design in designs for use in design.uses())
    paths = [root / "Snakefile", *(p for p in own_files(uses, root) if p.is_relative_to(root))]
    for folder in ("workflow", "profiles/default", "src/unitmech"):
        paths += (root / folder).rglob("*")
    if (root / "src" / "unitmech").is_dir():
        paths += [root / "pyproject.toml", root / "constraints.txt"]
        paths += root.glob("src/snakemake_*/*.py")
        # A search does not follow these links.
        for link in ("src/unitmech/workflow", "src/unitmech/workflow/profiles"):
            paths += (root / link).rglob("*")
        paths += (root / "workflow/profiles").rglob("*")
    return _read(project, paths)


def _licences(project: Project, marks: set[str]) -> dict[str, bytes]:
    """Their terms, without the names of those who hold the copyright."""
    paths = [path for path in project.root.iterdir() if _LICENCE.fullmatch(path.name)]
    found = {}
    for name, data in _read(project, paths).items():
        text = _COPYRIGHT.sub(rf"\1{_WITHHELD}", data.decode(errors="replace"))
        for mark in sorted(marks, key=len, reverse=True):
            text = text.replace(mark, _WITHHELD)
        found[name] = text.encode()
    return found


def _requirements(runs: list[Run], holds_package: bool) -> str:
    """What is installed here, but at the versions that the runs used, a verdict's before others."""
    recorded: dict[str, str] = {}
    for run in sorted(runs, key=lambda run: run.record.is_of_record):
        recorded |= {k: v for k, v in run.record.environment.items() if k not in MACHINE}
    pins = required_versions(["unitmech", *recorded]) | recorded
    # A label such as +cpu names one build, which an index need not have.
    lines = [f"{name}=={re.split('[+,]', own)[0]}" for name, own in sorted(pins.items())]
    if holds_package:
        lines = [*(line for line in lines if not line.startswith("unitmech==")), "."]
    return "".join(f"{line}\n" for line in lines)


def _data(
    project: Project, runs: list[Run], data_files: DataFiles, lacking: list[str]
) -> dict[str, bytes]:
    """Each file lies where the bundle's own project will look for it."""
    places = {project.data.resolve(): Path("data"), project.root.resolve(): Path()}
    paths = {}
    for run in (run for run in runs if run.record.sources):
        try:
            design = filled(run.record.design)
            files = [path.absolute() for path in data_files(project, design)]
            if changes := data_changes(run.record.sources, sources_of(project, design)):
                raise InputError(f"{changes[0]}.")
        except InputError as error:
            lacking.append(f"The data of {run.id} is left out: {error}")
            continue
        for file in files:
            whole = file.parent.resolve() / file.name
            if top := next((top for top in places if whole.is_relative_to(top)), None):
                paths[(places[top] / whole.relative_to(top)).as_posix()] = file
            else:
                lacking.append(f"{file} is left out: it lies outside the project.")
    return {name: path.read_bytes() for name, path in paths.items()}


def _read(project: Project, paths: list[Path]) -> dict[str, bytes]:
    names = {path.relative_to(project.root): path for path in paths if path.is_file()}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in names.items()
        if not any(part.startswith(".") or part == "__pycache__" for part in name.parts)
    }


def _identifying(project: Project) -> set[str]:
    """Text that could name an author."""
    folders = (folder for folder in (Path.home(), project.root.resolve()) if folder.name)
    marks = {f"{folder}/" for folder in folders}
    if head(project.root):
        people = git_lines(project.root, "log", "--format=%an%n%ae%n%cn%n%ce", "--")
        # A name of one word is too often an ordinary word.
        marks |= {mark for mark in people if " " in mark or "@" in mark}
        marks |= {
            line.split()[1] for line in git_lines(project.root, "remote", "-v") if ":" in line
        }
    return marks
