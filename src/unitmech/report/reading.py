"""The papers and their ledgers, arranged by experiment."""

from dataclasses import dataclass
from functools import cached_property

from unitmech.evidence.ledger.claims import ClaimStatus, claim_statuses, verdict_of
from unitmech.evidence.ledger.ledger import Ledger, Run
from unitmech.evidence.ledger.views import open_papers
from unitmech.evidence.protocol.loading import list_experiments, protocol_path
from unitmech.evidence.protocol.paper import Paper
from unitmech.project import Project
from unitmech.report.descriptions import Prose
from unitmech.report.shown import Shown

RECORDED_TIERS = ("confirmatory", "development")


@dataclass(frozen=True)
class PaperEvidence:
    """`prose` has each experiment that is declared or has a run."""

    name: str
    paper: Paper
    ledger: Ledger
    prose: dict[str, Prose]

    @cached_property
    def titles(self) -> dict[str, str]:
        recorded = {run.record.experiment: run.record.design.title for run in self.ledger.runs}
        return {name: own.title or recorded.get(name) or name for name, own in self.prose.items()}

    @cached_property
    def claims(self) -> dict[str, ClaimStatus]:
        return {claim.id: claim for claim in claim_statuses(self.paper, self.ledger)}

    def run(self, experiment: str, tier: str) -> Run | None:
        """The latest attempt's run of record, or the latest development run."""
        runs = self.ledger.runs_of(experiment, tier)
        firsts = [run for run in runs if run.record.reproduction is None]
        if tier == "development":
            return firsts[-1] if firsts else None
        return max(firsts, key=attempt_of, default=None)

    def main_run(self, experiment: str) -> Run | None:
        return self.run(experiment, "confirmatory") or self.run(experiment, "development")

    def shown(self, run: Run) -> Shown:
        if run.id not in self._read:
            self._read[run.id] = Shown.read(run, self.prose[run.record.experiment])
        return self._read[run.id]

    def status(self, claim: str, run: Run) -> str:
        """The run's verdict, unless the ledger has since withdrawn, disputed or replaced it."""
        caveat = self.caveat(run)
        if caveat in ("withdrawn", "superseded"):
            return caveat
        attempts = self.claims[claim].attempts if claim in self.claims else []
        own = next((attempt.status for attempt in attempts if run.id in attempt.runs), None)
        return own or verdict_of(claim, run) or "open"

    def caveat(self, run: Run) -> str:
        """Why the run's numbers support no claim. Empty if they stand."""
        lock = run.record.lock
        if lock is None:
            return "development"
        if self.ledger.withdrawal(lock):
            return "withdrawn"
        if self.ledger.locks_of(run.record.experiment)[-1].attempt > lock.attempt:
            return "superseded"
        if any(gate.verdict == "invalid" for gate in run.record.gates):
            return "invalid"
        attempts = (attempt for claim in self.claims.values() for attempt in claim.attempts)
        disputed = any(a.status == "disputed" and a.lock == lock.digest for a in attempts)
        return "disputed" if disputed else ""

    def statement(self, claim: str, run: Run) -> str:
        """As it was frozen, if it was."""
        frozen = run.record.lock.claims if run.record.lock else {}
        return frozen.get(claim) or self.paper.statements().get(claim, "")

    @cached_property
    def _read(self) -> dict[str, Shown]:
        return {}


def read_papers(project: Project) -> list[PaperEvidence]:
    """The papers of the project's main job come first."""
    declared, papers = list_experiments(project), []
    for name, (paper, ledger) in open_papers(project).items():
        experiments = {run.record.experiment for run in ledger.runs}
        experiments |= {experiment for owner, experiment in declared if owner == name}
        prose = {e: Prose.read(protocol_path(project, name, e)) for e in sorted(experiments)}
        papers.append(PaperEvidence(name, paper, ledger, prose))
    main = [target.split("/")[0] for target in project.config.default]
    return sorted(papers, key=lambda evidence: [*main, evidence.name].index(evidence.name))


def attempt_of(run: Run) -> int:
    return run.record.lock.attempt if run.record.lock else 0
