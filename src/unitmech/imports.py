"""What Python files import, found by parsing them, and how a plug-in loads the files beside it.

A module of a plug-in's own folder, or of the project's, is named here with a leading dot.
"""

import ast
import builtins
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.metadata import distribution, packages_distributions
from importlib.util import find_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from unitmech.errors import InputError, blamed
from unitmech.files import digest

distributions = cache(packages_distributions)


@dataclass(frozen=True)
class Module:
    """A package has `folders`, and has no `file` if it lacks an `__init__.py`."""

    name: str
    file: Path | None
    folders: tuple[Path, ...] = ()

    @cached_property
    def source(self) -> bytes:
        return self.file.read_bytes() if self.file else b""

    @cached_property
    def imports(self) -> frozenset[str]:
        """Every name that it imports, inside its functions too, with the packages above each.

        `import a.b` puts all of `a` in reach, so it gives `a.*` too.
        """
        parts = self.name.split(".")
        package, names = parts if self.folders else parts[:-1], []
        for level, name in _imported(self.source):
            if level <= len(package):
                names.append(
                    ".".join([*package[: len(package) - level + 1], name]) if level else name
                )
        return frozenset(above for name in names for above in lineage(name))


def lineage(name: str) -> list[str]:
    """`a`, `a.b` and `a.b.c` for `a.b.c`."""
    parts = name.split(".")
    return [above for n in range(len(parts)) if (above := ".".join(parts[: n + 1]))]


def find_in(folders: Sequence[Path], name: str) -> Module | None:
    """As Python would find it. `folders` are those of the package that holds it."""
    places = [folder / name.rpartition(".")[2] for folder in folders]
    for place in places:
        if (place / "__init__.py").is_file() and _spelt_so(place):
            return Module(name, place / "__init__.py", (place,))
        for file in (Path(f"{place}{suffix}") for suffix in (*EXTENSION_SUFFIXES, ".py")):
            if file.is_file() and _spelt_so(file):
                return Module(name, file)
    bare = tuple(place for place in places if place.is_dir() and _spelt_so(place))
    return Module(name, None, bare) if bare else None


def reached(
    first: Iterable[Module], imported: Callable[[Module], Iterable[Module]]
) -> list[Module]:
    """`first`, and the modules that they import, directly or not."""
    found, pending = {}, list(first)
    while pending:
        if (module := pending.pop()).name not in found:
            found[module.name] = module
            pending += imported(module)
    return [found[name] for name in sorted(found)]


def installed(name: str) -> str | None:
    """A package's version and a digest of its sources, if an installer copied it into place."""
    spec = find_spec(name)
    if spec is None:
        return None
    places = spec.submodule_search_locations or [str(spec.origin)]
    homes = {Path(place).resolve().parent for place in places}
    parts = []
    for found in map(distribution, sorted(set(distributions().get(name, ())))):
        home, record = Path(str(found.locate_file(""))).resolve(), found.read_text("RECORD")
        if homes == {home} and (record or home.name.endswith("-packages")):
            # The same version can be installed twice with different sources.
            lines = (record or "").splitlines()
            sources = [line for line in lines if line.startswith(name) and ".py," in line]
            parts.append(f"{found.version} {digest(sorted(sources))}")
    return " ".join(parts) or None


def declares_budget(path: Path) -> bool:
    """Whether a learner's file plainly trains under a budget. A miss is refused when it loads."""
    bases, fields = set(), set()
    for node in _parsed(path.read_bytes() if path.is_file() else b"").body:
        if isinstance(node, ast.ClassDef):
            parents = {ast.unparse(base).rpartition(".")[2] for base in node.bases}
            bases |= parents
            if parents & {"Learner", "StackedLearner"}:
                fields |= {ast.unparse(f.target) for f in node.body if isinstance(f, ast.AnnAssign)}
    if any(base.endswith("Learner") for base in bases):
        return "NetworkLearner" in bases or "budget" in fields
    return bool(bases & {"Module", "Sequential"})


class Plugin(MetaPathFinder, Loader):
    """A plug-in's file, and the modules that it imports from its folder or from the project's.

    They load into a package of their own, so that two plug-ins may each have a `helper.py`, and
    from the bytes that were parsed, so that nothing runs which a digest would miss.
    """

    def __init__(self, file: Path, root: Path) -> None:
        if not file.is_file():
            raise InputError(
                f"there is no plug-in file {file}. Paths start at the project's folder."
            )
        self.folders = file.parent, root
        self.entry = Module("." + file.stem.replace(".", "-"), file)
        self.local: set[str] = set()
        """The top-level names that mean one of these modules."""
        self.modules = {module.name: module for module in reached([self.entry], self._imported)}
        sources = [(str(module.file), module.source.hex()) for module in self.modules.values()]
        self.package = f"unitmech_plugin_{digest(sources)[:12]}"

    def run(self) -> ModuleType:
        if self.package not in sys.modules:
            sys.meta_path.insert(0, self)
        with blamed(f"loading {self.entry.file}"):
            return import_module(self.package + self.entry.name)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name == self.package:
            return ModuleSpec(name, None, is_package=True)
        if (module := self.modules.get(name.removeprefix(self.package))) is None:
            return None
        if module.file is None:
            return ModuleSpec(name, None, is_package=True)
        if module.file.suffix != ".py":
            return spec_from_file_location(name, module.file)
        spec = ModuleSpec(name, self, origin=str(module.file), is_package=bool(module.folders))
        spec.has_location = True
        return spec

    def exec_module(self, module: ModuleType) -> None:
        own = self.modules[module.__name__.removeprefix(self.package)]
        try:
            code = compile(own.source, str(own.file), "exec", dont_inherit=True)
        except SyntaxError as error:
            where = "" if own is self.entry else f"{own.file}, "
            raise InputError(f"{where}line {error.lineno}: {error.msg}.") from None
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        exec(code, vars(module))

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level or top not in self.local:
            return __import__(name, globals, locals, fromlist, level)
        module = __import__(f"{self.package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self.package}.{top}"]

    def _imported(self, importer: Module) -> Iterator[Module]:
        self.local |= {name for name in importer.imports if "." not in name and self._has(name)}
        folders: dict[str, tuple[Path, ...]] = {"": self.folders}
        names = {f".{n}" if n.partition(".")[0] in self.local else n for n in importer.imports}
        for name in sorted(name for name in names if name.startswith(".")):
            if module := find_in(folders.get(name.rpartition(".")[0], ()), name):
                folders[name] = module.folders
                yield module

    def _has(self, name: str) -> bool:
        """An installed package keeps its name, so `xgboost.py` may import `xgboost`."""
        near = find_in(self.folders, name)
        if near is None or name == "unitmech" or name in sys.stdlib_module_names or installed(name):
            return False
        other = find_spec(name)
        return near.file is not None or other is None or other.origin is None


@cache
def _imported(source: bytes) -> list[tuple[int, str]]:
    """Each import's number of leading dots, and its name."""
    found, pending = [], list[ast.AST](_parsed(source).body)
    while pending:
        match node := pending.pop():
            case ast.Import(names=names):
                found += [(0, each.name) for each in names]
                found += [(0, f"{each.name.partition('.')[0]}.*") for each in names]
            case ast.ImportFrom(module=module, names=names, level=level):
                found += [(level, f"{module}.{n.name}" if module else n.name) for n in names]
            case ast.If(test=ast.Name(id="TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING")):
                pending += node.orelse
            case _:
                pending += (n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.expr))
    return found


def _parsed(source: bytes) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return ast.parse("")  # Loading the file will say what is wrong with it.


def _spelt_so(path: Path) -> bool:
    """Some file systems ignore case, and Python does not. The firewall may forbid the listing."""
    with suppress(PermissionError):
        return any(other.name == path.name for other in path.parent.iterdir())
    return True
