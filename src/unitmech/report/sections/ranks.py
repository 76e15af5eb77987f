"""Average ranks over data sets, with Friedman's test and Nemenyi's critical difference."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, sqrt

from unitmech.evidence.numbers import counted, figure
from unitmech.evidence.protocol.design import ALPHA
from unitmech.evidence.protocol.gates import Setting
from unitmech.report.blocks import Block, Entry, Figure, Number, Section, Table, Text, slug
from unitmech.report.charts import GUIDE, Axis, Chart, Pen, Series
from unitmech.report.labels import arm_name, arm_slug, label_of
from unitmech.report.summary import RunSummary

_FEWEST_WORLDS = 3
_CAPTION = (
    "A bar joins learners that cannot be told apart at the 5% level: their average ranks lie "
    "within the critical difference, or Friedman's test finds no difference at all."
)


@dataclass(frozen=True)
class Ranking:
    ranks: dict[str, float]
    """Each learner's average rank, the best first."""
    friedman_p: float
    critical_difference: float

    @classmethod
    def of(cls, learners: Sequence[str], losses: Sequence[Sequence[float]]) -> "Ranking":
        """`losses` has a row a data set. Tied learners share their ranks."""
        from scipy import stats  # Most pages have no use for it.

        ranks = stats.rankdata(losses, axis=1)
        worlds, count = ranks.shape
        # This form of the statistic corrects for ties, and holds for two learners too.
        centred = ranks - (count + 1) / 2
        statistic = (count - 1) * (centred.sum(0) ** 2).sum() / ((centred**2).sum() or 1)
        quantile = stats.studentized_range.ppf(1 - ALPHA, count, inf) / sqrt(2)
        averages = zip(learners, ranks.mean(0).tolist(), strict=True)
        return cls(
            dict(sorted(averages, key=lambda pair: pair[1])),
            float(stats.chi2.sf(statistic, count - 1)),
            float(quantile) * sqrt(count * (count + 1) / (6 * worlds)),
        )

    def groups(self) -> list[tuple[float, float]]:
        """The first and last ranks of each longest run of learners that cannot be told apart."""
        ranks = list(self.ranks.values())
        reach = self.critical_difference if self.friedman_p <= ALPHA else inf
        first_by_last: dict[float, float] = {}
        for index, first in enumerate(ranks):
            if within := [rank for rank in ranks[index + 1 :] if rank - first < reach]:
                first_by_last.setdefault(within[-1], first)
        return [(first, last) for last, first in first_by_last.items()]


def rankings(summary: RunSummary) -> dict[tuple[str, float], Ranking]:
    """By the mean over seeds of the page's metric, in each arm where no cell lacks it."""
    metric, worlds, learners = summary.metric, summary.design.worlds, summary.learners
    sign = summary.sign(metric) if metric else 0
    suite = summary.example.kind == "table" and len(worlds) >= _FEWEST_WORLDS
    # The points of a sweep are one data set, and Friedman's test counts independent ones.
    swept = any(sweep.section == "worlds" for sweep in summary.design.sweeps)
    if swept or not (metric and sign and suite and learners[1:]):
        return {}
    found = {}
    for arm in summary.design.arms():
        means = ([summary.mean(metric, Setting(w, *arm), one) for one in learners] for w in worlds)
        losses = [[sign * mean for mean in row if mean is not None] for row in means]
        if all(len(row) == len(learners) for row in losses):
            found[arm] = Ranking.of(learners, losses)
    return found


def ranks(summary: RunSummary) -> Section:
    found, blocks = rankings(summary), list[Block]()
    if found:
        opening = (
            f"In each of {counted(len(summary.design.worlds), 'world')} the learners are ranked by "
            f"their mean {label_of(summary.metric or '').text}, and rank 1 is the best. Ranks "
            "describe the run, and decide no claim."
        )
        charts = [_diagram(summary, arm, ranking) for arm, ranking in found.items()]
        blocks = [Text(opening), Figure(_CAPTION, charts), _table(summary, found)]
    return Section("ranks", "Average ranks", blocks)


def _table(summary: RunSummary, found: dict[tuple[str, float], Ranking]) -> Table:
    rankings, rows = found.values(), list[list[Entry]]()
    for learner in summary.learners:
        own = [(each.ranks[learner], min(each.ranks.values())) for each in rankings]
        rows.append([learner, *(Number(f"{rank:.2f}", rank == best) for rank, best in own)])
    rows.append(
        ["Critical difference", *(Number(f"{r.critical_difference:.2f}") for r in rankings)]
    )
    rows.append(["Friedman's p", *(Number(figure(r.friedman_p, 2)) for r in rankings)])
    return Table("", ["Learner", *(arm_name(*arm) for arm in found)], rows, "ranks")


def _diagram(summary: RunSummary, arm: tuple[str, float], ranking: Ranking) -> Chart:
    """Each learner's line drops from its rank through the bars of the groups that hold it."""
    count, groups = len(ranking.ranks), ranking.groups()
    # The bars stand closer than the learners do.
    heights = [count + index / 2 for index in range(len(groups))]
    last = count + len(groups) // 2 + 1
    series = [
        Series("bar", Pen("#111111"), ends, [y, y]) for ends, y in zip(groups, heights, strict=True)
    ]
    series.append(Series("bar", GUIDE, [1, 1 + ranking.critical_difference], [last, last]))
    for row, (learner, rank) in enumerate(ranking.ranks.items()):
        pen = summary.pen(learner)
        series.append(Series("dots", pen, [rank], [row]))
        series.append(Series("line", pen, [rank, rank], [row, last - 0.6]))
    names = [*ranking.ranks, *[""] * (last - count), "critical difference"]
    axes = (
        Axis("average rank", ticks=range(1, count + 1), covers=(1, count)),
        Axis("learner", names),
    )
    return Chart(slug("ranks", *arm_slug(*arm)), f"Ranks: {arm_name(*arm)}", *axes, series)
