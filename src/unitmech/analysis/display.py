"""A comparison in a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, TimeElapsedColumn
from rich.progress import Progress as Bar
from rich.table import Table

from unitmech.analysis.ranking import BESIDE, ArmRanking, Estimate, Ranked
from unitmech.pipeline.execution import Progress

ARMS = {
    "clean": "Clean labels",
    "shuffle": "{:.0%} of training labels shuffled",
    "outliers": "{:.0%} of training labels moved by five standard deviations",
    "flip": "{:.0%} of training labels flipped to another class",
}
HEADINGS = {
    "rmse": "RMSE",
    "mae": "MAE",
    "coverage_90": "90% coverage",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "log_loss": "log loss",
    "auc": "AUC",
}
_LEGEND = (
    "Scores are means on clean test rows, with 95% intervals over splits.\n"
    "'tied' means that the interval of the gap to the first method includes zero.\n"
    "This comparison is exploratory. It supports no claim, and nothing was recorded."
)


@contextmanager
def showing_progress(total: int) -> Iterator[Progress]:
    """A bar on a terminal, and plain lines in a log."""
    console = Console(stderr=True)
    columns = *Bar.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn()
    with Bar(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Fitting", total=total)

        def advance(cells: int) -> None:
            bar.advance(task, cells)
            if bar.disable:
                print(f"Fitted {bar.tasks[0].completed:.0f} of {total}", file=sys.stderr)

        yield advance


def show(rankings: list[ArmRanking]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    # Narrower, rich would cut digits off the numbers.
    console.width = max(console.width, 120)
    for arm in rankings:
        console.print(f"\n{ARMS[arm.corruption].format(arm.level)}", style="bold")
        table = Table("", "method", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for heading in headings(arm):
            table.add_column(heading, justify="right")
        for method in arm.methods:
            table.add_row(*_cells(method))
        console.print(table)
        for name, cause in arm.failed.items():
            console.print(f"{name} failed, and is not ranked: {cause}")
    console.print(f"\n{_LEGEND}")


def headings(arm: ArmRanking) -> list[str]:
    return [
        HEADINGS[arm.metric],
        "interval",
        "behind first",
        *(HEADINGS[c] for c in BESIDE[arm.metric]),
    ]


def _cells(method: Ranked) -> list[str]:
    gap = method.behind_best.mean
    behind = "" if method.rank == 1 else "tied" if method.is_tied else _number(gap)
    others = (
        "" if mean is None else f"{mean:.0%}" if column == "coverage_90" else _number(mean)
        for column, mean in method.others.items()
    )
    scores = _number(method.score.mean), _interval(method.score), behind, *others
    return [str(method.rank), method.method, *scores]


def _interval(estimate: Estimate) -> str:
    return f"{_number(estimate.low)} to {_number(estimate.high)}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if 99.5 <= value < 1e9 else f"{value:#.3g}"
