"""`experiments.json`, `claims.json` and `portfolio.yaml`, derived from papers and records."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import yaml

from unitmech.errors import InputError
from unitmech.evidence.gates.results import GateResult
from unitmech.evidence.ledger.claims import ClaimStatus, claim_statuses
from unitmech.evidence.ledger.ledger import Ledger, Run, open_ledger
from unitmech.evidence.ledger.records import (
    NewerFormatError,
    Reproduction,
    Stored,
    read_json,
    refuse_newer,
    sole_writer,
    to_json,
)
from unitmech.evidence.measurements import Firewall
from unitmech.evidence.protocol.loading import list_papers, select_papers
from unitmech.evidence.protocol.paper import Assumptions, Paper, Provenance, Theorem, load_paper
from unitmech.files import write_text
from unitmech.project import Project
from unitmech.schema import Schema
from unitmech.yamlfile import read_yaml

REDERIVE = "Derive it again with `unitmech status --refresh`."
VIEWS = ("experiments.json", "claims.json")


class RunView(Schema):
    id: str
    experiment: str
    tier: str
    attempt: int | None
    adds_to: str | None = None
    """The finished run to which these cells were added, after its verdict."""
    cells_planned: int
    cells_complete: int
    firewall: Firewall
    previously_seen: bool
    deviations: list[str]
    reproduction: Reproduction | None
    gates: list[GateResult]


class ExperimentsView(Stored):
    paper: str
    runs: list[RunView]


class ClaimsView(Stored):
    paper: str
    claims: list[ClaimStatus]
    non_claims: list[str]
    assumptions: Assumptions
    theorems: list[Theorem]
    provenance: list[Provenance]


class PortfolioEntry(Schema):
    role: str
    maturity: str
    boundary: str
    runs: list[str]


class Portfolio(Stored):
    papers: dict[str, PortfolioEntry]


def claims_view(paper: Paper, ledger: Ledger) -> ClaimsView:
    return ClaimsView(
        paper=ledger.paper,
        claims=claim_statuses(paper, ledger),
        non_claims=paper.non_claims,
        assumptions=paper.assumptions,
        theorems=paper.theorems,
        provenance=paper.provenance,
    )


def paper_views(paper: Paper, ledger: Ledger) -> dict[Path, Stored]:
    runs = ExperimentsView(paper=ledger.paper, runs=[_run_view(run) for run in ledger.runs])
    views = (runs, claims_view(paper, ledger))
    return {ledger.folder / name: view for name, view in zip(VIEWS, views, strict=True)}


def portfolio(papers: Mapping[str, tuple[Paper, Ledger]]) -> Portfolio:
    entries = {
        name: PortfolioEntry(
            role=paper.role,
            maturity=paper.maturity,
            boundary=paper.boundary,
            runs=[run.id for run in ledger.runs],
        )
        for name, (paper, ledger) in papers.items()
    }
    return Portfolio(papers=entries)


def portfolio_path(project: Project) -> Path:
    return project.ledgers / "portfolio.yaml"


def open_papers(project: Project, only: str | None = None) -> dict[str, tuple[Paper, Ledger]]:
    names = select_papers(list_papers(project), only)
    return {name: (load_paper(project, name), open_ledger(project, name)) for name in names}


def read_view(path: Path) -> object:
    if path.suffix == ".json":
        return read_json(path, REDERIVE)
    try:
        view = read_yaml(path)
    except InputError as error:
        raise InputError(f"{error} {REDERIVE}") from None
    refuse_newer(view, path)
    return view


def check_views(project: Project, *papers: str) -> None:
    """Refuse to go on beside a view that is damaged, or newer than this version."""
    views = [project.ledgers / paper / name for paper in papers for name in VIEWS]
    for path in (*views, portfolio_path(project)):
        if path.exists():
            read_view(path)


def refresh_views(project: Project, repair: bool = False) -> None:
    """With `repair`, views that are damaged or hold merge conflicts are replaced too."""
    with sole_writer(project):
        papers = open_papers(project)
        views = {k: v for pair in papers.values() for k, v in paper_views(*pair).items()}
        views[portfolio_path(project)] = portfolio(papers)
        for path in filter(Path.exists, views):
            try:
                read_view(path)
            except InputError as error:
                if not repair or isinstance(error, NewerFormatError):
                    raise
        for path, view in views.items():
            write_text(path, as_text(view))
        # What a paper with no records leaves behind when its folder is renamed or removed.
        for folder in project.ledgers.glob("*/"):
            if folder.name not in papers and {path.name for path in folder.iterdir()} == {*VIEWS}:
                shutil.rmtree(folder)


def as_text(view: Stored) -> str:
    value = view.model_dump(mode="json")
    if not isinstance(view, Portfolio):
        return to_json(value)
    heading = "# Derived from each paper.yaml and the run records. Do not edit.\n"
    return heading + yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=100)


def _run_view(run: Run) -> RunView:
    record = run.record
    shared = {name: value for name, value in record if name in RunView.model_fields}
    attempt = record.lock.attempt if record.lock else None
    own = {"adds_to": record.design.adds_to, "deviations": record.design.deviations}
    return RunView.model_validate({"id": run.id, "attempt": attempt, **own, **shared})
