"""Fits the dose unit model: train priors, condition them, and look at the residuals."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from unitmech.errors import CellError
from unitmech.learners.dosed import Fit
from unitmech.learners.fitted.dose_curves import DoseCurves
from unitmech.learners.fitted.dose_posterior import Posterior, condition
from unitmech.learners.fitted.dose_problem import FORMS, Problem
from unitmech.learners.fitted.dose_solution import Solution
from unitmech.learners.fitted.dose_support import Support, fit_supports
from unitmech.training.cores import across_cores
from unitmech.training.member import Trained
from unitmech.training.stack import train

if TYPE_CHECKING:
    from unitmech.learners.dose_unit import DoseUnit

# A step holds several (batch, batch) matrices a member, which the trainer cannot see coming.
_STACK = 16


def fit_curves(
    learner: "DoseUnit", fits: Sequence[Fit], device: str
) -> Iterator[DoseCurves | CellError]:
    for start in range(0, len(fits), _STACK):
        # NumPy's and SciPy's thread pools would fight over the cores, and change the last bits.
        with threadpool_limits(1, "blas"):
            fitted = _fit_stack(learner, fits[start : start + _STACK], device)
        yield from fitted


def _fit_stack(
    learner: "DoseUnit", fits: Sequence[Fit], device: str
) -> list[DoseCurves | CellError]:
    problems = [Problem.pose(*fit) for fit in fits]
    solutions = _solve(learner, dict(enumerate(problems)), device)
    revised = {k: s.revised() for k, s in solutions.items() if isinstance(s, Solution)}
    solutions |= _solve(learner, {k: p for k, p in revised.items() if p is not None}, device)
    supports = fit_supports(problems, device) if learner.support else [None] * len(problems)
    return [_assemble(learner, solutions[k], support) for k, support in enumerate(supports)]


def _solve(
    learner: "DoseUnit", problems: dict[int, Problem], device: str
) -> dict[int, Solution | CellError]:
    """A member that diverged is left out."""
    forms = across_cores(partial(_posteriors, learner, problems, device), range(len(FORMS)))
    found = {k: [form[k] for form in forms if k in form] for k in problems}
    failure = CellError("training diverged. Check the rows for extreme values.")
    return {k: Solution(problems[k], own) if own else failure for k, own in found.items()}


def _posteriors(
    learner: "DoseUnit", problems: dict[int, Problem], device: str, form: int
) -> dict[int, Posterior]:
    """Of each problem's member of one form."""
    budgets = {k: problem.budget(learner.steps) for k, problem in problems.items()}
    posteriors = {}
    for budget in dict.fromkeys(budgets.values()):
        group = {k: problem for k, problem in problems.items() if budgets[k] == budget}
        results = train([problem.member(form) for problem in group.values()], budget, device)
        for (k, problem), result in zip(group.items(), results, strict=True):
            if isinstance(result, Trained):
                prior, columns = problem.prior(form), problem.columns
                posteriors[k] = condition(prior, result.weights, columns, learner.landmarks)
    return posteriors


def _assemble(
    learner: "DoseUnit", solution: Solution | CellError, support: Support | CellError | None
) -> DoseCurves | CellError:
    if isinstance(solution, CellError):
        return solution
    if isinstance(support, CellError):
        return support
    problem = solution.problem
    parts = problem.scale, solution.members, solution.mechanism(), solution.population(), support
    return DoseCurves(
        *parts, problem.budget(learner.steps).epochs, int(np.count_nonzero(problem.excess))
    )
