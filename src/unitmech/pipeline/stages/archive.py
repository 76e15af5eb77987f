"""Records passed between stages: a zip of JSON and `.npy` members, with checksums and no pickle."""

import hashlib
import json
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from unitmech.errors import DamagedError, InputError
from unitmech.files import atomic_open
from unitmech.laws import Categorical, Law, Mixture, Point, Stable, StudentT, Transformed
from unitmech.rows import Array, PublicRows, Rows

_BUILDERS: dict[str, Callable[..., Any]] = {
    kind.__name__: kind
    for kind in (Rows, PublicRows, Categorical, Mixture, Point, Stable, StudentT, Transformed, dict)
}


@contextmanager
def writing(
    path: Path, pack: Callable[[Array], Array] = np.asarray, copied: Mapping[str, Path] = {}
) -> Iterator[Callable[[str, object], None]]:
    """Gives `put(name, record)`. The file appears only when the block ends well.

    For each prefix in `copied`, it starts with that other archive's records whose names have it.
    """
    with atomic_open(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for prefix, other in copied.items():
            with zipfile.ZipFile(other) as source:
                for member in source.namelist():
                    if member.startswith(prefix):
                        archive.writestr(zipfile.ZipInfo(member), source.read(member))

        def put(name: str, record: object) -> None:
            arrays: list[Array] = []
            archive.writestr(zipfile.ZipInfo(f"{name}.json"), json.dumps(_encode(record, arrays)))
            for position, array in enumerate(arrays):
                with archive.open(f"{name}.{position}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, pack(array), allow_pickle=False)

        yield put


class Archive:
    """Reads records by name. Their arrays are read-only, so that cells can share them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._checked():
            self._zip = zipfile.ZipFile(path)

    def __getitem__(self, name: str) -> Any:
        with self._checked():
            return self._decode(json.loads(self._zip.read(f"{name}.json")), name)

    def names(self) -> list[str]:
        return [name[:-5] for name in self._zip.namelist() if name.endswith(".json")]

    def _decode(self, node: Any, name: str) -> Any:
        if not isinstance(node, dict):
            return node
        if "array" in node:
            with self._zip.open(f"{name}.{node['array']}.npy") as member:
                array = np.lib.format.read_array(member, allow_pickle=False)
            array.setflags(write=False)
            return array
        fields = {key: self._decode(value, name) for key, value in node["fields"].items()}
        return _BUILDERS[node["type"]](**fields)

    @contextmanager
    def _checked(self) -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, KeyError, ValueError, EOFError, NotImplementedError) as error:
            raise DamagedError(self.path) from error


def fingerprint(record: object) -> str:
    """A digest of a record's values, whatever their layout in memory."""
    arrays: list[Array] = []
    total = hashlib.sha256(json.dumps(_encode(record, arrays)).encode())
    for array in arrays:
        total.update(f"{array.dtype}{array.shape}".encode())
        total.update(array.tobytes())
    return total.hexdigest()


def _encode(value: object, arrays: list[Array]) -> object:
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, dict | Rows | PublicRows | Law):
        fields = {key: _encode(part, arrays) for key, part in _fields(value).items()}
        return {"type": type(value).__name__, "fields": fields}
    return value.item() if isinstance(value, np.generic) else value


def _fields(value: dict[str, Any] | Rows | PublicRows | Law) -> dict[str, Any]:
    """The arguments that build `value` again."""
    if type(value).__name__ not in _BUILDERS:
        raise InputError(
            f"a {type(value).__name__} cannot be stored. Use a distribution from unitmech.laws."
        )
    if isinstance(value, Mixture):
        return {"components": value.components, "weights": value.weights}
    if isinstance(value, Law):
        return {name.lstrip("_"): part for name, part in vars(value).items()}
    return value if isinstance(value, dict) else vars(value)
