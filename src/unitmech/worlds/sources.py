"""The exact copy behind a world's real data, named without the network."""

from abc import ABC
from pathlib import Path
from typing import TYPE_CHECKING

from unitmech.errors import InputError
from unitmech.files import file_digest
from unitmech.tables.catalogue import find_dataset
from unitmech.tables.fetching import fetch
from unitmech.worlds.base import Folders, Source, World


def catalogued(name: str) -> Source:
    dataset = find_dataset(name)
    return Source(name=name, sha256=dataset.sha256, citation=dataset.citation, note=dataset.note)


def own_file(name: str | None, folders: Folders) -> Path:
    """A file of the user's, by its path from the project's folder."""
    path = folders.root / str(name)
    if not path.is_file():
        raise InputError(f"there is no file {path}.")
    return path


def own_source(name: str | None, folders: Folders) -> Source:
    path = own_file(name, folders)
    return Source(name=path.name, sha256=file_digest(path))


class CataloguedWorld(World, ABC):
    """It reads one catalogued data set. A subclass names that in `dataset`."""

    if TYPE_CHECKING:

        @property
        def dataset(self) -> str: ...

    def sources(self, folders: Folders) -> list[Source]:
        return [catalogued(self.dataset)]

    def prepare(self, folders: Folders) -> None:
        fetch(self.dataset, folders.data)

    def files(self, folders: Folders) -> list[Path]:
        return fetch(self.dataset, folders.data, download=False)
