"""What is stored for good: locks, run records and amendments.

A stored file is never rewritten, so a field added here needs a default that keeps the old meaning.
"""

from typing import Any, Literal

from unitmech.evidence.gates.results import GateResult, Power, Verdict
from unitmech.evidence.measurements import Firewall, WorldSummary
from unitmech.evidence.protocol.design import Design
from unitmech.files import digest
from unitmech.schema import Schema
from unitmech.source import Source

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
    tier: Literal["development", "confirmatory"]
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
    worlds: dict[str, WorldSummary]
    design: Design
    lock: Lock | None

    @property
    def repeats_exactly(self) -> bool:
        """Whether the same code and environment must give the same bits. A GPU need not."""
        return self.environment.get("device") == "cpu"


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
