"""An experiment's page."""

from unitmech.evidence.ledger.ledger import Run
from unitmech.report.blocks import (
    Badge,
    Entry,
    Link,
    Noted,
    Page,
    Section,
    Table,
    Text,
)
from unitmech.report.findings import claim_finding, claims_of, verdict
from unitmech.report.pages import SITE
from unitmech.report.reading import PaperEvidence, attempt_of
from unitmech.report.sections import history, setup
from unitmech.report.sections.calibration import calibration
from unitmech.report.sections.effects import effects
from unitmech.report.sections.errors import errors
from unitmech.report.sections.gates import gates
from unitmech.report.sections.latent import latent
from unitmech.report.sections.published import published
from unitmech.report.sections.unit import unit
from unitmech.report.terms import status_badge


def experiment_page(evidence: PaperEvidence, experiment: str) -> Page:
    title, run = evidence.titles[experiment], evidence.main_run(experiment)
    trail: list[Link | str] = [
        Link(SITE, "../../index.html"),
        Link(evidence.paper.title, "../index.html"),
        experiment,
    ]
    record = [published(evidence, experiment), history.attempts(evidence, experiment)]
    if run is None:
        command = Text(f"To run it: snakemake --config run={evidence.name}/{experiment}")
        sentence = "This experiment is declared, and has no recorded run."
        return Page(title, sentence, record, [Badge("not run", "neutral")], [command], trail)
    shown = evidence.shown(run)
    sections = [
        *(
            part(shown)
            for part in (unit, setup.steps, setup.corruptions, setup.worlds, setup.learners)
        ),
        gates(evidence, run),
        *(part(shown) for part in (errors, effects, latent, calibration)),
        *record,
        history.scope(evidence, run),
        Section("origin", "Where the numbers come from", [history.origin(run)]),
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
