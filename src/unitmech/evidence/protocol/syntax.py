"""A protocol as its author writes it."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, JsonValue

from unitmech.evidence.protocol.design import DeclaredTier, Multiplicity, Tolerance
from unitmech.evidence.protocol.gates import Level
from unitmech.schema import Item, Schema, each_once

MAX_SEEDS = 100_000


def _printable(name: str) -> str:
    if not (name.isprintable() and 0 < len(name) <= 200):
        raise ValueError("a name is 1 to 200 printable characters.")
    return name


def _counted(seeds: object) -> object:
    if not isinstance(seeds, dict):
        return seeds
    if set(seeds) != {"first", "count"} or any(type(part) is not int for part in seeds.values()):
        raise ValueError("give a list, or whole numbers as in {first: 1, count: 5}.")
    if seeds["count"] > MAX_SEEDS:
        raise ValueError(f"the limit is {MAX_SEEDS:,} seeds.")
    return list(range(seeds["first"], seeds["first"] + seeds["count"]))


def _as_mapping(entries: object) -> object:
    """A section may list bare names, and a name may stand with no settings."""
    if isinstance(entries, list) and all(isinstance(name, str) for name in entries):
        return {name: {} for name in each_once(entries)}
    if isinstance(entries, dict):
        return {name: {} if entry is None else entry for name, entry in entries.items()}
    return entries


Name = Annotated[str, AfterValidator(_printable)]
Distinct = Annotated[list[Item], Field(min_length=1), AfterValidator(each_once)]
Section = Annotated[dict[Name, Item], Field(min_length=1), BeforeValidator(_as_mapping)]
Seed = Annotated[int, Field(ge=0, lt=2**32, strict=True)]


class Entry(Schema):
    """`use` defaults to the entry's name. Every other key is one of the component's settings."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, JsonValue] = Field(init=False)

    use: str | None = None
    about: str = ""


class CorruptionEntry(Entry):
    levels: Distinct[Level]


class SweptEntry(Entry):
    sweep: dict[str, Annotated[list[JsonValue], Field(min_length=1)]] = {}
    """Values of its settings. The entry stands for one entry at each combination."""


class LearnerEntry(SweptEntry):
    tune: dict[str, Annotated[list[JsonValue], Field(min_length=1)]] = {}


class TierPlan(Schema):
    """Each list narrows the protocol's own, after `overrides` is merged into it."""

    seeds: Annotated[Distinct[Seed], BeforeValidator(_counted)]
    worlds: Distinct[str] | None = None
    corruptions: Distinct[str] | None = None
    levels: Distinct[Level] | None = None
    learners: Distinct[str] | None = None
    overrides: dict[str, Any] = {}


class Body(Schema):
    """What a tier may override."""

    title: str = ""
    previously_seen: bool = False
    deviations: list[str] = []
    budget: dict[str, JsonValue] = {}
    worlds: Section[SweptEntry]
    corruptions: Section[CorruptionEntry] = Field({"clean": {"levels": [0]}}, validate_default=True)
    learners: Section[LearnerEntry]
    metrics: Section[Entry] = Field({"point": {}, "law": {}}, validate_default=True)
    matched_size: list[tuple[str, str]] = []
    tuning_metric: str | None = None
    multiplicity: Multiplicity | None = None
    tolerance: Tolerance = Tolerance()
    gates: Annotated[list[dict[str, Any]], Field(max_length=200)] = []


class Added(Schema):
    """Worlds and learners that join the confirmatory run after its verdict."""

    worlds: Annotated[dict[Name, SweptEntry], BeforeValidator(_as_mapping)] = {}
    learners: Annotated[dict[Name, LearnerEntry], BeforeValidator(_as_mapping)] = {}


class Protocol(Body):
    tiers: dict[DeclaredTier, TierPlan] = Field(min_length=1)
    added: Added = Added()
