"""The status of each claim, derived from the records. Nobody types one."""

from collections.abc import Iterable
from typing import Literal

from unitmech.evidence.gates.results import Verdict, claim_verdict
from unitmech.evidence.ledger.ledger import Ledger, Run
from unitmech.evidence.ledger.records import Lock
from unitmech.evidence.protocol.gates import Basis
from unitmech.evidence.protocol.paper import Claim, Paper
from unitmech.registry import Replicates
from unitmech.schema import Schema

Status = Literal[Verdict, "disputed", "withdrawn", "open"]

# A claim needs all of its gates and experiments, so it takes the first of these that any has.
_PRECEDENCE: tuple[Status, ...] = (
    "invalid", "disputed", "not_confirmed", "incomplete", "withdrawn", "open", "confirmed",
)  # fmt: skip


class Attempt(Schema):
    experiment: str
    attempt: int
    lock: str
    status: Status
    verdict: Verdict | None
    """The verdict of record, which a dispute or a withdrawal leaves listed."""
    basis: list[Basis] = []
    """The kinds of evidence that its gates gave."""
    replicates: list[Replicates] = []
    """What their tests took the seeds to be."""
    runs: list[str]
    reproductions: list[str]
    added: list[str] = []
    """Runs of cells that were added after the verdict. They support nothing."""
    previously_seen: bool
    imported: bool = False
    """Whether another tool made its scores."""
    reason: str
    """Why the attempt was opened, if it is not the first."""
    differences: list[str]
    withdrawal: str
    """Why its verdict was withdrawn, if it was."""


class ClaimStatus(Schema):
    id: str
    statement: str
    status: Status
    basis: list[Basis] = []
    """The kinds of evidence that the status rests on."""
    imported: bool = False
    """Whether any of it is another tool's scores."""
    evidence: list[str]
    """The confirmatory runs that the status rests on."""
    attempts: list[Attempt]
    diagnostics: list[str]
    """Development runs with a gate for the claim. They support nothing."""

    @property
    def previously_seen(self) -> bool:
        return any(attempt.previously_seen and attempt.runs for attempt in _latest(self.attempts))

    def labels(self) -> list[str]:
        """What must stand wherever the status does."""
        return ["previously seen data"] * self.previously_seen + ["imported scores"] * self.imported

    @property
    def qualifier(self) -> str:
        """The labels, as they follow a status in a line of text."""
        return f" ({', '.join(self.labels())})" if self.labels() else ""


def claim_statuses(paper: Paper, ledger: Ledger) -> list[ClaimStatus]:
    """A claim that was tested stands as it was frozen, even if `paper.yaml` rewords or drops it."""
    locks = ledger.locks()
    tested = {name: text for lock in locks for name, text in lock.claims.items()}
    claims = {claim.id: claim for claim in paper.claims}
    for name, statement in tested.items():
        experiments = claims[name].experiments if name in claims else []
        claims[name] = Claim(id=name, statement=statement, experiments=experiments)
    return [_claim_status(claim, ledger, locks) for claim in claims.values()]


def _latest(attempts: list[Attempt]) -> list[Attempt]:
    """Each experiment's last attempt."""
    last = {attempt.experiment: attempt.attempt for attempt in attempts}
    return [attempt for attempt in attempts if attempt.attempt == last[attempt.experiment]]


def _claim_status(claim: Claim, ledger: Ledger, locks: list[Lock]) -> ClaimStatus:
    attempts = [_attempt(claim.id, lock, ledger) for lock in locks if claim.id in lock.claims]
    current = _latest(attempts)
    statuses = [attempt.status for attempt in current]
    if not current or set(claim.experiments) - {attempt.experiment for attempt in current}:
        statuses.append("open")
    development = (run for run in ledger.runs if run.record.tier == "development")
    return ClaimStatus(
        id=claim.id,
        statement=claim.statement,
        status=_weakest(statuses),
        basis=sorted({basis for attempt in current for basis in attempt.basis}),
        imported=any(attempt.imported for attempt in current),
        evidence=[run for attempt in current for run in attempt.runs + attempt.reproductions],
        attempts=attempts,
        diagnostics=[run.id for run in development if verdict_of(claim.id, run)],
    )


def _attempt(claim: str, lock: Lock, ledger: Ledger) -> Attempt:
    runs = [run for run in ledger.runs_under(lock) if run.record.tier == "confirmatory"]
    # Two people may each make a first run before they merge.
    firsts = [run for run in runs if run.record.reproduction is None]
    verdicts = [verdict_of(claim, run) for run in firsts]
    gates = [gate for run in firsts for gate in run.record.gates if gate.claim == claim]
    amendments = [entry.record for entry in ledger.amendments]
    opening = next((a for a in amendments if a.opens and a.opens.digest == lock.digest), None)
    withdrawal = ledger.withdrawal(lock)
    verdict = verdicts[0] if verdicts else None
    status: Status = verdict or "open"
    if len(set(verdicts)) > 1 or any(_disagrees(claim, run) for run in runs):
        status = "disputed"
    return Attempt(
        experiment=lock.design.experiment,
        attempt=lock.attempt,
        lock=lock.digest,
        status="withdrawn" if withdrawal else status,
        verdict=verdict,
        basis=sorted({gate.basis for gate in gates}),
        replicates=sorted({gate.replicates for gate in gates if gate.replicates}),
        runs=[run.id for run in firsts],
        reproductions=[run.id for run in runs if run.record.reproduction],
        added=[added.id for run in firsts for added in ledger.added_to(run)],
        previously_seen=lock.previously_seen,
        imported=lock.design.is_imported,
        reason=opening.reason if opening else "",
        differences=opening.differences if opening else [],
        withdrawal=withdrawal,
    )


def verdict_of(claim: str, run: Run) -> Verdict | None:
    gates = [gate for gate in run.record.gates if gate.claim == claim]
    return claim_verdict(gates) if gates else None


def _disagrees(claim: str, run: Run) -> bool:
    gates = run.record.reproduction.gates if run.record.reproduction else []
    return any(gate.claim == claim and gate.outcome == "disagrees" for gate in gates)


def _weakest(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=_PRECEDENCE.index)
