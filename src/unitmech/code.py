"""Digests of the code that can affect numbers: the modules that a stage and its components import.

Users' files are parsed here and never run.
"""

import os
import platform
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, requires, version
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from unitmech import ESTIMATORS
from unitmech.component import Use, builtin
from unitmech.errors import InputError
from unitmech.files import digest, file_digest, files_under, sha256
from unitmech.imports import Module, Plugin, distributions, find_in, installed, lineage, reached
from unitmech.registry import BUILT_IN, ESTIMATOR_ADAPTER, LEARNING, MODULE_ADAPTER, Kind

PACKAGE = Path(__file__).parent

STAGES: dict[str, Kind | None] = {
    "generate": "world",
    "seal": None,
    "corrupt": "corruption",
    "train": "learner",
    "evaluate": "metric",
    "gate": None,
}
"""Each stage that can affect numbers, and the kind of component that it runs."""

MACHINE = ("cpu", "instructions", "device", "python")
"""The entries of an environment that are no library's version."""

_LIBRARIES = ("numpy", "scipy", "torch", "scikit-learn", "pandas", "econml", "ngboost")
_NUMERICAL = _LIBRARIES[:5]
_OUR_LIBRARIES = {"numpy", "scipy", "torch", "sklearn", "pandas", "pyarrow", "lightgbm"}
# Features of x86 and ARM processors by which libraries choose their kernels.
_VECTOR_FLAGS = ("sse", "ssse", "avx", "fma", "f16c", "amx", "asimd", "sve", "bf16", "i8mm")
_KERNEL_VARIABLES = (
    "ATEN_CPU_CAPABILITY", "MKL_CBWR", "MKL_ENABLE_INSTRUCTIONS", "NPY_DISABLE_CPU_FEATURES",
    "NPY_ENABLE_CPU_FEATURES", "ONEDNN_MAX_CPU_ISA", "OPENBLAS_CORETYPE",
)  # fmt: skip
_STANDARD = {"unitmech", "__main__", "", *sys.stdlib_module_names}
# Locks and records name the versions of these already, or no number depends on them.
_KNOWN = {*_LIBRARIES, "sklearn", "pydantic", *_STANDARD}


@dataclass(frozen=True)
class Code:
    digest: str
    """It depends on no path, so it is the same on every machine."""
    files: dict[Path, str]
    """The SHA-256 of each file, of this package or of the user's, as it was read for `digest`."""
    packages: frozenset[str]
    """The top-level names that those files import, less the standard library's and our own."""
    versions: dict[str, str]
    """Of the libraries that keys rest on, by the names that they are installed under."""


def stage_code(stage: str, uses: Iterable[Use], root: Path) -> Code:
    """The code of one stage, when it runs `uses`."""
    return _code([stage], list(uses), root)


def run_code(uses: Iterable[Use], root: Path) -> Code:
    """The code of every stage: what a lock covers.

    None of ours makes another tool's scores, and their lock fixes the gates by their version.
    """
    uses = list(uses)
    if any(use.use == "external" for use in uses):
        return _code([], [], root)
    return _code(list(STAGES), uses, root)


def code_digest(uses: Iterable[Use], root: Path) -> str:
    return run_code(uses, root).digest


def own_files(uses: Iterable[Use], root: Path) -> list[Path]:
    """Plug-ins, what they import from the project and editable packages, and commands' files."""
    present = [use for use in uses if not use.is_plugin or (root / use.use).is_file()]
    declared = {file for use in present for file in _declared(use, root) if file.is_file()}
    return sorted({m.file for use in present for m in _users(use, root)[0] if m.file} | declared)


def check_imports(use: Use, root: Path) -> None:
    """Refuse a learner whose files hold anything that is sealed from training."""
    for module in _users(use, root)[0]:
        for name in sorted(module.imports):
            found = _ours(name) if name.count(".") == 1 else None
            if found and found.folders and name.partition(".")[2] not in LEARNING:
                own = module.file == root / use.use
                through = "" if own else f"{_label(module, root)}, which imports "
                raise InputError(
                    f"{use.use} imports {through}{name}. Training can read all of a learner's "
                    "files, so they may hold no world, corruption or metric. Give what the "
                    "learner needs a file of its own."
                )


@cache
def library_versions() -> dict[str, str]:
    return installed_versions(_LIBRARIES)


def libraries(uses: Iterable[Use], root: Path) -> dict[str, str]:
    """The installed packages that `uses` import, and the numerical ones that those require."""
    uses, imported = list(uses), set[str]()
    for use in uses:
        imported |= {name.partition(".")[0] for name in _users(use, root)[1]} - _STANDARD
        for kind in (kind for kind, names in BUILT_IN.items() if use.use in names):
            imported |= builtin(kind, use.use).needs.keys()
    # One module of ours may hold several learners, of which only some import an optional peer.
    imported |= run_code(uses, root).packages & _OUR_LIBRARIES
    direct = {name for package in imported for name in distributions().get(package, ())}
    required = required_versions(direct)
    used = {*map(canonicalize_name, direct), *required.keys() & _NUMERICAL}
    return installed_versions(sorted(used))


def required_versions(names: Iterable[str]) -> dict[str, str]:
    """Of the installed packages among `names`, and of all that they require here."""
    found, pending = {}, [(name, "") for name in names]
    seen = set(pending)
    while pending:
        name, extra = pending.pop()
        with suppress(PackageNotFoundError):
            found[str(canonicalize_name(name))] = version(name)
            for needed in map(Requirement, requires(name) or ()):
                if not needed.marker or needed.marker.evaluate({"extra": extra}):
                    new = {(needed.name, own) for own in ("", *needed.extras)} - seen
                    seen |= new
                    pending += new
    return found


def environment(device: str) -> dict[str, str]:
    """What decides the last bits of a result, beside libraries. It names no host or user."""
    path = Path("/proc/cpuinfo")
    info = path.read_text() if path.exists() else ""
    model = re.search(r"model name\s*: (.*)", info)
    cpu = f"{platform.machine()} {model[1] if model else platform.processor()}"
    found = {"cpu": cpu, "device": device, "python": platform.python_version()}
    if flags := re.search(r"^(?:flags|Features)\s*: (.*)", info, re.MULTILINE):
        vector = sorted(flag for flag in flags[1].split() if flag.startswith(_VECTOR_FLAGS))
        steered = [f"{name}={os.environ[name]}" for name in _KERNEL_VARIABLES if name in os.environ]
        found["instructions"] = " ".join([*vector, *steered]).replace(",", " ")
    return found


def installed_versions(names: Iterable[str]) -> dict[str, str]:
    versions = {}
    for name in names:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


def _code(stages: list[str], uses: list[Use], root: Path) -> Code:
    kinds = [kind for stage in stages if (kind := STAGES[stage])]
    classes = {BUILT_IN[kind][u.use] for kind in kinds for u in uses if u.use in BUILT_IN[kind]}
    entries = {*classes, *(f"pipeline.stages.{stage}" for stage in stages)}
    others = [use for use in uses if "." in use.use and "learner" in kinds]
    entries |= {ESTIMATOR_ADAPTER for use in others if not use.is_plugin}
    # A torch module is refused unless its entry has a budget.
    entries |= {MODULE_ADAPTER for use in others if "budget" in use.settings}
    names = {above for entry in entries for above in lineage(f"unitmech.{entry}")}
    found: dict[str, tuple[Path, str]] = {}
    ours: set[str] = set()
    for use in uses:
        modules, imported = _users(use, root)
        names |= imported
        found |= {_label(m, root): (m.file, sha256(m.source)) for m in modules if m.file}
        for file in _declared(use, root):
            if not file.is_file():
                raise InputError(f"there is no file {file}. Paths start at the project's folder.")
            found[file.relative_to(root).as_posix()] = file, file_digest(file)
    for module in reached(_ours_among(names), lambda module: _ours_among(module.imports)):
        found |= _our_files(module)
        ours |= module.imports
    # Of the registry, only the entries in use count. Another component's arrival changes no key.
    hashes = {label: sha for label, (_, sha) in found.items() if label != "unitmech/registry.py"}
    packages = frozenset(name for name in names | ours if "." not in name) - _STANDARD
    copies = {name: copy for name in (packages & names) - _KNOWN if (copy := installed(name))}
    own = installed_versions(name for package in copies for name in distributions()[package])
    whole = digest([sorted(classes), hashes, copies])
    return Code(whole, dict(found.values()), packages, library_versions() | own)


def _users(use: Use, root: Path) -> tuple[list[Module], set[str]]:
    """The user's own modules behind `use`, and every name that they import from elsewhere."""
    if use.is_plugin:
        plugin = Plugin(root / use.use, root)
        modules = list(plugin.modules.values())
        names = {n for m in modules for n in m.imports if n.partition(".")[0] not in plugin.local}
    else:
        modules, names = [], {above for path in _import_paths(use) for above in lineage(path)}
    editable = reached(_editable(names), lambda module: _editable(module.imports))
    return modules + editable, names.union(*(module.imports for module in editable))


def _declared(use: Use, root: Path) -> list[Path]:
    """The files and the conda environment of a learner that is a command."""
    files = use.settings.get("files") if use.use == "command" else None
    names = [*files, use.settings.get("conda")] if isinstance(files, list) else []
    return [file for name in names if name for file in files_under(root / str(name))]


def _import_paths(use: Use) -> Iterator[str]:
    """An imported class's settings may name further classes."""
    pending = [use.model_dump()] if "." in use.use else []
    if BUILT_IN["learner"].get(use.use, "").startswith(ESTIMATOR_ADAPTER):
        pending = [use.model_dump() | {"use": use.settings.get("path")}]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            if isinstance(path := value.get("use"), str):
                yield path
            pending += value.values()
        elif isinstance(value, list):
            pending += value


def _editable(names: Iterable[str]) -> Iterator[Module]:
    """Those that Python would import from a place that no installer keeps a record of."""
    folders: dict[str, tuple[Path, ...]] = {}
    for name in sorted(names):
        package, module = name.rpartition(".")[0], None
        if name.partition(".")[0] in _KNOWN:
            continue
        if package:
            module = find_in(folders.get(package, ()), name)
        elif (spec := find_spec(name)) and not installed(name):
            file = Path(str(spec.origin)) if spec.has_location else None
            module = Module(name, file, tuple(map(Path, spec.submodule_search_locations or ())))
        if module:
            folders[name] = module.folders
            yield module


def _ours_among(names: Iterable[str]) -> Iterator[Module]:
    for name in names:
        if module := _ours(name):
            yield module
        # The package's `__init__` imports an estimator when it is first asked for.
        for estimator, home in ESTIMATORS.items():
            if name in ("unitmech.*", f"unitmech.{estimator}"):
                yield from _ours_among(lineage(f"unitmech.estimators.{home}"))


@cache
def _ours(name: str) -> Module | None:
    if "." not in name:
        return Module(name, PACKAGE / "__init__.py", (PACKAGE,)) if name == "unitmech" else None
    package = _ours(name.rpartition(".")[0])
    return package and find_in(package.folders, name)


@cache
def _our_files(module: Module) -> dict[str, tuple[Path, str]]:
    """A module's file, and the data files and folders beside it whose names it quotes."""
    if module.file is None:
        return {}
    hashes = {module.file: sha256(module.source)}
    for other in module.file.parent.glob("[!_]*"):
        if f'"{other.name}"'.encode() in module.source and not any(other.rglob("*.py")):
            hashes |= {p: file_digest(p) for p in (other, *other.rglob("[!.]*")) if p.is_file()}
    return {f"unitmech/{p.relative_to(PACKAGE).as_posix()}": (p, sha) for p, sha in hashes.items()}


def _label(module: Module, root: Path) -> str:
    """A name that does not depend on where the project or a package lies."""
    if module.file and module.name.startswith("."):
        return Path(os.path.relpath(module.file, root)).as_posix()
    return module.name
