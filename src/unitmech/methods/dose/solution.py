"""Joins the members' posteriors, and reads what their residuals say of the noise."""

from dataclasses import replace

import numpy as np
from scipy import optimize

from unitmech.methods.dose.curves import DoseMechanism, Members, Population
from unitmech.methods.dose.noise import Noise, drivers, wild_excess
from unitmech.methods.dose.posterior import Posterior
from unitmech.methods.dose.problem import FORMS, Problem
from unitmech.rows import Array

# An outcome this many deviations past the others is taken for a slip, whatever the tail's skew.
_ABSURD = 100
# Added to each row's relative noise, so that a few quiet rows cannot take all of the weight.
_LEAST_NOISE = 0.15
# The weights of the equations that hold the members' shares near equal, and their sum at one.
_TOWARD_EQUAL, _SUMMING = 6, 1e4


class Solution:
    """`level` is each row's held-out mean and `residual` its error, in standardised units."""

    def __init__(self, problem: Problem, posteriors: list[Posterior]) -> None:
        self.problem, self.posteriors = problem, posteriors
        self.held_out = np.column_stack([each.residual for each in posteriors])
        checked, columns = slice(len(self.held_out)), problem.columns
        shares = _stacking_shares(self.held_out / np.sqrt(problem.noise_ratio[checked, None]))
        self.members = Members(tuple(each.abduction for each in posteriors), shares)
        self.units = np.tensordot(shares, [each.units for each in posteriors], 1)
        # Past the checked rows, each row has so little leverage that its plain residual serves.
        self.level = np.einsum("us,us->u", self.units, columns["basis"])
        self.level[checked] = columns["outcome"][checked] - self.held_out @ shares
        self.residual = problem.scaling(problem.outcome) - self.level
        self.leverage = np.zeros(len(self.level))
        self.leverage[checked] = np.column_stack([each.leverage for each in posteriors]) @ shares

    def revised(self) -> Problem | None:
        """The problem with wild outcomes trimmed and noisy rows discounted, if there are any."""
        if self.problem.binary:
            # Its surprises are its information. To discount them would push the curves to 0 and 1.
            return None
        problem, kept = self.problem, np.sqrt(1 - self.leverage)
        noise = self._noise(self.residual * kept)
        place = problem.basis.place(problem.doses)
        scale = noise.scale(noise.of_units(problem.evidence), place, self.level)
        absurd = np.abs(problem.excess) > _ABSURD * problem.scaling.spread
        wild = wild_excess(self.residual * ~absurd, scale / kept)
        excess = np.where(absurd, self.residual, wild) * problem.scaling.spread
        if not (noise.varies or excess.any() or problem.excess.any()):
            return None
        ratio = scale**2 / np.mean(scale**2) + _LEAST_NOISE
        return replace(problem, excess=excess, noise_ratio=ratio / ratio.mean())

    def mechanism(self) -> DoseMechanism:
        problem, noise = self.problem, self._noise(self._optimism() * self.residual)
        return DoseMechanism(problem.basis, problem.scaling, noise, problem.binary)

    def population(self) -> Population:
        problem, shares = self.problem, self.members.shares
        means = np.column_stack([each.units.mean(0) for each in self.posteriors])
        apart = means - (means @ shares)[:, None]
        posterior = np.stack([each.covariance for each in self.posteriors], -1) @ shares
        sampling = np.cov(self.units.T) / len(self.units)
        covariance = self._optimism() ** 2 * posterior + (apart * shares) @ apart.T + sampling
        centre, spread = problem.scaling.centre, problem.scaling.spread
        trimmed = problem.excess.mean() ** 2
        return Population(centre + spread * (means @ shares), spread**2 * covariance + trimmed)

    def _noise(self, residual: Array) -> Noise:
        problem = self.problem
        features = [problem.evidence, *drivers(problem.basis.place(problem.doses), self.level)]
        return Noise.fit(residual, np.column_stack(features))

    def _optimism(self) -> float:
        """How much larger a row's error is under the prior that never saw it than under the others.

        Leaving a row out of the posterior does not leave it out of the prior's training.
        """
        unseen = self.problem.folds[:, None] == np.arange(len(self.posteriors))
        sizes, rows = np.abs(self.held_out), unseen.any(1)
        if len(self.posteriors) < len(FORMS) or not sizes[rows].all():
            return 1.0
        return max(1.0, float(sizes[unseen].mean() / sizes[rows][~unseen[rows]].mean()))


def _stacking_shares(residuals: Array) -> Array:
    """Least squares shares of the members, held near equal unless the rows say otherwise."""
    members = residuals.shape[1]
    unit = np.sqrt(np.mean(residuals**2)) or 1.0
    design = np.vstack([residuals / unit, _TOWARD_EQUAL * np.eye(members), [_SUMMING] * members])
    shares, _ = optimize.nnls(design, np.r_[np.zeros(len(design) - 1), _SUMMING])
    return np.asarray(shares / shares.sum())
