"""The public data sets. Each YAML file in `datasets/` maps names to entries."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from pydantic import Field

from unitmech.errors import InputError, suggest
from unitmech.files import digest
from unitmech.schema import Schema, validate
from unitmech.yamlfile import read_yaml


class DataFile(Schema):
    path: str
    """Under the data folder."""
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    """Of the content: a `.gz` file is hashed after decompression, as gzip's bytes vary."""
    url: str = ""
    """Where the same content lies, gzipped or not. Empty if it cannot be downloaded."""
    part: str = ""
    """The value of the data set's `part_column` in this file's rows."""


class Dataset(Schema):
    citation: str
    homepage: str = ""
    note: str = ""
    """How this copy differs from the publisher's."""
    obtain: str = ""
    """How to get the files that have no URL."""
    package: str = ""
    """The installed package that holds the files, in place of the data folder."""
    files: list[DataFile] = Field(min_length=1)
    columns: list[str] = []
    """The names of the columns, in order. They replace a file's own header."""
    target: str = ""
    """Empty unless it is a plain regression table."""
    drop: list[str] = []
    part_column: str = ""

    @property
    def sha256(self) -> str:
        """The hash of its one file, or a digest of its files' hashes in order."""
        hashes = [file.sha256 for file in self.files]
        return hashes[0] if len(hashes) == 1 else digest(hashes)

    def folder(self, data: Path) -> Path:
        spec = find_spec(self.package) if self.package else None
        return Path(spec.origin).parent if spec and spec.origin else data


@cache
def catalogue() -> dict[str, Dataset]:
    entries: dict[str, Dataset] = {}
    for path in sorted((Path(__file__).parent / "datasets").glob("*.yaml")):
        for name, entry in read_yaml(path).items():
            if name in entries:
                raise InputError(f"{path.name} repeats the data set {name!r}. Keep one.")
            entries[name] = validate(Dataset, entry, f"{path.name}: {name}")
    return entries


def find_dataset(name: str) -> Dataset:
    if name not in catalogue():
        raise InputError(f"unknown data set {name!r}. {suggest(name, catalogue())}")
    return catalogue()[name]
