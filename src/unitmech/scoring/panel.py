"""Whether a learner recovers the division of variance between units and events."""

from unitmech.errors import InputError
from unitmech.scoring.base import Case, Metric


class ShareErrors(Metric):
    """The gap between the estimated event share and the true one, and whether its interval covers.

    Left blank for a learner that estimates none.
    """

    columns = ("share_error", "share_covered")
    better = {"share_error": "lower"}

    def measure(self, case: Case) -> dict[str, float]:
        if "event_share" not in case.truth.extras:
            raise InputError("it needs a world whose event share is known, such as `unit_curves`.")
        facts, true = case.prediction.facts, case.truth.extras["event_share"].item()
        if "event_share_low" not in facts:
            return {}
        covered = facts["event_share_low"] <= true <= facts["event_share_high"]
        return {"share_error": abs(facts["event_share"] - true), "share_covered": float(covered)}
