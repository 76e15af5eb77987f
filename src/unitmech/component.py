"""Worlds, corruptions, learners and metrics, and how a protocol's `use` finds one.

A component is one class in one file, whose fields are its settings. `use: shuffle` names a module
of this package, `use: plugins/mine.py` a file of the user's, and, for learners,
`use: sklearn.svm.SVR` any regressor class.
"""

import pkgutil
import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Literal

from pydantic import JsonValue

from unitmech.errors import InputError, UnavailableError, suggest
from unitmech.files import digest
from unitmech.schema import Schema, validate

Kind = Literal["world", "corruption", "learner", "metric"]

_PACKAGES: dict[Kind, str] = {
    "world": "unitmech.worlds",
    "corruption": "unitmech.corruptions",
    "learner": "unitmech.learners",
    "metric": "unitmech.scoring",
}


class Component(Schema):
    """Its module must import without torch, scikit-learn or pandas: planning imports it."""

    needs: ClassVar[dict[str, str]] = {}
    """Optional libraries that it imports, each with the extra that installs it."""

    def check_available(self) -> None:
        for module, extra in self.needs.items():
            if find_spec(module) is None:
                raise UnavailableError(
                    f"{module} is not installed. Install the extra: pip install '.[{extra}]'"
                )


class Use(Schema):
    """A component as a protocol names it."""

    use: str
    settings: dict[str, JsonValue] = {}
    about: str = ""

    @property
    def is_plugin(self) -> bool:
        return self.use.endswith(".py")

    def build(self, kind: Kind, root: Path) -> Any:
        """The component itself. A plug-in's file is relative to `root`, and is run."""
        if self.is_plugin:
            found = _defined_in(_run_file(root / self.use), kind)
            if len(found) != 1:
                raise InputError(
                    f"{self.use} must define one {kind.title()} subclass, but has {len(found)}."
                )
            return validate(found[0], self.settings)
        if kind == "learner" and "." in self.use:
            return validate(builtin(kind, "imported"), {"path": self.use, "params": self.settings})
        return validate(builtin(kind, self.use), self.settings)


@cache
def builtin(kind: Kind, name: str) -> type[Component]:
    def classes(module: str) -> list[type[Component]]:
        return _defined_in(import_module(f"{_PACKAGES[kind]}.{module}"), kind)

    modules = {
        entry.name for entry in pkgutil.iter_modules(import_module(_PACKAGES[kind]).__path__)
    }
    if name in modules and (found := classes(name)):
        return found[0]
    raise InputError(f"unknown {kind} {name!r}. {suggest(name, filter(classes, modules))}")


def _defined_in(module: ModuleType, kind: Kind) -> list[type[Component]]:
    """The module's own components, less bases: those are declared with `ABC`."""
    base = getattr(import_module(f"{_PACKAGES[kind]}.base"), kind.title())
    return [
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, base)
        and value.__module__ == module.__name__
        and all(parent.__name__ != "ABC" for parent in value.__bases__)
    ]


@cache
def _run_file(path: Path) -> ModuleType:
    spec = spec_from_file_location(f"unitmech_plugin_{digest(str(path))[:12]}", path)
    if spec is None or spec.loader is None or not path.is_file():
        raise InputError(f"there is no plug-in file {path}. Paths start at the project's folder.")
    module = sys.modules[spec.name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise InputError(f"{path} failed to load: {type(error).__name__}: {error}") from error
    return module
