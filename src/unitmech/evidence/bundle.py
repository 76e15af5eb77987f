"""One anonymous archive of a project's evidence, which the audit can read."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from unitmech.code import own_files
from unitmech.errors import InputError
from unitmech.evidence.audit import audit_ledgers
from unitmech.evidence.audit.findings import Notes
from unitmech.evidence.ledger.history import git_lines, head
from unitmech.evidence.ledger.ledger import Ledger
from unitmech.evidence.ledger.lock import listed, lock_path, locked_experiments, read_lock
from unitmech.evidence.ledger.records import Lock, to_json
from unitmech.evidence.ledger.views import as_text, portfolio
from unitmech.evidence.protocol.paper import load_paper
from unitmech.evidence.schemas import schema_files
from unitmech.files import atomic_open
from unitmech.project import Project

MAX_BYTES = 2_000_000_000
MAX_FILES = 100_000
CRATE = "ro-crate-metadata.json"

_README = """\
# Evidence for review

With unitmech installed, run `unitmech audit` in this folder, or `unitmech audit` on the archive.
`ledgers/` holds the claims and runs as plain JSON and CSV, `schemas/` describes them, and
`config/papers/` holds the protocols and their locks. Real data is named by hash, and is not here.
"""


def write_bundle(project: Project, only: str | None, path: Path) -> int:
    """Pack one paper or all of them, and give the number of runs."""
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
    files = _evidence(project, ledgers, locks) | _code(project, ledgers, locks)
    files[CRATE] = to_json(describe_crate(files, ledgers)).encode()
    _refuse_names(project, files)
    with atomic_open(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, data in sorted(files.items()):
            # A bare ZipInfo carries no owner and no time.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return sum(len(ledger.runs) for ledger in ledgers)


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
    texts["README.md"] = _README
    texts["ledgers/portfolio.yaml"] = as_text(portfolio(papers))
    paths: list[Path] = []
    for name in papers:
        paths += (project.papers / name).glob("*.yaml")
        paths += (p for p in (project.ledgers / name).rglob("*") if p.suffix in (".json", ".csv"))
    for path, lock in locks.items():
        texts[path.relative_to(project.root).as_posix()] = to_json(lock.anonymous())
    return _read(project, paths) | {name: text.encode() for name, text in texts.items()}


def _code(project: Project, ledgers: list[Ledger], locks: dict[Path, Lock]) -> dict[str, bytes]:
    """The workflow, the plug-ins of runs and locks, and this package if the project holds it."""
    root = project.root
    designs = [run.record.design for ledger in ledgers for run in ledger.runs]
    designs += [lock.design for lock in locks.values()]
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


def _read(project: Project, paths: list[Path]) -> dict[str, bytes]:
    names = {path.relative_to(project.root): path for path in paths if path.is_file()}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in names.items()
        if not any(part.startswith(".") or part == "__pycache__" for part in name.parts)
    }


def _refuse_names(project: Project, files: dict[str, bytes]) -> None:
    """Records cannot be rewritten, so text that could name an author is refused, not removed."""
    folders = (folder for folder in (Path.home(), project.root.resolve()) if folder.name)
    marks = {f"{folder}/" for folder in folders}
    if head(project.root):
        people = git_lines(project.root, "log", "--format=%an%n%ae%n%cn%n%ce", "--")
        # A name of one word is too often an ordinary word.
        marks |= {mark for mark in people if " " in mark or "@" in mark}
        marks |= {
            line.split()[1] for line in git_lines(project.root, "remote", "-v") if ":" in line
        }
    found = [f"{n} holds {m!r}" for n, data in files.items() for m in marks if m.encode() in data]
    if found:
        raise InputError(f"the bundle would not be anonymous. Remove these:{listed(sorted(found))}")
