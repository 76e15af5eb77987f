"""Words for metrics and statuses. A metric that is not listed goes by its column's name."""

from typing import NamedTuple

from unitmech.evidence.numbers import level
from unitmech.evidence.protocol.gates import Setting
from unitmech.report.blocks import Badge


class Label(NamedTuple):
    text: str
    meaning: str = ""


_METRICS = {
    "curve_error": Label("curve error", "the mean gap between predicted and true hidden curves"),
    "curve_error_inside": Label("curve error inside the support"),
    "curve_error_outside": Label("curve error outside the support"),
    "cdf_error": Label("CDF error", "the mean gap between the predicted and the true CDF"),
    "rmse": Label("RMSE", "the root mean squared error on clean test outcomes"),
    "mae": Label("MAE", "the mean absolute error on clean test outcomes"),
    "rmse_scaled": Label("scaled RMSE", "test RMSE over the clean outcomes' standard deviation"),
    "mae_scaled": Label("scaled MAE", "test MAE over the clean outcomes' standard deviation"),
    "median_error": Label("median error", "the median absolute error on clean test outcomes"),
    "balanced_accuracy": Label("balanced accuracy"),
    "auc": Label("AUC", "the area under the ROC curve"),
    "log_loss": Label("log loss"),
    "brier": Label("Brier score"),
    "nll": Label("negative log likelihood"),
    "pit_error": Label("PIT error", "the Kolmogorov distance from perfect calibration"),
    "pinball_10": Label("pinball loss at 10%"),
    "pinball_50": Label("pinball loss at 50%"),
    "pinball_90": Label("pinball loss at 90%"),
    "coverage_80": Label("coverage of 80% intervals"),
    "coverage_90": Label("coverage of 90% intervals"),
    "width_80": Label("width of 80% intervals"),
    "width_90": Label("width of 90% intervals"),
    "ate_error": Label("error of the average effect"),
    "att_error": Label("error of the effect on the treated"),
    "ate_bias": Label("bias of the average effect"),
    "att_bias": Label("bias of the effect on the treated"),
    "ate_width": Label("width of the average effect's interval"),
    "att_width": Label("width of the interval for the treated"),
    "unsupported": Label("share of units without overlap"),
    "ate_estimate": Label("estimated average effect"),
    "att_estimate": Label("estimated effect on the treated"),
    "effect_coverage": Label("coverage of units' effects"),
    "ate_coverage": Label("coverage of the average effect"),
    "att_coverage": Label("coverage of the effect on the treated"),
    "soft_coverage": Label("coverage of donor-weighted effects"),
    "soft_error": Label("error against the donor-weighted effect"),
    "root_mise_inside": Label("root MISE inside the support"),
    "root_mise_outside": Label("root MISE outside the support"),
    "mislinked_share": Label("estimated share of mislinked outcomes"),
    "bad_label_share": Label("estimated share of bad labels"),
    "pehe": Label("root PEHE", "the root mean squared error of the units' effects"),
    "root_mise": Label("root MISE", "the root mean squared error of the units' dose curves"),
    "source_median": Label("size of the source density's median"),
    "source_mad": Label("MAD of the source density"),
    "source_offset": Label("source offset", "the distance from a median of 0 and a MAD of 1"),
    "slope_size": Label("size of the effective slopes"),
    "slope_spread": Label("spread of the effective slopes"),
    "factual_form_gap": Label("gap to the law with no query"),
    "oracle_error": Label("curve error of the true posterior"),
    "oracle_prior_error": Label("curve error of the true evidence-only belief"),
    "oracle_gap": Label("curve error beyond the true posterior's"),
    "oracle_distance": Label("distance from the true posterior's curve"),
    "grid_coverage": Label("coverage of 90% intervals on the hidden grid"),
    "width_ratio": Label("width of 90% intervals over the true width"),
    "outside_width": Label("relative width outside the support over that inside"),
    "outside_error": Label("curve error outside the support over that inside"),
    "energy_score": Label("energy score", "the error of the joint prediction across queries"),
    "unit_curve_error": Label("error on the unit's own curve"),
    "share_error": Label("error of the event share"),
    "share_covered": Label("coverage of the event share"),
    "band_coverage": Label("coverage of the population's band"),
    "amse": Label("AMSE", "the mean squared error of the population's dose curve"),
}
LEVEL_ESTIMATES = ("bad_label_share", "mislinked_share")
EFFECT_COVERAGES = (
    "effect_coverage", "ate_coverage", "att_coverage", "soft_coverage", "band_coverage",
)  # fmt: skip
"""Of 95% intervals."""
_TONES = {"confirmed": "good", "not_confirmed": "bad", "open": "neutral"}


def label_of(metric: str) -> Label:
    return _METRICS.get(metric, Label(metric))


def query_name(kind: str) -> str:
    """What the query is called in a world of that kind."""
    return kind if kind in ("treatment", "dose") else "query"


def arm_slug(corruption: str, share: float) -> tuple[str, str]:
    """An arm, as parts of a file's name."""
    return corruption, f"{100 * share:g}".replace(".", "_")


def arm_name(corruption: str, share: float) -> str:
    return f"{corruption} {level(share)}" if share or corruption != "clean" else corruption


def under(corruption: str, share: float) -> str:
    return f" under {corruption} at {level(share)}" if share else ""


def status_badge(status: str, diagnostic: bool = False) -> Badge:
    """Below the confirmatory tier nothing is confirmed, so a gate there only passes or fails."""
    if diagnostic and status in ("confirmed", "not_confirmed"):
        return Badge(f"diagnostic {'passes' if status == 'confirmed' else 'fails'}", "neutral")
    return Badge(status.replace("_", " "), _TONES.get(status, "warning"))


def named(name: str) -> str:
    """In a sentence, a name such as `updated` or `shared` would read as a word."""
    return f"\N{LEFT SINGLE QUOTATION MARK}{name}\N{RIGHT SINGLE QUOTATION MARK}"


def place(setting: Setting) -> str:
    return f"the world {named(setting.world)}{under(setting.corruption, setting.level)}"
