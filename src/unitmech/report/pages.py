"""The index, a paper's page and an experiment's page."""

from collections import Counter
from collections.abc import Iterable, Sequence

from unitmech.evidence.ledger.claims import ClaimStatus
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.numbers import ABSENT, counted, joined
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
from unitmech.report.sections.errors import errors
from unitmech.report.sections.example import unit
from unitmech.report.sections.gates import gates
from unitmech.report.summary import PaperEvidence, attempt_of

SITE = "Evidence"
_QUESTIONS = {
    "unit": "What is the unit?",
    "evidence": "What does the evidence reveal?",
    "abduction": "Which abduction is used?",
    "query": "Which query enters the mechanism?",
    "fixed": "What stays fixed in a counterfactual?",
}
_FILES = {
    "macros.tex": "Every number, by its key",
    "claims.tex": "The table of claims",
    "sample.tex": "A document with every table and figure",
}
_GLOSSARY = [
    (
        "Confirmed",
        "A protocol was frozen, then run on fresh seeds or data, and every condition held.",
    ),
    ("Not confirmed", "That run is complete and a condition failed. It is a finished result."),
    ("Disputed", "A later run of the same frozen protocol was recorded, and it disagrees."),
    ("Open", "The claim's latest attempt has not run, or it has none."),
    (
        "Development",
        "A run for diagnosis and tuning. Its numbers are marked, and support no claim.",
    ),
]


def index_page(papers: Sequence[PaperEvidence]) -> Page:
    claims = [claim for evidence in papers for claim in evidence.claims.values()]
    runs = [run for evidence in papers for run in evidence.ledger.runs]
    cells = sum(run.record.cells_complete for run in runs)
    size = f"The ledgers hold {counted(len(runs), 'run')} and {counted(cells, 'complete cell')}."
    sections = [
        Section(f"paper-{e.name}", e.paper.title, _overview(e), f"{e.name}/index.html")
        for e in papers
    ]
    sections.append(Section("words", "How to read a status", [Facts("", _GLOSSARY)]))
    sentence = f"{counted(len(papers), 'paper')}, with {tally(claims)}."
    lead: list[Block] = [_counts(papers), Text(size, aside=True)]
    return Page("What the evidence shows", sentence, sections, lead=lead)


def paper_page(evidence: PaperEvidence) -> Page:
    paper = evidence.paper
    answers = [(_QUESTIONS[key], answer) for key, answer in paper.five_questions or ()]
    assumed = [Bullets(kind.capitalize(), items) for kind, items in paper.assumptions if items]
    theorems = [
        [t.statement, t.kind.replace("_", " "), t.numerical_check or ""] for t in paper.theorems
    ]
    checks = Table("A numerical check is no proof.", ["Statement", "Kind", "Check"], theorems)
    limits = [Text(f"Where its evidence stops: {paper.boundary}")] if paper.boundary else []
    files = [(meaning, Link(name, name)) for name, meaning in _FILES.items()]
    sections = [
        Section(
            "claims", "Claims", [_claim(evidence, claim) for claim in evidence.claims.values()]
        ),
        Section("experiments", "Experiments", [_experiments(evidence)] if evidence.titles else []),
        Section("scope", "What it does not claim", [Bullets("", paper.non_claims), *limits]),
        provenance.published(evidence, None),
        Section("model", "What is estimated", [Text(paper.estimand), Facts("", answers)]),
        Section("assumptions", "Assumptions", [Pair(assumed)] if assumed else []),
        Section("theorems", "Theorem targets", [checks.trimmed()] if theorems else []),
        Section("files", "For the manuscript", [Facts("", files)]),
    ]
    standing = f"This paper has {tally(evidence.claims.values())}."
    lead = [Text(standing), Text(f"Role: {paper.role}. Maturity: {paper.maturity}.", aside=True)]
    trail: list[Link | str] = [Link(SITE, "../index.html"), evidence.name]
    return Page(paper.title, paper.question, sections, lead=lead, trail=trail)


def tally(claims: Iterable[ClaimStatus]) -> str:
    counts = Counter(claim.status for claim in claims)
    parts = [f"{counts[status]} {status.replace('_', ' ')}" for status in sorted(counts)]
    return f"{counted(counts.total(), 'claim')}: {joined(parts)}" if counts else "no claims"


def _counts(papers: Sequence[PaperEvidence]) -> Table:
    counts = [Counter(claim.status for claim in e.claims.values()) for e in papers]
    statuses = sorted({status for own in counts for status in own})
    rows: list[list[Entry]] = [
        [
            Link(e.paper.title, f"{e.name}/index.html"),
            *(Number(str(own[s] or ABSENT)) for s in statuses),
        ]
        for e, own in zip(papers, counts, strict=True)
    ]
    return Table("", ["Paper", *(status_badge(s).text.capitalize() for s in statuses)], rows)


def _overview(evidence: PaperEvidence) -> list[Block]:
    rows: list[list[Entry]] = []
    for claim in evidence.claims.values():
        tested = _serving(evidence, claim.id)
        source = Link(counted(len(tested), "experiment"), f"{evidence.name}/index.html#claims")
        if len(tested) == 1:
            experiment = tested[0].record.experiment
            source = Link(experiment, f"{evidence.name}/{experiment}/index.html")
        rows.append([claim.statement, source if tested else "", status_badge(claim.status)])
    table = Table("", ["Claim", "Tested in", "Status"], rows).trimmed()
    return [
        Text(evidence.paper.question),
        table if rows else Text("It makes no claim.", aside=True),
    ]


def _serving(evidence: PaperEvidence, claim: str) -> list[Run]:
    runs = filter(None, map(evidence.main_run, evidence.titles))
    return [run for run in runs if claim in claims_of(run)]


def _claim(evidence: PaperEvidence, claim: ClaimStatus) -> Card:
    blocks: list[Block] = [Text(claim.statement)]
    for run in _serving(evidence, claim.id):
        experiment, caveat = run.record.experiment, evidence.caveat(run)
        article = "an" if caveat == "invalid" else "a"
        note = f" ({article} {caveat} run, which is no evidence)" if caveat else ""
        blocks.append(Text(f"Found{note}: {claim_finding(claim.id, run)}.", aside=True))
        blocks.append(
            Text(Link(f"The experiment {experiment}", f"{experiment}/index.html"), aside=True)
        )
    return Card(claim.id, status_badge(claim.status), blocks)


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
        command = Text(f"To run it: snakemake --config run={evidence.name}/{experiment}")
        sentence = "This experiment is declared, and has no recorded run."
        return Page(title, sentence, record, [Badge("not run", "neutral")], [command], trail)
    summary = evidence.summary(run)
    sections = [
        *(
            part(summary)
            for part in (unit, design.steps, design.corruptions, design.worlds, design.learners)
        ),
        gates(evidence, run),
        *(part(summary) for part in (errors, effects, latent, calibration)),
        *record,
        provenance.scope(evidence, run),
        Section("origin", "Where the numbers come from", [provenance.origin(run)]),
    ]
    lead = [_claims(evidence, run)] if run.record.gates else []
    return Page(title, verdict(evidence, run), sections, _labels(evidence, run), lead, trail)


def _claims(evidence: PaperEvidence, run: Run) -> Table:
    claims = claims_of(run)
    rows: list[list[Entry]] = []
    for claim in claims:
        # A lone claim's finding is already in the verdict.
        found = f"Found: {claim_finding(claim, run)}." if len(claims) > 1 else ""
        badge = status_badge(evidence.status(claim, run), run.record.tier == "development")
        rows.append([Noted(evidence.statement(claim, run), found), badge])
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
    return labels
