"""The public data sets. Each YAML file in `datasets/` maps names to entries."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from unitmech.errors import InputError, suggest
from unitmech.files import digest
from unitmech.schema import Schema, validate
from unitmech.yamlfile import read_yaml


class DataFile(Schema):
    path: str
    """Under the data folder, or under the `package`."""
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    """Of the content: a `.gz` file is hashed after decompression, as gzip's bytes vary."""
    url: str = ""
    """Where the content lies, gzipped or not."""
    conversion: Literal["crlf", "giks_rows", "giks_curves", "giks_splits"] | None = None
    """The function in `conversions` that turns what lies there into the pinned content."""
    package: str = ""
    """The installed package that holds the file, in place of the data folder."""
    part: str = ""
    """The value of the data set's `part_column` in this file's rows."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.url) == bool(self.package):
            raise ValueError("give either `url` or `package`.")
        return self

    def locate(self, data: Path) -> Path:
        spec = find_spec(self.package) if self.package else None
        return (Path(spec.origin).parent if spec and spec.origin else data) / self.path


class Dataset(Schema):
    citation: str
    homepage: str = ""
    note: str = ""
    """How this copy differs from the publisher's."""
    licence: str = ""
    """The data's own, where one lies beside the files."""
    files: list[DataFile] = Field(min_length=1)
    columns: list[str] = []
    """The names of the columns, in order. If given, they replace a file's own header."""
    target: str = ""
    """Empty unless it is a table with one column to predict."""
    log_target: bool = False
    unit: str = ""
    time: str = ""
    """With `unit`, the columns that make it a panel."""
    drop: list[str] = []
    part_column: str = ""

    @property
    def sha256(self) -> str:
        """The hash of its one file, or a digest of its files' hashes in order."""
        hashes = [file.sha256 for file in self.files]
        return hashes[0] if len(hashes) == 1 else digest(hashes)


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
