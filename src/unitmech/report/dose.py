"""The page and the image of `unitmech effect`, for a continuous treatment."""

from unitmech.analysis.dose import DoseAnalysis
from unitmech.evidence.numbers import exact, figure, interval, percent
from unitmech.report.blocks import Block, Entry, Figure, Number, Page, Section, Table
from unitmech.report.charts import SHADE, Axis, Chart, Series, pen, unsupported
from unitmech.report.terms import named
from unitmech.report.treatment import analysis_page


def dose_page(analysis: DoseAnalysis) -> Page:
    contrast = analysis.contrast
    zero = ", which includes zero" if contrast.low <= 0 <= contrast.high else ""
    verdict = (
        f"When {named(analysis.treatment)} is {_dose(contrast.end)} and not "
        f"{_dose(contrast.start)}, the {_estimand(analysis)} changes by an estimated "
        f"{figure(contrast.estimate)} "
        f"(95% interval: {interval(contrast.low, contrast.high)}{zero})."
    )
    rows: list[list[Entry]] = [
        [
            Number(_dose(point.dose)),
            Number(figure(point.estimate)),
            Number(interval(point.low, point.high)),
            Number(percent(point.supported, 0)),
        ]
        for point in analysis.curve
    ]
    header = ["Dose", "Estimate", "95% interval", "Rows that support it"]
    caption = (
        "What the rows would average if all had the same dose. The band holds for one dose at a "
        "time. Where few rows could have had a dose, the curve rests on the model."
    )
    blocks: list[Block] = [
        Figure(caption, dose_charts(analysis)),
        Table("The curve", header, rows, folded=True),
    ]
    return analysis_page(analysis, verdict, [Section("curve", "The dose response", blocks)])


def dose_charts(analysis: DoseAnalysis) -> list[Chart]:
    doses, estimate, low, high, shares = (
        [getattr(point, name) for point in analysis.curve]
        for name in ("dose", "estimate", "low", "high", "supported")
    )
    curve = [
        Series("line", pen(0), doses, estimate, "population curve"),
        Series("band", pen(0), doses, (), "pointwise 95% band", low, high),
        *unsupported(doses, [share >= 0.5 for share in shares], "unsupported for most rows"),
    ]
    seen = [Series("bars", SHADE, analysis.dose_edges, analysis.dose_counts)]
    across = Axis(analysis.treatment)
    return [
        Chart("curve", "Dose response", across, Axis(_estimand(analysis)), curve),
        Chart("doses", "Doses in the table", across, Axis("rows"), seen),
    ]


def _estimand(analysis: DoseAnalysis) -> str:
    if analysis.event:
        return f"probability of {named(analysis.outcome)} being {named(analysis.event)}"
    return f"mean of {named(analysis.outcome)}"


def _dose(dose: float) -> str:
    return exact(float(f"{dose:.6g}"))
