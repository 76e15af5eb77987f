"""Digests of the code that can affect numbers."""

import platform
import re
from collections.abc import Iterable
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from unitmech.component import Use
from unitmech.errors import InputError
from unitmech.files import digest, file_digest
from unitmech.imports import package_digests

PACKAGE = Path(__file__).parent

_SHARED = (
    "rows.py",
    "files.py",
    "laws",
    "pipeline/stages/archive.py",
    "pipeline/stages/tickets.py",
)
_GATE_INPUTS = (
    "evidence/protocol/design.py",
    "evidence/protocol/gates.py",
    "evidence/celltable.py",
    "evidence/measurements.py",
)
STAGE_CODE = {
    "generate": (*_SHARED, "worlds", "tables", "pipeline/stages/generate.py"),
    "seal": (*_SHARED, "pipeline/stages/seal.py"),
    "corrupt": (*_SHARED, "corruptions", "pipeline/stages/corrupt.py"),
    "train": (
        *_SHARED,
        "models",
        "training",
        "methods",
        "learners",
        "pipeline/stages/train.py",
        "pipeline/stages/fitting.py",
    ),
    "evaluate": (*_SHARED, "scoring", "pipeline/stages/evaluate.py", "pipeline/stages/example.py"),
    "gate": (*_GATE_INPUTS, "evidence/gates", "pipeline/stages/gate.py"),
}
_LIBRARIES = ("numpy", "scipy", "torch", "scikit-learn", "pandas", "econml", "ngboost")


def code_files() -> list[Path]:
    """Every file of this package that a lock covers."""
    return sorted({path for stage in STAGE_CODE for path in _files(stage)})


def stage_digest(stage: str, uses: Iterable[Use], root: Path) -> str:
    """The code of one stage, with the plug-ins among `uses`."""
    return digest([_package_digest(stage), plugin_digests(uses, root)])


def code_digest(uses: Iterable[Use], root: Path) -> str:
    """The code of every stage, with the plug-ins among `uses`."""
    return digest([[_package_digest(stage) for stage in STAGE_CODE], plugin_digests(uses, root)])


def source_digests(stage: str, uses: Iterable[Use], root: Path) -> dict[str, str]:
    """What an edit can change while a run is under way: a stage's code, and plug-in files."""
    return {PACKAGE.name: _package_digest(stage)} | _file_digests(uses, root)


def plugin_digests(uses: Iterable[Use], root: Path) -> dict[str, str]:
    """Plug-in files, and the installed packages that they or import paths bring in."""
    uses = list(uses)
    return _file_digests(uses, root) | package_digests(uses, root)


def _file_digests(uses: Iterable[Use], root: Path) -> dict[str, str]:
    try:
        return {use.use: file_digest(root / use.use) for use in uses if use.is_plugin}
    except FileNotFoundError as error:
        raise InputError(f"there is no plug-in file {error.filename}. Restore it.") from None


@cache
def library_versions() -> dict[str, str]:
    versions = {}
    for name in _LIBRARIES:
        try:
            versions[name] = version(name)
        except PackageNotFoundError:
            continue
    return versions


def environment(device: str) -> dict[str, str]:
    """What decides the last bits of a result. It holds no name of a host or user."""
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    cpu = f"{platform.machine()} {model[1] if model else platform.processor()}"
    return {"cpu": cpu, "device": device, "python": platform.python_version()} | library_versions()


@cache
def _package_digest(stage: str) -> str:
    return digest({p.relative_to(PACKAGE).as_posix(): file_digest(p) for p in _files(stage)})


def _files(stage: str) -> list[Path]:
    parts = [PACKAGE / part for part in STAGE_CODE[stage]]
    found = [path for part in parts for path in (part, *part.rglob("*"))]
    return [path for path in found if path.suffix in (".py", ".yaml") and path.is_file()]
