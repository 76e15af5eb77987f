"""Stacks the members' posteriors, and reads what their residuals say of the noise."""

from dataclasses import replace

import numpy as np

from unitmech.methods.dose.model import CurveEnsemble, DoseMechanism, Population
from unitmech.methods.dose.noise import Noise, scale_features, wild_excess
from unitmech.methods.dose.posterior import CurvePosterior
from unitmech.methods.dose.study import FORMS, DoseStudy
from unitmech.methods.stacking import stacking_weights
from unitmech.rows import Array

# An outcome this many deviations past the others is taken for a slip, whatever the tail's skew.
_ABSURD = 100
# Added to each row's relative noise, so that a few quiet rows cannot take all of the weight.
_LEAST_NOISE = 0.15
# The members' shares are drawn toward equal ones with the strength of this many rows.
_TOWARD_EQUAL = 36


class StackedPosterior:
    """`level` is each row's held-out mean and `residual` its error, in standardised units."""

    def __init__(self, study: DoseStudy, posteriors: list[CurvePosterior]) -> None:
        self.study, self.posteriors = study, posteriors
        self.held_out = np.column_stack([each.residual for each in posteriors])
        checked, columns = slice(len(self.held_out)), study.columns
        errors = self.held_out / np.sqrt(study.noise_ratio[checked, None])
        shares = stacking_weights(errors, _TOWARD_EQUAL)
        abductions = tuple(each.abduction for each in posteriors)
        self.members = CurveEnsemble(abductions, shares, self._optimism())
        self.units = np.tensordot(shares, [each.units for each in posteriors], 1)
        # Past the checked rows, each row has so little leverage that its plain residual serves.
        self.level = np.einsum("us,us->u", self.units[: len(study.doses)], columns["basis"])
        self.level[checked] = columns["outcome"][checked] - self.held_out @ shares
        self.residual = study.scaling(study.outcome) - self.level
        self.leverage = np.zeros(len(self.level))
        self.leverage[checked] = np.column_stack([each.leverage for each in posteriors]) @ shares

    def revised(self) -> DoseStudy | None:
        """The study with wild outcomes trimmed and noisy rows discounted, if there are any."""
        if self.study.binary:
            # Its surprises are its information. To discount them would push the curves to 0 and 1.
            return None
        study, kept = self.study, np.sqrt(1 - self.leverage)
        noise = self._noise(self.residual * kept)
        place = study.basis.place(study.doses)
        scale = noise.scale(noise.of_units(study.evidence), place, self.level)
        absurd = np.abs(study.excess) > _ABSURD * study.scaling.spread
        wild = wild_excess(self.residual * ~absurd, scale / kept, study.estimand == "location")
        excess = np.where(absurd, self.residual, wild) * study.scaling.spread
        excess *= study.estimand != "mean"
        if not (noise.varies or excess.any() or study.excess.any()):
            return None
        ratio = scale**2 / np.mean(scale**2) + _LEAST_NOISE
        return replace(study, excess=excess, noise_ratio=ratio / ratio.mean())

    def mechanism(self) -> DoseMechanism:
        study, noise = self.study, self._noise(self.members.optimism * self.residual)
        return DoseMechanism(study.basis, study.scaling, noise, study.binary)

    def population(self) -> Population:
        study, units = self.study, [each.units for each in self.posteriors]
        covariances = [each.covariance for each in self.posteriors]
        found = self.members.population(units, covariances, study.sample, study.scaling)
        # Unless a location was asked for, what was pulled in is missing from a mean.
        lost = study.excess.mean() / found.unit * (study.estimand == "auto")
        return replace(found, covariance=found.covariance + lost**2)

    def as_trial(self, study: DoseStudy) -> DoseStudy:
        """The same rows with less evidence, as if their doses had been dealt at random.

        Each keeps its residual about its own fitted curve. A fit to them therefore averages the
        curves over the covariates that `study` lacks.
        """
        doses = np.random.default_rng([study.seed, 5]).permutation(study.doses)
        level = np.einsum("us,us->u", self.units[: len(doses)], study.basis(doses))
        outcome = self.study.scaling.restore(level + self.residual) - self.study.excess
        return replace(study, doses=doses, outcome=outcome, excess=np.zeros(len(doses)))

    def _noise(self, residual: Array) -> Noise:
        study = self.study
        features = [study.evidence, *scale_features(study.basis.place(study.doses), self.level)]
        return Noise.fit(residual, np.column_stack(features))

    def _optimism(self) -> float:
        """How much larger a row's error is under the prior that never saw it than under the others.

        Leaving a row out of the posterior does not leave it out of the prior's training.
        """
        unseen = self.study.folds[:, None] == np.arange(len(self.posteriors))
        sizes, rows = np.abs(self.held_out), unseen.any(1)
        if len(self.posteriors) < len(FORMS) or not sizes[rows].all():
            return 1.0
        return max(1.0, float(sizes[unseen].mean() / sizes[rows][~unseen[rows]].mean()))
