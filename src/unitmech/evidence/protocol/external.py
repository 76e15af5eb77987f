"""`use: external`: parts of an experiment that another tool runs. They only describe it."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from unitmech.component import Component, Source
from unitmech.registry import Better


class External(Component):
    """Provided by another tool."""


class ExternalWorld(External):
    """A data set or a simulator of another tool."""

    has_oracle: ClassVar[bool] = False

    replicates: Literal["independent", "resplits"] = "independent"
    test_share: Annotated[float, Field(gt=0, lt=1)] = 1 / 3
    """Of a resplit table's rows."""

    def sources(self, folders: object) -> list[Source]:
        return []


class ExternalMetric(External):
    """A column of another tool's scores."""

    needs_oracle: ClassVar[bool] = False
    unstable: ClassVar[tuple[str, ...]] = ()

    column: str
    """The name of its entry in the protocol."""
    better: Better = "neither"

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)
