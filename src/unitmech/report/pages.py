"""The index, a paper's page and an experiment's page."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from unitmech.evidence.gates.conditions import basis_name
from unitmech.evidence.ledger.claims import ClaimStatus
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.numbers import counted, joined
from unitmech.evidence.protocol.gates import Gate
from unitmech.evidence.protocol.paper import Claim
from unitmech.evidence.wording import IMPORTED
from unitmech.report.blocks import (
    Badge,
    Block,
    Bullets,
    Card,
    Entry,
    Facts,
    Link,
    Noted,
    Number,
    Page,
    Pair,
    Section,
    Table,
    Text,
)
from unitmech.report.findings import claim_finding, claims_of, verdict
from unitmech.report.labels import status_badge
from unitmech.report.sections import design, provenance
from unitmech.report.sections.diagnostics import calibration, effects, latent
from unitmech.report.sections.errors import additions, errors
from unitmech.report.sections.example import unit
from unitmech.report.sections.gates import gates
from unitmech.report.sections.ranks import ranks
from unitmech.report.sections.sweeps import sweeps
from unitmech.report.summary import PaperEvidence, attempt_of

SITE = "Evidence"
_QUESTIONS = {
    "unit": "What is the unit?",
    "evidence": "What does the evidence reveal?",
    "abduction": "Which abduction is used?",
    "query": "Which query enters the mechanism?",
    "fixed": "What stays fixed in a counterfactual?",
}
_CLAIMS = ("Claim", "Tested in", "Status")
_FILES = {
    "macros.tex": "Every number, by its key",
    "claims.tex": "The table of claims",
    "sample.tex": "A document with every table and figure",
}
_CHECKS = "A check tests the code, as against a known identity, and is no scientific finding."
_GLOSSARY = [
    (
        "Confirmed",
        "A protocol was frozen, then run on fresh seeds or data, and every condition held.",
    ),
    ("Not confirmed", "That run is complete and a condition failed. It is a finished result."),
    ("Disputed", "A later run of the same frozen protocol was recorded, and it disagrees."),
    ("Open", "The claim's latest attempt has not run, or it has none."),
    ("Statistical test", "The gate allowed for sampling error."),
    ("Exact check", "An identity or a contract, which every cell had to meet."),
    ("Point estimate", "A figure was held to bounds, and its sampling error was not tested."),
    ("Previously seen data", "The rows had been scored before the freeze, so it is no fresh test."),
    ("Imported scores", IMPORTED),
    (
        "Development",
        "A run for diagnosis and tuning. Its numbers are marked, and support no claim.",
    ),
]


def index_page(papers: Sequence[PaperEvidence]) -> Page:
    about = re.split(r"\n\s*\n", papers[0].about.strip()) if papers else []
    runs = [run for evidence in papers for run in evidence.ledger.runs]
    cells = sum(run.record.cells_complete for run in runs)
    size = f"The ledgers hold {counted(len(runs), 'run')} and {counted(cells, 'complete cell')}."
    central = [block for evidence in papers for block in _central(evidence)]
    sections = [
        Section("central", "The central claims", central),
        Section("counts", "Every claim, counted", [_counts(papers), Text(size, aside=True)]),
        *(
            Section(f"paper-{e.name}", e.paper.title, _overview(e), f"{e.name}/index.html")
            for e in papers
        ),
        Section("words", "How to read a status", [Facts("", _GLOSSARY)]),
    ]
    sentence, apart = claim_counts(papers)
    lead = [*(Text(" ".join(text.split())) for text in about), Text(apart, aside=True)]
    return Page("What the evidence shows", sentence, sections, lead=lead)


def claim_counts(papers: Sequence[PaperEvidence]) -> tuple[str, str]:
    """Sentences that count the claims by status, and others that count the checks of the code."""
    split = [_claims_and_checks(evidence) for evidence in papers]
    claims = [claim for own, _ in split for claim in own]
    checks = [check for _, own in split for check in own]
    sentence = f"{counted(len(papers), 'paper')}, with {tally(claims)}."
    if seen := sum(claim.status == "confirmed" and claim.previously_seen for claim in claims):
        sentence += f" Of the confirmed claims, {seen} used data that had been seen before."
    return sentence, f"Counted apart are {tally(checks, 'check')}. {_CHECKS}" if checks else ""


def paper_page(evidence: PaperEvidence) -> Page:
    paper, (claims, checks) = evidence.paper, _claims_and_checks(evidence)
    answers = [(_QUESTIONS[key], answer) for key, answer in paper.five_questions or ()]
    assumed = [Bullets(kind.capitalize(), items) for kind, items in paper.assumptions if items]
    theorems = [
        [t.statement, t.kind.replace("_", " "), t.numerical_check or ""] for t in paper.theorems
    ]
    targets = Table("A numerical check is no proof.", ["Statement", "Kind", "Check"], theorems)
    limits = [Text(f"Where its evidence stops: {paper.boundary}")] if paper.boundary else []
    files = [(meaning, Link(name, name)) for name, meaning in _FILES.items()]
    sections = [
        Section("claims", "Claims", [_claim(evidence, claim) for claim in claims]),
        Section("checks", "Checks of the code", [_claim(evidence, claim) for claim in checks]),
        Section("experiments", "Experiments", [_experiments(evidence)] if evidence.titles else []),
        Section("scope", "What it does not claim", [Bullets("", paper.non_claims), *limits]),
        provenance.published(evidence, None),
        Section("model", "What is estimated", [Text(paper.estimand), Facts("", answers)]),
        Section("assumptions", "Assumptions", [Pair(assumed)] if assumed else []),
        Section("theorems", "Theorem targets", [targets.trimmed()] if theorems else []),
        Section("files", "For the manuscript", [Facts("", files)]),
    ]
    counts = f"This paper has {tally(claims)}."
    if checks:
        counts += f" It also has {tally(checks, 'check')}."
    lead = [Text(counts), Text(f"Its role: {paper.role}. Its stage: {paper.maturity}.", aside=True)]
    trail: list[Link | str] = [Link(SITE, "../index.html"), evidence.name]
    return Page(paper.title, paper.question, sections, lead=lead, trail=trail)


def tally(claims: Iterable[ClaimStatus], noun: str = "claim") -> str:
    counts = Counter(claim.status for claim in claims)
    parts = [f"{counts[status]} {status.replace('_', ' ')}" for status in sorted(counts)]
    return f"{counted(counts.total(), noun)}: {joined(parts)}" if counts else f"no {noun}s"


def claim_badge(claim: ClaimStatus) -> Badge:
    """Its status, with what a reader must know of the evidence behind it."""
    notes = [basis_name(claim.basis)] if claim.basis else []
    return replace(status_badge(claim.status), notes=notes + claim.labels())


def _declared(evidence: PaperEvidence, claim: ClaimStatus) -> Claim:
    """A claim that was tested stays listed, even if `paper.yaml` has dropped it."""
    own = (declared for declared in evidence.paper.claims if declared.id == claim.id)
    return next(own, Claim(id=claim.id, statement=claim.statement))


def _claims_and_checks(evidence: PaperEvidence) -> tuple[list[ClaimStatus], list[ClaimStatus]]:
    """The central ones first. A check's gates all hold every single cell to a bound."""
    claims, checks = list[ClaimStatus](), list[ClaimStatus]()
    for claim in sorted(evidence.claims.values(), key=lambda c: not _declared(evidence, c).central):
        designs = (run.record.design for run in _serving(evidence, claim.id))
        gates = [gate for design in designs for gate in design.gates if gate.claim == claim.id]
        (checks if gates and all(map(_is_identity, gates)) else claims).append(claim)
    return claims, checks


def _is_identity(gate: Gate) -> bool:
    if gate.kind != "check":
        return False
    # Before a gate could be declared exact, it bounded the extreme cell.
    extreme = gate.aggregate in ("min", "max") and not (gate.within_world or gate.against)
    return gate.exact or extreme


def _central(evidence: PaperEvidence) -> list[Card]:
    claims = [claim for claim in evidence.claims.values() if _declared(evidence, claim).central]
    rows: list[list[Entry]] = [
        [
            Noted(claim.statement, " ".join(explanation(evidence, claim))),
            _tested_in(evidence, claim),
            claim_badge(claim),
        ]
        for claim in claims
    ]
    blocks: list[Block] = [Text(evidence.paper.question), Table("", _CLAIMS, rows).trimmed()]
    title = Link(evidence.paper.title, f"{evidence.name}/index.html")
    return [Card(title, None, blocks)] if claims else []


def _counts(papers: Sequence[PaperEvidence]) -> Table:
    split = [_claims_and_checks(evidence) for evidence in papers]
    statuses = sorted({claim.status for claims, _ in split for claim in claims})
    rows: list[list[Entry]] = []
    for evidence, (claims, checks) in zip(papers, split, strict=True):
        counts = Counter(claim.status for claim in claims)
        figures = [*(counts[status] for status in statuses), len(checks)]
        link = Link(evidence.paper.title, f"{evidence.name}/index.html")
        rows.append([link, *(Number(str(count)) if count else "" for count in figures)])
    header = ["Paper", *(status_badge(status).text.capitalize() for status in statuses), "Checks"]
    return Table("", header, rows).trimmed()


def _overview(evidence: PaperEvidence) -> list[Block]:
    def table(claims: list[ClaimStatus], caption: str = "") -> list[Table]:
        rows: list[list[Entry]] = [
            [claim.statement, _tested_in(evidence, claim), claim_badge(claim)] for claim in claims
        ]
        return [Table(caption, _CLAIMS, rows, folded=bool(caption)).trimmed()] if rows else []

    claims, checks = _claims_and_checks(evidence)
    tables: list[Block] = [*table(claims), *table(checks, tally(checks, "check"))]
    return [Text(evidence.paper.question), *(tables or [Text("It makes no claim.", aside=True)])]


def _tested_in(evidence: PaperEvidence, claim: ClaimStatus) -> Link | str:
    experiments = [run.record.experiment for run in _serving(evidence, claim.id)]
    if len(experiments) == 1:
        return Link(experiments[0], f"{evidence.name}/{experiments[0]}/index.html")
    several = Link(counted(len(experiments), "experiment"), f"{evidence.name}/index.html")
    return several if experiments else ""


def _serving(evidence: PaperEvidence, claim: str) -> list[Run]:
    runs = filter(None, map(evidence.main_run, evidence.titles))
    return [run for run in runs if claim in claims_of(run)]


def _claim(evidence: PaperEvidence, claim: ClaimStatus) -> Card:
    experiments = (run.record.experiment for run in _serving(evidence, claim.id))
    links = [Link(f"The experiment {name}", f"{name}/index.html") for name in experiments]
    asides: list[str | Link] = [*explanation(evidence, claim), *links]
    blocks = [Text(claim.statement), *(Text(aside, aside=True) for aside in asides)]
    title = claim.id + " (central)" * _declared(evidence, claim).central
    return Card(title, claim_badge(claim), blocks)


def explanation(evidence: PaperEvidence, claim: ClaimStatus) -> list[str]:
    """What each experiment found, and why the claim is disputed or open."""
    sentences = []
    for run in _serving(evidence, claim.id):
        caveat = evidence.caveat(run)
        article = "an" if caveat == "invalid" else "a"
        note = f" ({article} {caveat} run, which is no evidence)" if caveat else ""
        sentences.append(f"Found{note}: {claim_finding(claim.id, run)}.")
        sentences.append(provenance.dispute(evidence, run, claim.id))
    sentences.append(_declared(evidence, claim).note)
    if claim.status == "open":
        sentences.append(_declared(evidence, claim).open_because or _why_open(evidence, claim))
    return [sentence for sentence in sentences if sentence]


def _why_open(evidence: PaperEvidence, claim: ClaimStatus) -> str:
    latest = {attempt.experiment: attempt for attempt in claim.attempts}
    for attempt in latest.values():
        if attempt.status == "open":
            return f"Attempt {attempt.attempt} of {attempt.experiment} is frozen, and has not run."
    if lacking := [name for name in _declared(evidence, claim).experiments if name not in latest]:
        return f"It still needs a verdict from {joined(lacking)}."
    return "No frozen experiment has tested it yet."


def _experiments(evidence: PaperEvidence) -> Table:
    rows: list[list[Entry]] = []
    for experiment, title in evidence.titles.items():
        run = evidence.main_run(experiment)
        size = (
            [run.record.tier, Number(f"{run.record.cells_complete:,}")] if run else ["not run", ""]
        )
        rows.append([experiment, Link(title, f"{experiment}/index.html"), *size])
    return Table("", ["Experiment", "Question", "Tier", "Cells"], rows).trimmed()


def experiment_page(evidence: PaperEvidence, experiment: str) -> Page:
    title, run = evidence.titles[experiment], evidence.main_run(experiment)
    trail: list[Link | str] = [
        Link(SITE, "../../index.html"),
        Link(evidence.paper.title, "../index.html"),
        experiment,
    ]
    record = [provenance.published(evidence, experiment), provenance.attempts(evidence, experiment)]
    if run is None:
        name = f"{evidence.name}/{experiment}"
        commands: list[Block] = [
            Text(f"To run it: unitmech run --config run={name}"),
            Text(f"For another tool's scores: unitmech record {name} FILE"),
        ]
        sentence = "This experiment is declared, and has no recorded run."
        return Page(title, sentence, record, [Badge("not run", "neutral")], commands, trail)
    summary = evidence.summary(run)
    sections = [
        provenance.disputes(evidence, run),
        *(
            part(summary)
            for part in (unit, design.steps, design.corruptions, design.worlds, design.learners)
        ),
        gates(evidence, run),
        *(part(summary) for part in (errors, sweeps, ranks, effects, latent, calibration)),
        additions(summary, evidence.with_additions(run)),
        *record,
        provenance.scope(evidence, run),
        provenance.origin(run),
    ]
    lead = [_claims(evidence, run)] if run.record.gates else []
    files, labels = provenance.attachments(run), _labels(evidence, run)
    return Page(title, verdict(evidence, run), sections, labels, lead, trail, attachments=files)


def _claims(evidence: PaperEvidence, run: Run) -> Table:
    claims = claims_of(run)
    rows: list[list[Entry]] = []
    for claim in claims:
        # A lone claim's finding is already in the verdict.
        found = f"Found: {claim_finding(claim, run)}." if len(claims) > 1 else ""
        badge = status_badge(evidence.status(claim, run), run.record.tier == "development")
        basis = basis_name(gate.basis for gate in run.record.gates if gate.claim == claim)
        rows.append([Noted(evidence.statement(claim, run), found), replace(badge, notes=[basis])])
    return Table("", ["Claim", "Verdict"], rows)


def _labels(evidence: PaperEvidence, run: Run) -> list[Badge]:
    caveat = evidence.caveat(run)
    labels = [Badge(f"{run.record.tier} tier", "warning" if caveat == "development" else "neutral")]
    if caveat not in ("", "development"):
        labels.append(Badge(caveat, "warning"))
    if attempt_of(run) > 1:
        labels.append(Badge(f"attempt {attempt_of(run)}", "warning"))
    if run.record.previously_seen:
        labels.append(Badge("previously seen data", "neutral"))
    if run.record.design.is_imported:
        labels.append(Badge("imported scores", "warning"))
    return labels
