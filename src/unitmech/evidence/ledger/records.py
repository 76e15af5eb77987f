"""What is stored for good, and how it is read: locks, run records and amendments.

A stored file is never rewritten, so a field added here needs a default that keeps the old meaning.
"""

import json
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from unitmech.component import Source
from unitmech.errors import InputError
from unitmech.evidence.gates.results import GateResult, Power, Verdict
from unitmech.evidence.measurements import Firewall, WorldSummary
from unitmech.evidence.protocol.design import Design
from unitmech.files import digest
from unitmech.project import Project
from unitmech.schema import Schema, SchemaT, validate

FORMAT = 1


class Stored(Schema):
    format: Literal[1] = 1


class Lock(Stored):
    digest: str
    """Covers every other field but `reference`."""
    reference: str = ""
    """Where the digest was posted."""
    gate_version: int
    attempt: int
    supersedes: str | None
    """The digest of the previous attempt's lock."""
    time: str
    commit: str | None
    code: str
    libraries: dict[str, str]
    sources: dict[str, list[Source]]
    previously_seen: bool
    """Declared so, or earlier runs scored rows of the same real data."""
    claims: dict[str, str]
    """The statement of each claim that a gate serves."""
    power: list[Power]
    world_code: dict[str, str] | None = None
    """A digest of each plug-in world's source. None if seeds were fresh only in its experiment."""
    earlier: dict[str, str]
    """The paper's ledger at the time: what was seen before the freeze."""
    design: Design

    def stored(self) -> dict[str, Any]:
        """The fields that it was read with, and none that the schema has gained since."""
        return self.model_dump(mode="json", exclude_unset=True)

    def anonymous(self) -> dict[str, Any]:
        """As records and bundles hold it: the reference could name the author."""
        return self.stored() | {"reference": ""}

    def content_digest(self) -> str:
        return digest(self.anonymous() | {"digest": ""})


class GateAgreement(Schema):
    claim: str
    recorded: float | None
    reproduced: float | None
    allowed: float
    recorded_verdict: Verdict
    reproduced_verdict: Verdict
    outcome: Literal["agrees", "borderline", "disagrees"]


class Reproduction(Schema):
    """A later run beside the run of record."""

    of: str
    agrees: bool
    identical: bool
    """Every cell is equal in every stored digit."""
    same_code: bool
    same_environment: bool
    typical_change: float
    """The median over cells of the largest relative change in a metric."""
    gates: list[GateAgreement]


class Record(Stored):
    """One run. Its id ends with the start of the SHA-256 of its file."""

    paper: str
    experiment: str
    tier: Literal["development", "confirmatory", "added"]
    gate_version: int
    gates: list[GateResult]
    cells_planned: int
    cells_complete: int
    firewall: Firewall
    faults: list[str]
    previously_seen: bool
    reproduction: Reproduction | None
    code: str
    environment: dict[str, str]
    digests: dict[str, str]
    """The SHA-256 of each other file in the run's folder."""
    earlier: dict[str, str]
    """The SHA-256 of each run record and amendment that the paper had before, by id."""
    sources: dict[str, list[Source]]
    world_code: dict[str, str] | None = None
    """A digest of each plug-in world's source, which identifies it under any file name."""
    worlds: dict[str, WorldSummary]
    design: Design
    lock: Lock | None

    @property
    def is_of_record(self) -> bool:
        """Whether it is a first run under a lock, and so holds an attempt's verdicts."""
        return self.lock is not None and self.reproduction is None

    def sources_in(self, worlds: Container[str]) -> dict[str, list[Source]]:
        return {world: own for world, own in self.sources.items() if world in worlds}

    def unlike(self, environment: Mapping[str, str]) -> str:
        """Why the same code need not give this run's bits in `environment`. Empty if it must.

        `environment` lists what some of the cells depend on. Other libraries do not count.
        """
        if self.environment.get("device") != "cpu":
            return "a GPU need not repeat a fit"
        if "instructions" not in self.environment:
            return "its record does not state the CPU's instruction set"
        if any(use.use == "command" for use in self.design.learners.values()):
            return "its record does not state what a command depends on"
        names = [name for name, own in environment.items() if self.environment.get(name) != own]
        return f"this environment differs in {', '.join(names)}" if names else ""


class Names(Stored):
    """A renamed paper's earlier names, which its records and locks still bear."""

    former: list[str]


class Amendment(Stored):
    """Withdraws the verdict of the attempt that `amends` froze, or opens the next attempt."""

    paper: str
    experiment: str
    action: Literal["new_attempt", "withdraw"]
    reason: str
    time: str
    differences: list[str] = []
    never_ran: bool = False
    """The author declares that the amended attempt never ran, which leaves its seeds fresh."""
    earlier: dict[str, str]
    amends: Lock
    opens: Lock | None = None


class NewerFormatError(InputError):
    """A later version of unitmech wrote the file."""


def to_json(value: object) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def read_json(path: Path, fix: str = "Restore it from git.") -> Any:
    try:
        value = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. {fix}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is truncated or damaged ({error}). {fix}") from None
    refuse_newer(value, path)
    return value


def read_stored(schema: type[SchemaT], path: Path) -> SchemaT:
    return validate(schema, read_json(path), str(path))


def refuse_newer(value: object, path: Path) -> None:
    found = value.get("format") if isinstance(value, dict) else None
    if isinstance(found, int) and found > FORMAT:
        raise NewerFormatError(
            f"{path} has format {found}, and this unitmech reads up to {FORMAT}. Upgrade unitmech."
        )


@contextmanager
def sole_writer(project: Project) -> Iterator[None]:
    """One writer at a time. The kernel frees the lock of a writer that is killed."""
    from filelock import FileLock  # Slow to import, and readers have no use for it.

    project.results.mkdir(parents=True, exist_ok=True)
    with FileLock(project.results / "ledgers.lock", is_singleton=True):
        yield
