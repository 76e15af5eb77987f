"""One test unit: what the learner saw, beside what the evaluator held."""

from collections.abc import Sequence

from unitmech.evidence.measurements import Answer, Example
from unitmech.evidence.numbers import counted, figure, percent
from unitmech.report.blocks import (
    Block,
    Entry,
    Facts,
    Figure,
    Number,
    Pair,
    Section,
    Table,
    Text,
    slug,
)
from unitmech.report.charts import TRUTH, Axis, Chart, Pen, Series, on_one_scale, unsupported
from unitmech.report.labels import place, query_name
from unitmech.report.summary import RunSummary
from unitmech.schema import Item

_MOST_VALUES, _MOST_PANELS = 12, 2


def unit(summary: RunSummary) -> Section:
    example = summary.example
    if summary.design.is_imported:
        return Section("unit", "", [])
    opening = f"It is the first test unit of seed {example.seed}, in {place(summary.focus)}."
    blocks: list[Block] = [Text(opening), Pair([_seen(example), _held(example)])]
    if classes := _class_names(example):
        blocks.append(_classified(summary, classes))
    elif example.learners:
        blocks.append(_figure(summary))
    return Section("unit", "One test unit", blocks)


def along_query(example: Example, values: Sequence[Item] | None) -> list[Item]:
    """Of one value a grid point, those where only the query's first feature leaves the factual one.

    With a dose and a choice of treatment, that is the curve of the unit's own treatment.
    """
    grid = example.grid or []
    pairs = zip(grid, values, strict=True) if values and len(values) == len(grid) else ()
    return [value for point, value in pairs if point and point[1:] == example.query[1:]]


def positions(example: Example) -> list[float]:
    return [point[0] for point in along_query(example, example.grid)]


def _seen(example: Example) -> Facts:
    name, items = query_name(example.kind), [("Evidence", _listed(example.evidence) or "None")]
    if example.query:
        items.append((f"Factual {name}", _listed(example.query)))
    if example.outcome_public:
        items.append(("Factual outcome", figure(example.outcome)))
    asked = "A law for the outcome"
    if example.grid:
        ends = positions(example)
        reach = f", from {_listed([min(ends)])} to {_listed([max(ends)])}" if ends[1:] else ""
        asked += f" at {counted(len(example.grid), 'value')} of the {name}{reach}"
    return Facts("What the learner saw", [*items, ("Asked for", asked)])


def _held(example: Example) -> Facts:
    name, items = query_name(example.kind), []
    if not example.outcome_public:
        classes = _class_names(example)
        outcome = classes[int(example.outcome)] if classes else figure(example.outcome)
        items.append(("Factual outcome", outcome))
    if example.oracle:
        true = example.oracle.location
        items.append((f"True response at each {name}", _listed(true)))
        if example.kind == "treatment" and len(true) == 2:
            items.append(("True effect", figure(true[1] - true[0])))
    else:
        items.append(("True response elsewhere", "Unknown. This world has no oracle."))
    if example.supported:
        inside = f"{sum(example.supported)} of {len(example.supported)} values of the {name}"
        items.append(("Inside the factual support", inside))
    return Facts("What the evaluator held", items)


def _listed(values: Sequence[float]) -> str:
    rest = f", and {len(values) - _MOST_VALUES:,} more" if len(values) > _MOST_VALUES else ""
    whole = (int(value) if value % 1 == 0 and abs(value) < 1e9 else value for value in values)
    return ", ".join([figure(value).replace(",", "") for value in whole][:_MOST_VALUES]) + rest


def _class_names(example: Example) -> list[str]:
    """Empty unless the outcome is a class, which is stored as its position."""
    stored = (own.figures.get("class_names") for own in example.learners.values())
    return next(([*map(str, names)] for names in stored if isinstance(names, list)), [])


def _classified(summary: RunSummary, classes: Sequence[str]) -> Table:
    example, rows = summary.example, list[list[Entry]]()
    for learner in (name for name in summary.learners if name in example.learners):
        chances = summary.series(learner, "class_probabilities")
        predicted = classes[int(example.learners[learner].factual.location[0])]
        right = percent(chances[int(example.outcome)] if chances else None, 0)
        rows.append([learner, predicted, Number(right)])
    return Table("", ["Learner", "Predicted class", "Probability of the true class"], rows)


def _figure(summary: RunSummary) -> Figure:
    example = summary.example
    curves = {name: grid for name in summary.featured() if (grid := example.learners[name].grid)}
    if len(positions(example)) > _MOST_PANELS and curves:
        name = query_name(example.kind)
        caption = (
            f"Each panel is one learner's answer for this unit, at every {name}. "
            "The line is the predicted location, and the band its central 80% interval."
        )
        return Figure(caption, on_one_scale([_curve(summary, *each) for each in curves.items()]))
    caption = "Each learner's answer for this unit: the location, and the central 80% interval."
    if example.grid and curves:
        charts = [_at_query(summary, index) for index in range(len(example.grid))[:_MOST_PANELS]]
        return Figure(caption, on_one_scale(charts, "x"))
    answers = {name: (own.factual, 0) for name, own in example.learners.items()}
    truth = Series("vertical", TRUTH, [example.outcome], label="factual outcome")
    return Figure(caption, [_intervals(summary, "unit", "The factual outcome", answers, [truth])])


def _curve(summary: RunSummary, learner: str, answer: Answer) -> Chart:
    example, pen, x = summary.example, summary.pen(learner), positions(summary.example)
    series = []
    if example.query:
        factual = example.query[:1], [example.outcome]
        series.append(Series("dots", TRUTH, *factual, "factual outcome"))
    if example.oracle:
        true = along_query(example, example.oracle.location)
        series.append(Series("line", TRUTH, x, true, "true response"))
    middle, low, high = (
        along_query(example, part) for part in (answer.location, answer.low, answer.high)
    )
    series.append(Series("line", pen, x, middle, learner))
    if low and high:
        series.append(Series("band", pen, x, (), "", low, high))
    series += unsupported(x, along_query(example, example.supported), "outside the support")
    across, upward = summary.axis_names()
    return Chart(slug("unit", learner), learner, Axis(across), Axis(upward), series)


def _at_query(summary: RunSummary, index: int) -> Chart:
    example = summary.example
    query = (example.grid or [])[index]
    answers = {name: (own.grid, index) for name, own in example.learners.items() if own.grid}
    truths = []
    if example.oracle:
        true = example.oracle.location[index]
        truths.append(Series("vertical", TRUTH, [true], label="true response"))
    if query == example.query:
        seen = Pen("#777777")
        truths.append(Series("vertical", seen, [example.outcome], label="factual outcome"))
    title = f"At {query_name(example.kind)} {', '.join(f'{value:g}' for value in query)}"
    return _intervals(summary, slug("unit", index), title, answers, truths)


def _intervals(
    summary: RunSummary,
    name: str,
    title: str,
    answers: dict[str, tuple[Answer, int]],
    truths: list[Series],
) -> Chart:
    learners, series = [learner for learner in summary.learners if learner in answers], []
    for row, learner in enumerate(learners):
        answer, at = answers[learner]
        centre = [answer.location[at]]
        low, high = ([end[at]] if end else centre for end in (answer.low, answer.high))
        series.append(Series("range", summary.pen(learner), centre, [row], "", low, high))
    axes = Axis(summary.axis_names()[1]), Axis("learner", learners)
    return Chart(name, title, *axes, [*truths, *series])
