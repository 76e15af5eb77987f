"""What a network learner needs to train under the linkage-aware likelihood."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from unitmech.learners.base import Effort, Prediction, Predictor
from unitmech.models.linkage import LinkageAware, log_shares
from unitmech.rows import Array, Rows
from unitmech.training.inference import stack_weights
from unitmech.training.member import Member, Trained

BINS = 512


def marginal_log_density(seen: Array, outcome: Array) -> Array:
    """A kernel estimate from the standardised outcomes `seen`, at each of `outcome`.

    It is made on their arctangents. There even Cauchy tails are short, so a far outcome is not
    left alone under its own kernel.
    """
    angles = np.arctan(seen)
    counts, edges = np.histogram(angles, BINS, (-np.pi / 2, np.pi / 2))
    step = np.pi / BINS
    bandwidth = max(step, 0.9 * angles.std() * len(seen) ** -0.2)
    smooth = gaussian_filter1d(counts + 1 / BINS, bandwidth / step, mode="reflect")
    density = np.interp(np.arctan(outcome), edges[1:] - step / 2, smooth / smooth.sum() / step)
    return np.log(density) - 2 * np.log(np.hypot(1, outcome))


def aware(member: Member, model: LinkageAware) -> Member:
    """`member` under `model`. Only its training rows shape the marginal law."""
    outcome = member.columns["outcome"]
    background = marginal_log_density(outcome[member.train], outcome)
    return replace(member, model=model, columns=member.columns | {"background": background})


class ReportsShare(Predictor):
    """Adds the learned share of mislinked outcomes to a predictor's facts."""

    def __init__(self, predictor: Predictor, trained: Trained) -> None:
        self.predictor = predictor
        self.share = float(log_shares(stack_weights([trained.weights]))[0, 1, 0].exp())

    @property
    def effort(self) -> Effort:
        effort = self.predictor.effort
        return replace(effort, parameters=(effort.parameters or 0) + 1)

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        prediction = self.predictor.predict(rows, grid)
        return replace(prediction, facts=prediction.facts | {"mislinked_share": self.share})
