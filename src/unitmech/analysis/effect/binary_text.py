"""A binary treatment's analysis, in words."""

import math

from unitmech.analysis.effect.binary import BinaryAnalysis, Effect


def describe(analysis: BinaryAnalysis) -> list[str]:
    control, treated = analysis.control, analysis.treated
    event = f" being {analysis.event!r}" if analysis.event else ""
    lines = [
        f"Effect of {analysis.treatment!r} = {treated.label!r} ({treated.rows:,} rows) against "
        f"{control.label!r} ({control.rows:,} rows) on the {analysis.estimand} of "
        f"{analysis.outcome!r}{event}, with 95% intervals:",
        effect_line("Average effect", analysis.average),
        effect_line("Among the treated", analysis.among_treated),
        effect_line("Where the arms overlap", analysis.where_arms_overlap),
        f"  {'Unadjusted gap in means':28}"
        f"{rounded(treated.mean_outcome - control.mean_outcome, analysis.average):>12}",
        "",
        f"Overlap: the arms share {analysis.overlap:.0%} of their covariates' distribution, and "
        f"{analysis.unsupported_rows:,} rows lack one arm.",
    ]
    if analysis.balance:
        worst = analysis.balance[0]
        lines.append(
            f"Balance: the widest gap after weighting is {worst.after:+.2f} standard deviations, "
            f"in {worst.covariate!r} ({worst.before:+.2f} before)."
        )
    if analysis.subgroups:
        lines += ["", "Rows with overlap, grouped by the effect predicted for them out of fold:"]
        lines += [
            effect_line(f"Predicted {rounded(group.predicted, group.effect)}", group.effect)
            for group in analysis.subgroups
        ]
    return lines


def effect_line(title: str, effect: Effect) -> str:
    value, low, high = (rounded(v, effect) for v in (effect.estimate, effect.low, effect.high))
    return f"  {title:28}{value:>12}   [{low}, {high}]"


def rounded(value: float, effect: Effect) -> str:
    """To three digits of the interval's width."""
    width = effect.high - effect.low
    decimals = min(12, max(0, 2 - math.floor(math.log10(width)))) if width > 0 else 3
    return f"{value:,.{decimals}f}"
