"""A new project of the user's own, from a template in this package."""

from pathlib import Path

from unitmech.code import PACKAGE
from unitmech.errors import InputError
from unitmech.evidence.ledger.views import refresh_views
from unitmech.files import write_text
from unitmech.project import Project

_GIT_FILES = ("gitignore", "gitattributes")


def make_project(folder: Path, template: str = "simulation") -> None:
    """The folder may be a repository that has other work in it. No file is replaced."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder.")
    sources = _files(PACKAGE / "template/common", folder)
    sources |= _files(PACKAGE / "template" / template, folder)
    sources |= _files(PACKAGE / "workflow/profiles", folder / "profiles")
    additions = {folder / f".{name}": sources.pop(folder / name) for name in _GIT_FILES}
    for path, source in sources.items():
        if path.exists() and not (path.is_file() and path.read_bytes() == source.read_bytes()):
            raise InputError(f"{path} exists, so nothing was written. Name a new folder.")
    for path, source in sources.items():
        write_text(path, source.read_text())
    for path, source in additions.items():
        _add_lines(path, source.read_bytes().splitlines())
    refresh_views(Project.open(folder))


def _files(source: Path, target: Path) -> dict[Path, Path]:
    # An installer compiles the template's plug-ins, as it does any Python file.
    found = [path for path in sorted(source.rglob("*")) if path.is_file() and path.suffix != ".pyc"]
    return {target / path.relative_to(source): path for path in found}


def _add_lines(path: Path, lines: list[bytes]) -> None:
    held = path.read_bytes() if path.exists() else b""
    missing = b"".join(line + b"\n" for line in lines if line not in held.splitlines())
    if missing:
        with path.open("ab") as stream:
            stream.write(b"\n" + missing if held and not held.endswith(b"\n") else missing)
