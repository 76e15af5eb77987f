"""A fitted treatment: one model for each arm against the control, and averages over populations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unitmech.methods.binary.aipw import Scores, Target
from unitmech.methods.binary.model import NOTABLE_SHARE, EffectModel
from unitmech.methods.binary.propensity import density_ratio
from unitmech.methods.inference import Estimates, TwoMeans
from unitmech.methods.noise import lacks_variance
from unitmech.rows import Array

LEAST_ROWS = 5
"""The scores give an average only where each arm has this many effective rows."""
_LEAST_OTHERS = 50
"""Fewer new rows say too little of their population for the scores to be reweighted to it."""


@dataclass(frozen=True)
class TreatmentModel:
    """`columns` is the training rows' standardised evidence, (columns, rows) in float32."""

    contrasts: list[EffectModel]
    columns: Array | None = None
    splits: int = 1

    @property
    def scores(self) -> Scores:
        return self.contrasts[0].scores

    def average(self, arms: Sequence[int], evidence: Array | None = None) -> TwoMeans | Estimates:
        """The effect in the population that these units, or else the training rows, sample.

        Training rows count by their own scores. For other rows the scores are reweighted. Where
        too few are like these units, it is the mean of the units' effects.
        """
        if evidence is None:
            return self.scores.compare(arms)
        if self.columns is not None:
            columns = self.contrasts[0].evidence(evidence).astype(np.float32)
            tilt = _multiplicities(self.columns, columns)
            if tilt is not None and self.holds(arms, tilt):
                return self.scores.compare(arms, Target.of(tilt))
            if tilt is None and len(evidence) >= _LEAST_OTHERS:
                tilt = density_ratio(self.columns, self.scores.sample, columns)
                if self.holds(arms, tilt):
                    return self._reweighted(arms, tilt, evidence)
        zero = Estimates(np.zeros(()), np.zeros(()))
        start, end = (self.contrasts[arm - 1].average(evidence) if arm else zero for arm in arms)
        least = np.minimum(start.freedom, end.freedom)
        gap = Estimates(end.value - start.value, end.error, least, self.contrasts[0].limit)
        return gap.widened(start.error)

    def holds(self, arms: Sequence[int], tilt: Array) -> bool:
        """Whether both arms have enough rows in a population for their scores to be averaged."""
        return bool(self.scores.effective_rows(tilt)[[*arms]].min() >= LEAST_ROWS)

    @property
    def cautions(self) -> list[str]:
        """Sentences on what fails of overlap and of complete outcomes."""
        scores, found = self.scores, []
        rows, lacking = len(scores.treatment), np.sum(~scores.supported.all(1))
        if lacking >= NOTABLE_SHARE * rows:
            found.append(
                f"Poor overlap: one arm is all but missing among units like {lacking:,} of the "
                f"{rows:,} rows. Their effects are extrapolated, so their intervals and the "
                "average's are widened."
            )
        arm = scores.treatment.astype(int)
        if (missing := np.bincount(arm, ~scores.seen) / np.bincount(arm)).max() >= NOTABLE_SHARE:
            found.append(
                f"Outcomes are missing in {', '.join(f'{share:.0%}' for share in missing)} of "
                "the arms' rows, the control's first. Rows with like covariates stand in for them. "
                "If an arm's missing outcomes differ from those by d, its mean is off by that "
                "share of d."
            )
        return found

    @property
    def lacks_variance(self) -> bool:
        """Whether effects are of means, and a few extreme outcomes dominate them."""
        scores, mechanism = self.scores, self.contrasts[0].mechanism
        residual = scores.residual[scores.seen] / scores.outcome[scores.seen].std()
        return mechanism.freedom is None and not mechanism.binary and lacks_variance(residual)

    def _reweighted(self, arms: Sequence[int], tilt: Array, evidence: Array) -> TwoMeans:
        own, others = np.zeros((len(tilt), 2)), np.zeros((len(evidence), 2))
        supported = np.ones(len(evidence), bool)
        for place in np.flatnonzero(arms).tolist():
            model = self.contrasts[arms[place] - 1]
            own[:, place], (others[:, place], overlap) = model.held_out, model.effects(evidence)
            supported &= overlap
        # It is the new rows, and not their training neighbours, that may lack an arm.
        scores = replace(self.scores, supported=np.ones_like(self.scores.supported))
        found = scores.compare(arms, Target.of(tilt), (own, others))
        allowance = np.mean(~supported) * scores.allowance
        return replace(found, covariance=found.covariance + np.eye(2) * allowance**2 / 2)


def _multiplicities(training: Array, asked: Array) -> Array | None:
    """How often each training row is asked, shared among equal rows. None if any row is new."""
    keys = np.zeros(training.shape[1] + asked.shape[1], np.uint64)
    factors = np.random.default_rng(0).integers(2**63, size=len(training), dtype=np.uint64)
    for factor, *parts in zip(factors * 2 + 1, training, asked, strict=True):
        keys += factor * (np.concatenate(parts) + np.float32(0)).view(np.uint32)
    own, others = np.split(np.unique(keys, return_inverse=True)[1], [training.shape[1]])
    held, wanted = (np.bincount(part, minlength=len(keys)) for part in (own, others))
    return wanted[own] / held[own] if held[others].all() else None
