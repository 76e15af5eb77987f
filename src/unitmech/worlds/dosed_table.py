"""The base of dose simulators that run on any table of covariates."""

from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
from pydantic import Field

from unitmech.errors import InputError
from unitmech.files import file_digest
from unitmech.rows import Array
from unitmech.worlds.base import Folders, Source
from unitmech.worlds.dosed import DoseWorld, Trial


class DosedTable(DoseWorld, ABC):
    covariates: str | None = None
    """A table or an `.npy` matrix, a row a unit. Without one, stand-in covariates are simulated."""
    units: int = Field(2000, ge=20, le=1_000_000)
    test_units: int = Field(500, ge=1, le=100_000)

    @abstractmethod
    def stand_in(self, units: int, rng: np.random.Generator) -> Array: ...

    @abstractmethod
    def simulate(self, covariates: Array, rng: np.random.Generator) -> Trial: ...

    def sources(self, folders: Folders) -> list[Source]:
        if self.covariates is None:
            return []
        path = self._file(folders)
        return [Source(name=path.name, sha256=file_digest(path))]

    def prepare(self, folders: Folders) -> None:
        if self.covariates is not None:
            self._file(folders)

    def trial(self, seed: int, folders: Folders) -> Trial:
        rng, needed = np.random.default_rng(seed), self.units + self.test_units
        if self.covariates is None:
            return self.simulate(self.stand_in(needed, rng), rng)
        matrix = _read(self._file(folders))
        if len(matrix) < needed:
            raise InputError(
                f"{self.covariates} has {len(matrix):,} rows, and {needed:,} are needed. "
                "Lower `units` or `test_units`."
            )
        return self.simulate(matrix[rng.permutation(len(matrix))[:needed]].astype(float), rng)

    def _file(self, folders: Folders) -> Path:
        path = folders.root / str(self.covariates)
        if not path.is_file():
            raise InputError(f"there is no file {path}.")
        return path


def unit_length(rows: Array) -> Array:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-12))


def _read(path: Path) -> Array:
    from unitmech.tables.encoding import Encoder
    from unitmech.tables.reading import read_table

    if path.suffix != ".npy":
        frame = read_table(path).frame
        return Encoder.fit(frame).transform(frame)
    try:
        matrix = np.load(path, allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise InputError(f"{path.name} is not a matrix that numpy saved: {error}") from None
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or not np.isfinite(matrix).all():
        raise InputError(f"{path.name} must hold finite numbers, shaped (units, covariates).")
    return np.asarray(matrix)
