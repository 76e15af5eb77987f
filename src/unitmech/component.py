"""Worlds, corruptions, learners and metrics, and how a protocol's `use` finds one.

A component is one class, whose fields are its settings. `use: shuffle` names an entry of the
registry, `use: plugins/mine.py` a file of the user's, and, for learners,
`use: sklearn.svm.SVR` any regressor class. A plain `torch.nn.Module` serves as a learner too.
"""

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from pydantic import JsonValue, model_validator

from unitmech.errors import InputError, UnavailableError, blamed, suggest
from unitmech.files import digest
from unitmech.registry import ADAPTERS, BASES, BUILT_IN, Kind
from unitmech.schema import Schema, validate


class Component(Schema):
    """Its module must import without torch, scikit-learn or pandas: planning imports it."""

    needs: ClassVar[dict[str, str]] = {}
    """Optional libraries that it imports, each with the extra that installs it."""

    @model_validator(mode="before")
    @classmethod
    def _keep_nested_defaults(cls, given: Any) -> Any:
        """Setting one value of a nested record, such as a budget, keeps its default's others."""
        if not isinstance(given, dict):
            return given
        return given | {
            name: dict(field.default) | given[name]
            for name, field in cls.model_fields.items()
            if isinstance(field.default, Schema) and isinstance(given.get(name), dict)
        }

    def check_available(self) -> None:
        for module, extra in self.needs.items():
            if find_spec(module) is None:
                raise UnavailableError(
                    f"{module} is not installed. Install the extra: pip install '.[{extra}]'"
                )


class Source(Schema):
    """The exact copy of a real data set. `note` says how it differs from the publisher's."""

    name: str
    sha256: str
    citation: str = ""
    note: str = ""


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
            return self._from_file(kind, _run_file(root / self.use))
        if kind == "learner" and "." in self.use:
            return _adapters().by_import_path(self.use, self.settings)
        return validate(builtin(kind, self.use), self.settings)

    def _from_file(self, kind: Kind, module: ModuleType) -> Any:
        found = _defined_in(module, kind)
        if len(found) == 1:
            return validate(found[0], self.settings)
        if kind == "learner" and not found and (networks := _adapters().networks_in(module)):
            return _adapters().by_class(networks, self.settings)
        names = ", ".join(each.__name__ for each in found) or "none"
        other = ", or a torch.nn.Module" if kind == "learner" else ""
        raise InputError(
            f"{self.use} must define one {kind.title()} subclass{other}. It has {names}."
        )


def kinds_in(path: Path) -> list[Kind]:
    """The kinds of component that a plug-in file defines."""
    module = _run_file(path)
    kinds = [kind for kind in BASES if _defined_in(module, kind)]
    return kinds or (["learner"] if _adapters().networks_in(module) else [])


def _adapters() -> ModuleType:
    return import_module(f"unitmech.{ADAPTERS}")


def builtin(kind: Kind, name: str) -> type[Component]:
    if name not in BUILT_IN[kind]:
        raise InputError(f"unknown {kind} {name!r}. {suggest(name, BUILT_IN[kind])}")
    return _load(BUILT_IN[kind][name])


def _load(path: str) -> type[Component]:
    module, _, name = path.rpartition(".")
    return getattr(import_module(f"unitmech.{module}"), name)


def _defined_in(module: ModuleType, kind: Kind) -> list[type[Component]]:
    """The module's own components, less private classes and bases, which list `ABC`."""
    base = _load(BASES[kind])
    return [
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, base)
        and value.__module__ == module.__name__
        and not value.__name__.startswith("_")
        and all(parent.__name__ != "ABC" for parent in value.__bases__)
    ]


def _run_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise InputError(f"there is no plug-in file {path}. Paths start at the project's folder.")
    return _run_source(path, path.read_bytes())


@cache
def _run_source(path: Path, source: bytes) -> ModuleType:
    """Python's own loader trusts a file's time and size, so it can run code that has changed."""
    module = ModuleType(f"unitmech_plugin_{digest(str(path))[:12]}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    with blamed(f"loading {path}"):
        try:
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        except SyntaxError as error:
            raise InputError(f"line {error.lineno}: {error.msg}.") from None
    return module
