"""A world draws public rows and, apart from them, the sealed truth."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

from unitmech.component import Component, Source
from unitmech.files import derive_seed
from unitmech.laws import Law
from unitmech.registry import Replicates
from unitmech.rows import Array, PublicRows

ResultKind = Literal["table", "curve", "treatment", "dose", "check"]


@dataclass(frozen=True)
class SealedTruth:
    """What only the evaluator sees.

    `outcome` is (test units,). `grid` is the oracle's law, shaped (test units, queries), and
    `supported` marks the points of it that lie inside the factual support. `extras` holds any
    other arrays that the world's metrics need.
    """

    outcome: Array
    grid: Law | None = None
    supported: Array | None = None
    extras: dict[str, Array] = field(default_factory=dict)


@dataclass(frozen=True)
class Draw:
    """`facts` are numbers about the draw for the ledger, such as duplicates across the split."""

    public: PublicRows
    truth: SealedTruth
    facts: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Folders:
    """Where a world finds files: the user's own under `root`, catalogued ones under `data`."""

    root: Path
    data: Path


class World(Component, ABC):
    kind: ClassVar[ResultKind] = "table"
    """Decides which plots the report draws."""
    replicates: ClassVar[Replicates | None] = None
    """Whether seeds draw new rows, split the same rows anew, or leave the test rows as they are.

    A gate's test depends on it. Where it is left out, the world's sources and draws decide.
    """
    has_oracle: ClassVar[bool] = False
    """Whether the truth holds a hidden grid."""

    @property
    def heavy_tailed(self) -> bool:
        """Whether outcomes lack a mean, which makes mean errors against them unstable."""
        return False

    def sources(self, folders: Folders) -> list[Source]:
        """The real data that it reads, named without the network. Locks hold these hashes."""
        return []

    def prepare(self, folders: Folders) -> None:
        """Make its data ready before any job starts, or raise UnavailableError."""

    @abstractmethod
    def draw(self, seed: int, folders: Folders) -> Draw:
        """The same seed gives the same draw."""


def mechanism_seed(coefficient_seed: int | None, seed: int) -> int:
    """What a simulator draws its coefficients from. With None, each seed has its own."""
    return derive_seed("mechanism", seed) if coefficient_seed is None else coefficient_seed
