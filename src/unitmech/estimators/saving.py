"""A fitted object as one safetensors file: its arrays are the tensors, and the rest is JSON.

The file names classes, and loading builds only those of this package's learning code.
"""

import dataclasses
import json
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import MethodType
from typing import Any

import numpy as np
import safetensors.numpy
from pydantic import BaseModel

from unitmech.errors import InputError
from unitmech.files import atomic_open
from unitmech.rows import Array

FORMAT = 1
"""Raise it when a change to a saved class would make old files load wrongly."""

_PACKAGES = ("estimators", "laws", "learners", "methods", "models", "training")
_MODULES = ("unitmech.rows", "unitmech.tables.codes", "unitmech.tables.encoding")


def save(value: object, path: Path) -> None:
    arrays: dict[str, Array] = {}
    header = {"unitmech": str(FORMAT), "state": json.dumps(_flatten(value, arrays))}
    try:
        with atomic_open(path) as stream:
            stream.write(safetensors.numpy.save(arrays, header))
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}.") from None


def load(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"there is no file {path}.")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header, arrays = file.metadata(), file.get_tensors()
        if (found := int(header["unitmech"])) != FORMAT:
            raise InputError(
                f"{path} has format {found}, and this version reads format {FORMAT}. Load it "
                "with the version that saved it, or fit again."
            )
        return _restore(json.loads(header["state"]), arrays)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{path} is damaged, or was not written by `save`: {error}") from None


def _flatten(value: Any, arrays: dict[str, Array]) -> Any:
    """A JSON value. Anything but a scalar is a list that starts with its kind."""

    def each(parts: Any) -> list[Any]:
        return [_flatten(part, arrays) for part in parts]

    match value:
        case np.ndarray() if value.dtype.kind in "OU":
            return ["objects", value.shape, each(value.ravel().tolist())]
        case np.ndarray():
            arrays[name := str(len(arrays))] = np.array(value, order="C")
            return ["array", name]
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case np.random.RandomState() | np.random.Generator():
            # A stream that was passed as `random_state` has moved on, and the fit does not need it.
            return None
        case dict():
            return ["dict", each(value), each(value.values())]
        case tuple() if hasattr(value, "_fields"):
            return ["object", *_address(type(value)), _flatten(_fields(value), arrays)]
        case list() | tuple():
            return ["list" if isinstance(value, list) else "tuple", each(value)]
        case MethodType():
            return ["method", _flatten(value.__self__, arrays), value.__name__]
    return ["object", *_address(type(value)), _flatten(_fields(value), arrays)]


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, tuple):
        return value._asdict()  # type: ignore[attr-defined]
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value):
        return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
    return {
        name: part
        for name, part in vars(value).items()
        if not isinstance(getattr(type(value), name, None), cached_property)
    }


def _restore(node: Any, arrays: dict[str, Array]) -> Any:
    def each(parts: list[Any]) -> list[Any]:
        return [_restore(part, arrays) for part in parts]

    match node:
        case ["objects", shape, parts]:
            return np.array(each(parts), dtype=object).reshape(shape)
        case ["array", name]:
            return arrays[name]
        case ["dict", keys, parts]:
            return dict(zip(each(keys), each(parts), strict=True))
        case ["list", parts]:
            return each(parts)
        case ["tuple", parts]:
            return tuple(each(parts))
        case ["method", owner, name]:
            method = getattr(_restore(owner, arrays), name)
            _check(method.__module__, name)
            return method
        case ["object", module, name, fields]:
            return _build(_find(module, name), _restore(fields, arrays))
        case None | bool() | int() | float() | str():
            return node
    raise ValueError("an entry is of no known kind")


def _build(kind: Any, fields: dict[str, Any]) -> Any:
    if issubclass(kind, BaseModel):
        return kind.model_validate(fields)
    if issubclass(kind, tuple) or dataclasses.is_dataclass(kind):
        return kind(**fields)
    value = object.__new__(kind)
    vars(value).update(fields)
    return value


def _address(kind: type) -> tuple[str, str]:
    _check(kind.__module__, kind.__name__)
    return kind.__module__, kind.__name__


def _find(module: str, name: str) -> type:
    _check(module, name)
    kind = getattr(import_module(module), name)
    # A module also holds whatever it imports.
    if not isinstance(kind, type) or kind.__module__ != module:
        raise InputError(f"{module}.{name} is no class of unitmech's, so the file is refused.")
    return kind


def _check(module: str, name: str) -> None:
    if module not in _MODULES and not module.startswith(tuple(f"unitmech.{p}." for p in _PACKAGES)):
        raise InputError(
            f"a saved estimator can hold only unitmech's own classes, not {module}.{name}."
        )
