"""A metric joins one cell's prediction to the sealed truth."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from pydantic import JsonValue

from unitmech.component import Component
from unitmech.methods.base import Prediction
from unitmech.registry import Better
from unitmech.rows import PublicRows
from unitmech.worlds.base import SealedTruth


@dataclass(frozen=True)
class Case:
    """One cell, as the evaluator sees it. `public` holds the rows before any corruption."""

    prediction: Prediction
    public: PublicRows
    truth: SealedTruth

    @property
    def spread(self) -> float:
        """The standard deviation of the clean training outcomes."""
        return float(self.public.train.y.std())


class Metric(Component, ABC):
    columns: ClassVar[tuple[str, ...]]
    """The columns that it adds to the cell table."""
    better: ClassVar[Better | Mapping[str, Better]] = "neither"
    """Which values are better: one word for all columns, or a word for each that has a direction.

    Learners can be compared, or tuned, only on a column that says `lower` or `higher`.
    """
    unstable: ClassVar[tuple[str, ...]] = ()
    """Those that have no expectation in a heavy-tailed world, where no gate may use them."""
    needs_oracle: ClassVar[bool] = False

    @abstractmethod
    def measure(self, case: Case) -> dict[str, float]:
        """A column that does not apply to this cell is left out."""

    def illustrate(self, case: Case) -> dict[str, JsonValue]:
        """A few named series for the report. Only the run's example cells are asked."""
        return {}
