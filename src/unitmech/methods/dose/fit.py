"""Fits the dose unit model: train priors, condition them, and look at the residuals."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import threadpool_limits

from unitmech.errors import CellError
from unitmech.methods.base import Fit
from unitmech.methods.dose.curves import DoseCurves
from unitmech.methods.dose.posterior import Posterior, condition
from unitmech.methods.dose.problem import FORMS, Problem
from unitmech.methods.dose.solution import Solution
from unitmech.methods.dose.support import Support, fit_supports
from unitmech.training.cores import across_cores
from unitmech.training.member import Trained
from unitmech.training.stack import train

if TYPE_CHECKING:
    from unitmech.learners.dose_unit import DoseUnit

# A step holds several (batch, batch) matrices a member, which the trainer cannot see coming.
_STACK = 48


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
    problems = {k: Problem.pose(*fit) for k, fit in enumerate(fits)}

    def members(problems: dict[int, Problem]) -> list[Callable[[], dict[int, Posterior]]]:
        return [partial(_posteriors, learner, problems, form, device) for form in range(len(FORMS))]

    def densities() -> Sequence[Support | CellError | None]:
        return fit_supports([*problems.values()], device) if learner.support else [None] * len(fits)

    jobs: list[Callable[[], Any]] = [*members(problems), densities]
    *forms, supports = across_cores(jobs)
    solutions = _solutions(problems, forms)
    revised = {
        k: again for k, s in solutions.items() if isinstance(s, Solution) and (again := s.revised())
    }
    solutions |= _solutions(revised, across_cores(members(revised)))
    return [_assemble(learner, solutions[k], support) for k, support in enumerate(supports)]


def _solutions(
    problems: dict[int, Problem], forms: list[dict[int, Posterior]]
) -> dict[int, Solution | CellError]:
    found = {k: [form[k] for form in forms if k in form] for k in problems}
    failure = CellError("training diverged. Check the rows for extreme values.")
    return {k: Solution(problems[k], own) if own else failure for k, own in found.items()}


def _posteriors(
    learner: "DoseUnit", problems: dict[int, Problem], form: int, device: str
) -> dict[int, Posterior]:
    """Of each problem's member of one form, unless it diverged."""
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
