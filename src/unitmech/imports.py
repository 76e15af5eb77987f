"""Others' code that a protocol brings in. A lock covers all of it, or it is refused.

Plug-in files are parsed here and never run.
"""

import ast
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import distribution, packages_distributions
from importlib.util import find_spec
from pathlib import Path

from unitmech.component import Kind, Use
from unitmech.errors import InputError
from unitmech.files import digest

# A lock and a record name the versions of these libraries already.
_OURS = {
    "unitmech",
    "pydantic",
    "numpy",
    "scipy",
    "torch",
    "sklearn",
    "pandas",
    "econml",
    "ngboost",
}
_SEALED = {"unitmech.worlds", "unitmech.corruptions", "unitmech.scoring", "unitmech.evidence"}

_distributions = cache(packages_distributions)


def package_digests(uses: Iterable[Use], root: Path) -> dict[str, str]:
    """The version and sources of each other installed package that `uses` import."""
    names = {name for use in uses for name in _packages(use, root)}
    return {f"import {name}": found for name in names if (found := _installed(name))}


def check_lockable(use: Use, kind: Kind | None, root: Path) -> None:
    """Refuse code that a lock would miss, and a learner's file that holds anything sealed."""
    beside = [root, (root / use.use).parent]
    for name in sorted(_packages(use, root)):
        near = any((at / f"{name}.py").is_file() or any((at / name).glob("*.py")) for at in beside)
        if not name or (not _installed(name) and (near or find_spec(name))):
            raise InputError(
                f"{use.use} imports {name or 'a file beside it'}, which is not an installed "
                "package, so no lock can cover it. Move that code into one plug-in file, or "
                "install it with `pip install PATH` (without -e)."
            )
    if kind == "learner" and use.is_plugin:
        for name in sorted(_SEALED & _imports(root / use.use)):
            raise InputError(
                f"{use.use} imports {name}. Training can read a learner's file, so it may hold no "
                "world, corruption or metric. Give the learner a file of its own."
            )


def declares_budget(path: Path) -> bool:
    """Whether a learner's file plainly trains under a budget. A miss is refused when it loads."""
    bases, fields = set(), set()
    for node in _parsed(path).body:
        if isinstance(node, ast.ClassDef):
            parents = {ast.unparse(base).rpartition(".")[2] for base in node.bases}
            bases |= parents
            if parents & {"Learner", "StackedLearner"}:
                fields |= {ast.unparse(f.target) for f in node.body if isinstance(f, ast.AnnAssign)}
    if any(base.endswith("Learner") for base in bases):
        return "NetworkLearner" in bases or "budget" in fields
    return bool(bases & {"Module", "Sequential"})


def _packages(use: Use, root: Path) -> set[str]:
    """Top-level names. A relative import gives the empty one."""
    if use.is_plugin:
        names = _imports(root / use.use)
    else:
        names = set(_import_paths(use.model_dump())) if "." in use.use else set()
    return {name.partition(".")[0] for name in names} - _OURS - sys.stdlib_module_names


def _import_paths(value: object) -> Iterator[str]:
    """A regressor's settings may name further classes."""
    if isinstance(value, dict):
        if isinstance(path := value.get("use"), str):
            yield path
        value = list(value.values())
    for part in value if isinstance(value, list) else ():
        yield from _import_paths(part)


def _imports(path: Path) -> set[str]:
    """The first two parts of every name that a file imports, inside its functions too."""
    names = set()
    for node in ast.walk(_parsed(path)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            module = "" if node.level else node.module
            names |= {f"{module}.{alias.name}" for alias in node.names}
    return {".".join(name.split(".")[:2]) for name in names}


def _parsed(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes() if path.is_file() else b"")
    except (SyntaxError, ValueError, RecursionError):
        return ast.parse("")  # Loading the file will say what is wrong with it.


def _installed(name: str) -> str | None:
    """None unless the package that Python would import is the copy that an installer put there."""
    spec = find_spec(name) if name else None
    if spec is None:
        return None
    places = spec.submodule_search_locations or [str(spec.origin)]
    homes = {Path(place).resolve().parent for place in places}
    parts = []
    for found in map(distribution, sorted(set(_distributions().get(name, ())))):
        home, record = Path(str(found.locate_file(""))).resolve(), found.read_text("RECORD")
        if homes == {home} and (record or home.name.endswith("-packages")):
            # The same version can be installed twice with different sources.
            lines = (record or "").splitlines()
            sources = [line for line in lines if line.startswith(name) and ".py," in line]
            parts.append(f"{found.version} {digest(sorted(sources))}")
    return " ".join(parts) or None
