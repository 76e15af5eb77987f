"""Worlds, corruptions, learners and metrics, and how a protocol's `use` finds one.

A component is one class, whose fields are its settings. `use: shuffle` names an entry of the
registry, `use: plugins/mine.py` a file of the user's, and, for learners,
`use: sklearn.svm.SVR` any regressor or classifier. A `torch.nn.Module` serves as a learner too.
"""

import sys
from collections.abc import Mapping
from functools import reduce
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Self

from pydantic import JsonValue, model_validator

from unitmech.errors import InputError, UnavailableError, suggest
from unitmech.imports import Plugin
from unitmech.registry import BASES, BUILT_IN, ESTIMATOR_ADAPTER, MODULE_ADAPTER, Kind
from unitmech.schema import Item, Schema, validate


class Component(Schema):
    """Its module must import without torch, scikit-learn or pandas: planning imports it."""

    needs: ClassVar[dict[str, str]] = {}
    """Optional libraries that it imports, each with the extra that installs it."""

    # Protocols and locks outlive a component's settings. These three keep them readable.
    renamed_settings: ClassVar[dict[str, str]] = {}
    """Each former name, with today's."""
    removed_settings: ClassVar[dict[str, JsonValue]] = {}
    """Each with its last default. A design with any other value can be read, but not run."""
    former_defaults: ClassVar[dict[str, list[JsonValue]]] = {}
    """Oldest first, by today's name (`budget.epochs` for a nested one). A frozen protocol keeps
    the default that it was frozen under. For a new setting, give the value that acts as before."""

    @classmethod
    def renamed(cls, given: Mapping[str, Item]) -> dict[str, Item]:
        """`given`, under today's names. A key may reach into a nested setting."""
        found = {}
        for key, value in given.items():
            name, dot, rest = key.partition(".")
            if (new := cls.renamed_settings.get(name, name) + dot + rest) != key and new in given:
                raise InputError(f"{key}: it is now called {new!r}, which is set too. Keep one.")
            found[new] = value
        return found

    @classmethod
    def configured(cls, given: Mapping[str, JsonValue]) -> tuple[Self, dict[str, JsonValue]]:
        """The component, and the removed settings that it cannot honour."""
        settings, unmet = cls.renamed(given), {}
        for name, default in cls.removed_settings.items():
            if (value := merged(default, settings.pop(name, default))) != default:
                unmet[name] = value
        return validate(cls, settings), unmet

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

    def build(self, kind: Kind, root: Path, to_run: bool = True) -> Any:
        """The component itself. A plug-in's file is relative to `root`, and is run."""
        if self.is_plugin:
            return self._from_file(kind, Plugin(root / self.use, root).run())
        if kind == "learner" and "." in self.use:
            return self._from_import_path()
        component, unmet = builtin(kind, self.use).configured(self.settings)
        if unmet and to_run:
            raise UnavailableError(
                f"{self.use} no longer has the setting {min(unmet)!r}. Remove it from the "
                "protocol, or run on the version of unitmech that its lock or record names."
            )
        return component

    def _from_import_path(self) -> Any:
        found = _ours(ESTIMATOR_ADAPTER).find_class(self.use)
        if _is_network(found):
            return _ours(MODULE_ADAPTER).by_class({found.__name__: found}, self.settings)
        return _ours(ESTIMATOR_ADAPTER).by_import_path(self.use, self.settings)

    def _from_file(self, kind: Kind, module: ModuleType) -> Any:
        found = _defined_in(module, kind)
        if len(found) == 1:
            return validate(found[0], self.settings)
        if kind == "learner" and not found and (networks := _networks_in(module)):
            return _ours(MODULE_ADAPTER).by_class(networks, self.settings)
        names = ", ".join(each.__name__ for each in found) or "none"
        other = ", or a torch.nn.Module" if kind == "learner" else ""
        raise InputError(
            f"{self.use} must define one {kind.title()} subclass{other}. It has {names}."
        )


def merged(base: Any, over: Any) -> Any:
    """`over` laid on `base`, mapping by mapping. An entry with another `use` starts afresh."""
    if not (isinstance(base, Mapping) and isinstance(over, Mapping)):
        return over
    if "use" in over and over["use"] != base.get("use"):
        return over
    return {**base, **{key: merged(base.get(key), value) for key, value in over.items()}}


def nested(path: str, value: JsonValue) -> Any:
    """`{"budget": {"epochs": 3}}` for `budget.epochs` and 3."""
    return reduce(lambda inner, key: {key: inner}, reversed(path.split(".")), value)


def kinds_in(path: Path, root: Path) -> list[Kind]:
    """The kinds of component that a plug-in file defines."""
    module = Plugin(path, root).run()
    kinds = [kind for kind in BASES if _defined_in(module, kind)]
    return kinds or (["learner"] if _networks_in(module) else [])


def builtin(kind: Kind, name: str) -> type[Component]:
    if name not in BUILT_IN[kind]:
        raise InputError(f"unknown {kind} {name!r}. {suggest(name, BUILT_IN[kind])}")
    return _load(BUILT_IN[kind][name])


def _load(path: str) -> type[Component]:
    module, _, name = path.rpartition(".")
    return getattr(_ours(module), name)


def _ours(module: str) -> ModuleType:
    return import_module(f"unitmech.{module}")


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


def _networks_in(module: ModuleType) -> dict[str, type]:
    return {
        name: value
        for name, value in vars(module).items()
        if _is_network(value) and value.__module__ == module.__name__ and not name.startswith("_")
    }


def _is_network(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, type) and issubclass(value, torch.nn.Module)
