"""`paper.yaml`: what a paper asks, assumes and claims. It holds no status and no result of ours."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field, field_validator

from unitmech.errors import InputError, suggest
from unitmech.evidence.protocol.gates import Aggregate
from unitmech.project import Project
from unitmech.schema import Schema, each_once, validate
from unitmech.yamlfile import read_yaml


class Assumptions(Schema):
    modelling: list[str] = []
    identification: list[str] = []
    support: list[str] = []
    coupling: list[str] = []
    """How event noise is coupled across worlds."""


class FiveQuestions(Schema):
    """Each needs an answer, and "not applicable" is one."""

    unit: str
    """What is the actual unit?"""
    evidence: str
    """What does the evidence reveal?"""
    abduction: str
    """Which abduction family is used?"""
    query: str
    """Which query enters the mechanism?"""
    fixed: str
    """What stays fixed in a same-token counterfactual?"""


class Claim(Schema):
    id: str = Field(min_length=1)
    statement: str
    experiments: list[str] = []
    """Experiments that must each have a verdict before the claim can be confirmed."""
    central: bool = False
    """The report puts it first."""
    note: str = ""
    """What a reader must know beside the verdict. It is not frozen, and changes no status."""
    open_because: str = ""
    """What the claim still waits for. The report shows it while the claim is open."""


class Theorem(Schema):
    id: str
    statement: str
    kind: Literal["active_method", "bayesian_special_case", "theory_only", "to_revise"]
    numerical_check: str | None = None
    """A test or an experiment that illustrates it. That is no proof."""


class GateFigure(Schema):
    """A field of our gate for `claim`, such as `mean`, `wins` or `contrasts.gap.median`."""

    claim: str
    field: str = "mean"


class CellFigure(Schema):
    """An aggregate over our cells. An axis that is left out is pooled."""

    model: str
    metric: str
    world: str | None = None
    corruption: str | None = None
    level: float | None = None
    aggregate: Aggregate = "mean"


class Provenance(Schema):
    """A published figure, or another paper's run. It never changes a status."""

    label: str
    source: str
    value: float | str | None = None
    interval: tuple[float, float] | None = None
    out_of: int | None = None
    """For a count, as in 4 wins out of 10."""
    run: str | None = None
    """Another paper's run, as `paper/id`."""
    experiment: str | None = None
    tier: Literal["development", "confirmatory"] = "confirmatory"
    gate: GateFigure | None = None
    cells: CellFigure | None = None


class AxisNames(Schema):
    """The names and units of a world's variables, for the axes of plots."""

    query: str = ""
    outcome: str = ""


class Paper(Schema):
    title: str
    question: str
    estimand: str
    role: str = "independent"
    maturity: str = "draft"
    boundary: str = ""
    """One sentence on where the paper's evidence stops."""
    five_questions: FiveQuestions | None = None
    assumptions: Assumptions = Assumptions()
    claims: list[Claim] = []
    non_claims: list[str] = []
    theorems: list[Theorem] = []
    provenance: list[Provenance] = []
    variables: dict[str, AxisNames] = {}
    """By world."""

    @field_validator("claims")
    @classmethod
    def _distinct_ids(cls, claims: list[Claim]) -> list[Claim]:
        each_once([claim.id for claim in claims])
        return claims

    def statements(self) -> dict[str, str]:
        return {claim.id: claim.statement for claim in self.claims}


def load_paper(project: Project, paper: str) -> Paper:
    path = project.papers / paper / "paper.yaml"
    if not path.exists():
        raise InputError(f"{path} is missing. Write it: it declares the question and the claims.")
    return validate(Paper, read_yaml(path), str(path))


def check_claims(project: Project, paper: str, claims: Iterable[str]) -> None:
    """A gate may serve only a claim of its own paper."""
    declared = load_paper(project, paper).statements()
    for claim in claims:
        if claim not in declared:
            advice = suggest(claim, declared) if declared else ""
            raise InputError(
                f"gates: claim: {paper}/paper.yaml declares no claim {claim!r}. Add it there. "
                + advice
            )
