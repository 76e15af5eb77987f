"""One run, indexed for the sections that show it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import isfinite
from statistics import fmean, median

from unitmech.component import Source
from unitmech.evidence.gates.results import GateResult
from unitmech.evidence.ledger.ledger import Run
from unitmech.evidence.ledger.outcome import headline_metric
from unitmech.evidence.measurements import CellResult, Measurements
from unitmech.evidence.protocol.gates import Setting
from unitmech.report.charts import Pen, pen
from unitmech.report.descriptions import Prose
from unitmech.report.terms import term

_FEATURED = 2


class Shown:
    """`first` names the learners to feature in a run with no gate."""

    def __init__(
        self,
        found: Measurements,
        gates: Sequence[GateResult] = (),
        first: Sequence[str] = (),
        sources: Mapping[str, Sequence[Source]] | None = None,
    ) -> None:
        self.found, self.design, self.example = found, found.design, found.example
        self.sources: Mapping[str, Sequence[Source]] = sources or {}
        self.gates = list(zip(self.design.gates, gates, strict=True))
        self.focus = Setting(self.example.world, self.example.corruption, self.example.level)
        self.metrics = list(dict.fromkeys(name for cell in found.cells for name in cell.metrics))
        self._cells: dict[tuple[Setting, str], list[CellResult]] = defaultdict(list)
        for result in found.cells:
            self._cells[Setting(*result.cell[:3]), result.cell.model].append(result)
        gated = [name for gate in self.design.gates for name in (gate.candidate, *gate.rivals())]
        self.learners = list(dict.fromkeys([*gated, *first, *self.design.learners]))
        """Candidates and their rivals first, which fixes each one's colour."""

    @classmethod
    def read(cls, run: Run, prose: Prose) -> "Shown":
        shared = {name: value for name, value in run.record if name in Measurements.model_fields}
        shared["design"] = prose.applied(run.record.design)
        found = Measurements(cells=run.cells(), example=run.example(), **shared)
        return cls(found, run.record.gates, sources=run.record.sources)

    @property
    def metric(self) -> str | None:
        """The metric that the page is about: the first error that a gate reads."""
        gated = (gate.metric for gate in self.design.gates if gate.metric in self.metrics)
        return next(filter(self.is_error, gated), headline_metric(self.metrics))

    def is_error(self, metric: str) -> bool:
        """Whether lower is known to be better: by its name, or by what a gate asks."""
        gates = (gate for gate in self.design.gates if gate.metric == metric and gate.rivals())
        return term(metric).is_error or any(g.kind != "check" or g.low is None for g in gates)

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

    def settings(self) -> list[Setting]:
        return [Setting(world, *arm) for world in self.design.worlds for arm in self.design.arms()]

    def values(self, metric: str, setting: Setting, learner: str) -> list[float]:
        """One a seed, less the cells that failed or have no finite value."""
        found = (cell.metrics.get(metric) for cell in self._cells.get((setting, learner), ()))
        return [value for value in found if value is not None and isfinite(value)]

    def median(self, metric: str, setting: Setting, learner: str) -> float | None:
        """None unless every seed has a value: the survivors alone would flatter a learner."""
        values = self.values(metric, setting, learner)
        return median(values) if len(values) == len(self.design.seeds) else None

    def mean(self, metric: str, setting: Setting, learner: str) -> float | None:
        values = self.values(metric, setting, learner)
        return fmean(values) if len(values) == len(self.design.seeds) else None

    def pooled(self, metric: str, settings: Sequence[Setting], learner: str) -> float | None:
        """The median of the settings' medians, if each has one."""
        medians = [self.median(metric, setting, learner) for setting in settings]
        known = [value for value in medians if value is not None]
        return median(known) if known and len(known) == len(medians) else None


def _numbers(stored: object) -> list[float]:
    values = stored if isinstance(stored, list) else []
    return values if all(isinstance(value, int | float) for value in values) else []
