"""What the stages measured, as the gates and the ledger receive it."""

from typing import Literal

from pydantic import ConfigDict, JsonValue

from unitmech.evidence.protocol.design import Cell, Design
from unitmech.schema import Schema

Firewall = Literal["kernel", "namespace", "process", "none"]
"""Strongest first."""


class CellResult(Schema):
    """One row of the cell table. A metric that does not apply to the cell is absent."""

    model_config = ConfigDict(allow_inf_nan=True, ser_json_inf_nan="constants")

    cell: Cell
    status: Literal["ok", "failed"]
    epochs: int | None = None
    best_epoch: int | None = None
    parameters: int | None = None
    note: str = ""
    """Why the cell failed, or which settings its tuning chose."""
    metrics: dict[str, float] = {}


class ArmSummary(Schema):
    corruption: str
    level: float
    changed: int
    """Training and validation rows that the corruption chose."""


class WorldSummary(Schema):
    """Counts are those of the first seed; `facts` are means over seeds."""

    train: int
    validation: int
    test: int
    features: int
    queries: int
    arms: list[ArmSummary]
    facts: dict[str, float]
    disclosed: list[str]
    """What the world handed to learners as a declared exception."""
    fingerprint: str
    """Covers every seed's test rows and sealed truth."""


class Answer(Schema):
    """A law's location and central 80% interval, one entry a query. A point has no interval."""

    location: list[float]
    low: list[float] | None = None
    high: list[float] | None = None


class LearnerExample(Schema):
    factual: Answer
    grid: Answer | None = None
    figures: dict[str, JsonValue] = {}
    """What the metrics' `illustrate` gave for this cell, such as calibration bins."""


class Example(Schema):
    """The first test unit of the first seed, in the design's focus."""

    kind: str
    world: str
    corruption: str
    level: float
    seed: int
    evidence: list[float]
    query: list[float]
    outcome: float
    outcome_public: bool
    grid: list[list[float]] | None = None
    oracle: Answer | None = None
    supported: list[bool] | None = None
    learners: dict[str, LearnerExample]


class Measurements(Schema):
    design: Design
    cells: list[CellResult]
    worlds: dict[str, WorldSummary]
    example: Example | None = None
    """Imported scores have none."""
    firewall: Firewall
    """The weakest level that a training job reached, or `none` for imported scores."""
    environment: dict[str, str]
    """The CPU type, device and library versions of the training jobs."""
    faults: list[str] = []
    """Fingerprint checks that failed. Any makes the verdicts `invalid`."""
