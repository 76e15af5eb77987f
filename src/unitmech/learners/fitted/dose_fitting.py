"""Fits the dose unit model: train priors, condition them, and look at the residuals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy import optimize

from unitmech.errors import CellError
from unitmech.files import derive_seed
from unitmech.learners.dosed import Fit
from unitmech.learners.fitted.dose_curves import DoseCurves, DoseMechanism, Members, Population
from unitmech.learners.fitted.dose_noise import Noise, drivers, wild_excess
from unitmech.learners.fitted.dose_posterior import Posterior, condition
from unitmech.learners.fitted.dose_scales import DoseBasis, EvidenceScale
from unitmech.learners.fitted.dose_support import Support, fit_supports
from unitmech.learners.scaling import Scaling
from unitmech.models.curve_prior import CurvePrior
from unitmech.rows import Array
from unitmech.training.batches import batch_bounds
from unitmech.training.budget import Budget
from unitmech.training.member import Member, Trained
from unitmech.training.stack import train

if TYPE_CHECKING:
    from unitmech.learners.dose_unit import DoseUnit

# The members: how many learned dose shapes each has, and how many additive terms.
_FORMS = ((2, 1), (1, 0), (1, 2))
_PRIOR_ROWS = 6144
_FOLDS = 8
# An outcome this many deviations past the others is taken for a slip, whatever the tail's skew.
_ABSURD = 100
_FEW_ROWS = 768
# A step holds several (batch, batch) matrices a member, which the trainer cannot see coming.
_STACK = 16


@dataclass(frozen=True)
class _Problem:
    """One fit's rows, in random order. The members see `outcome - excess`."""

    scale: EvidenceScale
    basis: DoseBasis
    evidence: Array
    doses: Array
    outcome: Array
    excess: Array
    noise_ratio: Array
    seed: int

    @classmethod
    def pose(cls, fit: Fit) -> "_Problem":
        given, seed = fit
        rows = given.take(np.random.default_rng([seed, 4]).permutation(len(given)))
        doses, outcome = rows.query[:, 0].astype(float), rows.y.astype(float)
        scale = EvidenceScale.fit(rows.evidence)
        basis = DoseBasis.fit(doses, 24 if len(rows) <= _FEW_ROWS else 32)
        # One absurd outcome would flatten the first pass. The residuals then judge it afresh.
        low, high = np.quantile(outcome, [0.02, 0.98])
        reach = 3 * (high - low) or np.inf
        excess = outcome - outcome.clip(low - reach, high + reach)
        evidence = scale(rows.evidence).astype(float)
        return cls(scale, basis, evidence, doses, outcome, excess, np.ones(len(rows)), seed)

    @property
    def scaling(self) -> Scaling:
        return Scaling.by_moments(self.outcome - self.excess)

    def columns(self, rows: int | None = None) -> dict[str, Array]:
        return {
            "evidence": self.evidence[:rows],
            "basis": self.basis(self.doses[:rows]),
            "outcome": self.scaling(self.outcome - self.excess)[:rows],
            "noise_ratio": self.noise_ratio[:rows],
        }

    @property
    def folds(self) -> Array:
        """Of the rows that train the priors. Member k's prior never sees fold k."""
        return np.arange(min(len(self.doses), _PRIOR_ROWS)) % _FOLDS

    def members(self) -> list[Member]:
        folds, none = self.folds, np.arange(0)
        sizes, columns = (
            (self.evidence.shape[1], self.basis.size, len(folds)),
            self.columns(len(folds)),
        )
        return [
            Member(
                CurvePrior(*sizes, *form),
                columns,
                np.flatnonzero(folds != k),
                none,
                derive_seed(self.seed, k),
            )
            for k, form in enumerate(_FORMS)
        ]

    def budget(self, steps: int) -> Budget:
        rows = int(np.count_nonzero(self.folds))
        batch, steps = (128, steps) if len(self.doses) <= _FEW_ROWS else (256, 2 * steps)
        epochs = -(-steps // len(batch_bounds(rows, batch)))
        return Budget(
            epochs=epochs, batch_size=batch, learning_rate=0.15, weight_decay=0, schedule="cosine"
        )


class _Solution:
    """The members' posteriors, stacked, and each row's error in standardised units."""

    def __init__(self, problem: _Problem, posteriors: list[Posterior]) -> None:
        self.problem, self.posteriors = problem, posteriors
        held_out = np.column_stack([each.residual for each in posteriors])
        shares = _stacking_shares(held_out / np.sqrt(problem.noise_ratio[: len(held_out), None]))
        self.optimism = _optimism(held_out, problem.folds)
        self.members = Members(tuple(each.abduction for each in posteriors), shares)
        self.each = self.members.each(problem.evidence)
        columns = problem.columns()
        self.level = np.einsum("us,us->u", self.each @ shares, columns["basis"])
        # Past the checked rows, each row has so little leverage that its plain residual serves.
        self.level[: len(held_out)] = columns["outcome"][: len(held_out)] - held_out @ shares
        self.residual = problem.scaling(problem.outcome) - self.level
        self.leverage = np.zeros(len(self.level))
        self.leverage[: len(held_out)] = np.column_stack([p.leverage for p in posteriors]) @ shares

    def noise(self, residual: Array) -> Noise:
        problem = self.problem
        features = [problem.evidence, *drivers(problem.basis.place(problem.doses), self.level)]
        return Noise.fit(residual, np.column_stack(features))

    def revised(self) -> _Problem | None:
        """The problem with wild outcomes trimmed and noisy rows discounted, if there are any."""
        problem, kept = self.problem, np.sqrt(1 - self.leverage)
        noise = self.noise(self.residual * kept)
        place = problem.basis.place(problem.doses)
        scale = noise.scale(noise.of_units(problem.evidence), place, self.level)
        absurd = np.abs(problem.excess) > _ABSURD * problem.scaling.spread
        wild = wild_excess(self.residual * ~absurd, scale / kept)
        excess = np.where(absurd, self.residual, wild) * problem.scaling.spread
        if not (noise.varies or excess.any() or problem.excess.any()):
            return None
        # The floor keeps a few quiet rows from taking all of the weight.
        ratio = scale**2 / np.mean(scale**2) + 0.15
        return replace(problem, excess=excess, noise_ratio=ratio / ratio.mean())

    def population(self) -> Population:
        problem, shares = self.problem, self.members.shares
        units, means = self.each @ shares, self.each.mean(0)
        apart = means - (means @ shares)[:, None]
        posterior = np.stack([each.covariance for each in self.posteriors], -1) @ shares
        sampling = np.cov(units.T) / len(units)
        covariance = self.optimism**2 * posterior + (apart * shares) @ apart.T + sampling
        centre, spread = problem.scaling.centre, problem.scaling.spread
        trimmed = problem.excess.mean() ** 2
        return Population(centre + spread * units.mean(0), spread**2 * covariance + trimmed)


def fit_curves(
    learner: "DoseUnit", fits: Sequence[Fit], device: str
) -> Iterator[DoseCurves | CellError]:
    for start in range(0, len(fits), _STACK):
        problems = [_Problem.pose(fit) for fit in fits[start : start + _STACK]]
        solutions = _solve(learner, dict(enumerate(problems)), device)
        revised = {k: s.revised() for k, s in solutions.items() if isinstance(s, _Solution)}
        solutions |= _solve(learner, {k: p for k, p in revised.items() if p is not None}, device)
        designs = [(problem.evidence, problem.doses, problem.seed) for problem in problems]
        supports = fit_supports(designs, device) if learner.support else [None] * len(problems)
        for k, support in enumerate(supports):
            yield _assemble(learner, solutions[k], support)


def _solve(
    learner: "DoseUnit", problems: dict[int, _Problem], device: str
) -> dict[int, _Solution | CellError]:
    budgets = {k: problem.budget(learner.steps) for k, problem in problems.items()}
    solutions: dict[int, _Solution | CellError] = {}
    for budget in dict.fromkeys(budgets.values()):
        group = {k: problems[k].members() for k in problems if budgets[k] == budget}
        results = iter(train([m for members in group.values() for m in members], budget, device))
        for k, members in group.items():
            trained, columns = [next(results) for _ in members], problems[k].columns()
            posteriors = [
                condition(member.model, result.weights, columns, learner.landmarks)
                for member, result in zip(members, trained, strict=True)
                if isinstance(result, Trained) and isinstance(member.model, CurvePrior)
            ]
            failure = CellError("training diverged. Check the rows for extreme values.")
            solutions[k] = _Solution(problems[k], posteriors) if posteriors else failure
    return solutions


def _assemble(
    learner: "DoseUnit", solution: _Solution | CellError, support: Support | CellError | None
) -> DoseCurves | CellError:
    if isinstance(solution, CellError):
        return solution
    if isinstance(support, CellError):
        return support
    problem = solution.problem
    mechanism = DoseMechanism(
        problem.basis, problem.scaling, solution.noise(solution.optimism * solution.residual)
    )
    counts = problem.budget(learner.steps).epochs, int(np.count_nonzero(problem.excess))
    return DoseCurves(
        problem.scale, solution.members, mechanism, solution.population(), support, *counts
    )


def _stacking_shares(residuals: Array) -> Array:
    """Least squares shares of the members, held near equal unless the rows say otherwise."""
    members = residuals.shape[1]
    unit = np.sqrt(np.mean(residuals**2)) or 1.0
    toward_equal, summing = 6 * np.eye(members), 1e4 * np.ones((1, members))
    design = np.vstack([residuals / unit, toward_equal, summing])
    shares, _ = optimize.nnls(design, np.r_[np.zeros(len(design) - 1), 1e4])
    return np.asarray(shares / shares.sum())


def _optimism(residuals: Array, folds: Array) -> float:
    """How much larger a row's error is under the prior that never saw it than under the others.

    Leaving a row out of the posterior does not leave it out of the prior's training.
    """
    unseen = folds[:, None] == np.arange(residuals.shape[1])
    sizes, rows = np.abs(residuals), unseen.any(1)
    if residuals.shape[1] < len(_FORMS) or not sizes[rows].all():
        return 1.0
    return max(1.0, float(sizes[unseen].mean() / sizes[rows][~unseen[rows]].mean()))
