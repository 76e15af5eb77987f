"""The papers and their runs, read from the ledgers and indexed for the pages."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from pathlib import Path
from statistics import fmean, median

from unitmech.component import Source, Use
from unitmech.errors import InputError
from unitmech.evidence.gates.results import GateResult
from unitmech.evidence.ledger.claims import ClaimStatus, claim_statuses, verdict_of
from unitmech.evidence.ledger.ledger import Ledger, Run
from unitmech.evidence.ledger.outcome import headline_metric
from unitmech.evidence.ledger.views import open_papers
from unitmech.evidence.measurements import CellResult, Example, Measurements
from unitmech.evidence.numbers import is_averaged, standard_error
from unitmech.evidence.protocol.design import SECTIONS, Design, Traits
from unitmech.evidence.protocol.gates import Setting
from unitmech.evidence.protocol.loading import list_experiments, read_protocol
from unitmech.evidence.protocol.paper import AxisNames, Paper
from unitmech.evidence.protocol.traits import with_traits
from unitmech.project import Project
from unitmech.registry import Better
from unitmech.report.charts import Pen, pen
from unitmech.report.labels import query_name
from unitmech.schema import Schema

Statistic = Callable[[Sequence[float]], float | None]

_FEATURED = 2
RECORDED_TIERS = ("confirmatory", "development")


class Prose(Schema):
    """A protocol's title and `about` texts, which may be reworded after a run is recorded."""

    title: str = ""
    abouts: dict[str, dict[str, tuple[str, str]]] = {}
    """By section and name, each entry's `use` and `about`."""

    @classmethod
    def read(cls, project: Project, paper: str, experiment: str) -> "Prose":
        try:
            protocol = read_protocol(project, paper, experiment)
        except InputError:
            # A protocol that is half written must not hold up the report of recorded runs.
            return cls()
        abouts = {
            section: {
                name: (e.use or name, e.about) for name, e in getattr(protocol, section).items()
            }
            for section in SECTIONS
        }
        return cls(title=protocol.title, abouts=abouts)

    def applied(self, design: Design) -> Design:
        def reworded(section: str, name: str, use: Use) -> Use:
            component, about = self.abouts.get(section, {}).get(name, ("", ""))
            if about and component == use.use:
                return use.model_copy(update={"about": about})
            return use

        return design.with_uses(reworded)


class RunSummary:
    """`first` names the learners to feature in a run with no gate."""

    def __init__(
        self,
        found: Measurements,
        gates: Sequence[GateResult] = (),
        first: Sequence[str] = (),
        sources: Mapping[str, Sequence[Source]] | None = None,
        variables: Mapping[str, AxisNames] | None = None,
    ) -> None:
        self.found, self.design = found, found.design
        self.example = found.example or _no_example(found.design)
        self.sources: Mapping[str, Sequence[Source]] = sources or {}
        self._variables = variables or {}
        self.gates = list(zip(self.design.gates, gates, strict=True))
        self.focus = Setting(self.example.world, self.example.corruption, self.example.level)
        self.metrics = list(dict.fromkeys(name for cell in found.cells for name in cell.metrics))
        self._cells: dict[tuple[Setting, str], list[CellResult]] = defaultdict(list)
        for result in found.cells:
            self._cells[result.cell.setting, result.cell.model].append(result)
        gated = [name for gate in self.design.gates for name in gate.learners()]
        self.learners = list(dict.fromkeys([*gated, *first, *self.design.learners]))
        """Candidates and their rivals first, which fixes each one's colour."""

    @classmethod
    def read(cls, run: Run, prose: Prose, paper: Paper) -> "RunSummary":
        shared = {name: value for name, value in run.record if name in Measurements.model_fields}
        shared["design"] = prose.applied(run.record.design)
        found = Measurements(cells=run.cells(), example=run.example(), **shared)
        return cls(found, run.record.gates, sources=run.record.sources, variables=paper.variables)

    @property
    def metric(self) -> str | None:
        """The metric that the page is about: the first on which a gate compares learners."""
        headline = headline_metric(sorted(self.metrics, key=lambda name: not self.sign(name)))
        gated = (g.metric for g in self.design.gates if g.rivals() or g.metric == headline)
        return next((name for name in gated if name in self.metrics and self.sign(name)), headline)

    def sign(self, metric: str) -> int:
        """What turns the metric into a loss: 1 if lower is better, -1 if higher, else 0."""
        return {"lower": 1, "higher": -1, "neither": 0}[self._traits.better(metric)]

    @cached_property
    def _traits(self) -> Traits:
        """A run of gate version 1 stored none, and its comparisons took lower to be better."""
        if self.design.traits.directions:
            return self.design.traits
        gates = (g for g in self.design.gates if g.rivals() and getattr(g, "low", None) is None)
        directions: dict[str, Better] = {gate.metric: "lower" for gate in gates}
        with suppress(InputError):
            directions |= with_traits(self.design, Path()).traits.directions
        return Traits(directions=directions)

    @cached_property
    def averaged(self) -> list[str]:
        """The metrics that are given as means over seeds, such as biases and coverages."""
        cells = self.found.cells
        return [
            name
            for name in self.metrics
            if is_averaged(name, (cell.metrics[name] for cell in cells if name in cell.metrics))
        ]

    def statistic(self, metric: str) -> str:
        return "mean" if metric in self.averaged else "median"

    def axis_names(self) -> tuple[str, str]:
        """Of the example's query and outcome: as the paper names them, or else their columns."""
        kind, given = self.example.kind, self._variables.get(self.focus.world, AxisNames())
        settings = self.design.worlds[self.focus.world].settings
        made = "simulated " if kind == "dose" and self.example.oracle else ""
        query = settings.get("dose") or made + query_name(kind)
        outcome = settings.get("outcome") or settings.get("target") or f"{made}outcome"
        return given.query or str(query), given.outcome or str(outcome)

    def featured(self, series: str = "") -> list[str]:
        """The first learners that get a panel each, among those whose example has `series`."""
        examples = self.example.learners
        names = [name for name in self.learners if name in examples]
        names = [name for name in names if not series or series in examples[name].figures]
        return names[:_FEATURED]

    def series(self, learner: str, name: str) -> list[float]:
        """What a metric's `illustrate` stored as a list of numbers, or nothing."""
        return _numbers(self.example.learners[learner].figures.get(name))

    def table(self, learner: str, name: str) -> list[list[float]]:
        """The same, for a list of such lists."""
        stored = self.example.learners[learner].figures.get(name)
        return [_numbers(row) for row in stored] if isinstance(stored, list) else []

    def pen(self, learner: str) -> Pen:
        return pen(self.learners.index(learner))

    def values(self, metric: str, setting: Setting, learner: str) -> list[float]:
        """One a seed, less the cells that failed or have no finite value."""
        found = (cell.metrics.get(metric) for cell in self._cells.get((setting, learner), ()))
        return [value for value in found if value is not None and isfinite(value)]

    def median(self, metric: str, setting: Setting, learner: str) -> float | None:
        return self._over_seeds(median, metric, setting, learner)

    def mean(self, metric: str, setting: Setting, learner: str) -> float | None:
        return self._over_seeds(fmean, metric, setting, learner)

    def standard_error(self, metric: str, setting: Setting, learner: str) -> float | None:
        return self._over_seeds(standard_error, metric, setting, learner)

    def typical(self, metric: str, setting: Setting, learner: str) -> float | None:
        """The metric's own `statistic`."""
        return (self.mean if metric in self.averaged else self.median)(metric, setting, learner)

    def pooled(self, metric: str, settings: Sequence[Setting], learner: str) -> float | None:
        """The median of the settings' typical values, if each has one."""
        values = [self.typical(metric, setting, learner) for setting in settings]
        known = [value for value in values if value is not None]
        return median(known) if known and len(known) == len(values) else None

    def _over_seeds(
        self, statistic: Statistic, metric: str, setting: Setting, learner: str
    ) -> float | None:
        """None unless every seed has a value: the survivors alone would flatter a learner."""
        values = self.values(metric, setting, learner)
        return statistic(values) if len(values) == len(self.design.seeds) else None


def _no_example(design: Design) -> Example:
    """Imported scores come with no test unit, and so with no learner's answer to draw."""
    place = dict(zip(Setting._fields, design.focus(), strict=True), seed=design.seeds[0])
    unit = {"evidence": [], "query": [], "outcome": 0, "outcome_public": False, "learners": {}}
    return Example.model_validate({"kind": "table", **place, **unit})


def _numbers(stored: object) -> list[float]:
    values = stored if isinstance(stored, list) else []
    return values if all(isinstance(value, int | float) for value in values) else []


@dataclass(frozen=True)
class PaperEvidence:
    """`prose` has each experiment that is declared or has a run."""

    name: str
    paper: Paper
    ledger: Ledger
    prose: dict[str, Prose]
    about: str = ""
    """What the project says of itself."""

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

    def summary(self, run: Run) -> RunSummary:
        if run.id not in self._read:
            self._read[run.id] = RunSummary.read(run, self.prose[run.record.experiment], self.paper)
        return self._read[run.id]

    def with_additions(self, run: Run) -> RunSummary | None:
        """The run's cells and the latest of those added after its verdict, if there are any."""
        if not (added := self.ledger.added_to(run)):
            return None
        found = self.summary(run).found
        design, cells = found.design, {result.cell: result for result in found.cells}
        for later in added:
            own = later.record.design
            worlds, learners = design.worlds | own.worlds, design.learners | own.learners
            design = design.model_copy(update={"worlds": worlds, "learners": learners})
            cells |= {result.cell: result for result in later.cells()}
        whole = found.model_copy(update={"design": design, "cells": list(cells.values())})
        return RunSummary(whole, run.record.gates)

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
            return run.record.tier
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
    def _read(self) -> dict[str, RunSummary]:
        return {}


def read_papers(project: Project) -> list[PaperEvidence]:
    """The papers of the project's main job come first."""
    declared, papers = list_experiments(project), []
    path = project.papers.parent / "about.txt"
    about = path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""
    for name, (paper, ledger) in open_papers(project).items():
        experiments = {run.record.experiment for run in ledger.runs}
        experiments |= {experiment for owner, experiment in declared if owner == name}
        prose = {e: Prose.read(project, name, e) for e in sorted(experiments)}
        papers.append(PaperEvidence(name, paper, ledger, prose, about))
    main = [target.split("/")[0] for target in project.config.default]
    return sorted(papers, key=lambda evidence: [*main, evidence.name].index(evidence.name))


def attempt_of(run: Run) -> int:
    return run.record.lock.attempt if run.record.lock else 0
