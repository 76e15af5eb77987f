"""Draws factorisation.svg from the ledgers, into the current folder or the one that is named."""

import sys
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

import unitmech
from unitmech.evidence.gates.inference import t_interval

ROOT = Path(__file__).resolve().parents[2]
COLOURS = {1: "#0072b2", 0: "#666666", -1: "#d55e00"}


def contrast(experiment, metric, ours, theirs, world=None, level=0):
    """Percent less error with its 95% interval, over seeds or else over the worlds' means."""
    cells = unitmech.load_cells(experiment, tier="confirmatory", project=ROOT)
    cells = cells[(cells.attempt == cells.attempt.max()) & (cells.level == level)]
    cells = cells[cells.world == world] if world else cells
    errors = cells.pivot_table(metric, "seed" if world else "world", "model")
    effects = np.log(errors[theirs] / errors[ours]).to_numpy()
    return -100 * np.expm1(-np.array([effects.mean(), *t_interval(effects, 0.05)]))


def curves(world, level=0):
    learners = "cauchy_unit", "direct_cauchy"
    return contrast("learning-discoscm/e03", "curve_error", *learners, world, level)


def effects(experiment, rival, world):
    return contrast(f"causal-effect/{experiment}", "pehe", "cauchy_unit", rival, world)


def beliefs(metric, rival, world):
    return contrast("unit-mechanism-learning/beliefs", metric, "belief", f"{rival}_point", world)


def groups():
    tables = "ualbm/loss_only", "rmse_scaled", "cauchy_ualbm", "direct_cauchy"
    doses = "continuous-treatment/attribution", "root_mise", "cauchy_unit", "vcnet@targeting=0"
    donors = "unit-abducted-cate/b3_hidden", "pehe", "unit_beliefs", "forest_weights"
    return {
        "Simulated curves, against a direct network": {
            "The model is right": curves("matched"),
            "The same, with 40% of labels shuffled": curves("matched", 0.4),
            "1,500 units, not 6,000": curves("size@units=1500"),
            "18,000 units": curves("size@units=18000"),
            "Queries seen in 30% of the range": curves("narrow_support"),
            "Eight query features, rank 2": curves("rank@coordinates=2"),
            "Eight query features, rank 9": curves("rank@coordinates=9"),
            "Weak evidence": curves("weak_evidence"),
            "All units respond alike": curves("no_heterogeneity"),
            "Curvature 0.25": curves("curved@curvature=0.25"),
            "Curvature 0.5": curves("curved@curvature=0.5"),
        },
        "Other data, against a direct network": {
            "Simulated treatment effects": effects("attribution", "direct_cauchy", "gaussian"),
            "IHDP's effects": effects("attribution", "direct_cauchy", "ihdp"),
            "Nine real tables with outliers": contrast(*tables, level=0.1),
        },
        "Against the strongest peer": {
            "IHDP: a T-learner": effects("attribution", "t_learner", "ihdp"),
            "Cauchy noise: a clipped forest": effects(
                "attribution", "clipped_forest", "heavy_tailed"
            ),
            "Normal noise: Bayesian forests": effects("attribution", "bayesian_forest", "gaussian"),
            "RealCause PSID: a T-learner": effects("realcause", "t_learner", "psid"),
            "RealCause CPS: a T-learner": effects("realcause", "t_learner", "cps"),
            "Doses: VCNet": contrast(*doses, "network"),
            "Donor weights: a causal forest's": contrast(*donors, "hidden"),
        },
        "A belief, against the better point model": {
            "Joint prediction, the unit's own spread": beliefs(
                "energy_score", "independent", "unit_spread"
            ),
            "Joint prediction, mixed spread": beliefs(
                "energy_score", "independent", "mixed_spread"
            ),
            "Update, the unit's own spread": beliefs("curve_error", "coupled", "unit_spread"),
            "Update, mixed spread": beliefs("curve_error", "independent", "mixed_spread"),
            "Update, all event noise": beliefs("curve_error", "independent", "event_spread"),
        },
    }


def draw(path):
    found = groups()
    figure = Figure(figsize=(9, 9), layout="constrained")
    heights = [len(rows) for rows in found.values()]
    panels = figure.subplots(len(found), sharex=True, height_ratios=heights)
    for axes, (title, rows) in zip(panels, found.items(), strict=True):
        axes.axvline(0, color="black", linewidth=0.8)
        for place, (mean, low, high) in enumerate(rows.values()):
            colour = COLOURS[int(low > 0) - int(high < 0)]
            axes.plot([low, high], [place, place], color=colour)
            axes.plot(mean, place, "o", color=colour, markersize=4)
            words = f"{mean:.1f} [{low:.1f}, {high:.1f}]".replace("-", "\N{MINUS SIGN}")
            axes.text(1.02, place, words, va="center", transform=axes.get_yaxis_transform())
        axes.set_yticks(range(len(rows)), rows)
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.set_title(title, loc="left", fontsize=10, fontweight="bold")
        axes.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel("Error that the unit model saves, in percent, with its 95% interval")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "factorisation"}):
        figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    draw(Path(*sys.argv[1:2], "factorisation.svg"))
