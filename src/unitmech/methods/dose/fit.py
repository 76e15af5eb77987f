"""The fit of each unit's curve against a dose.

1. Train three Gaussian-process priors over curves by their marginal likelihood.
2. Condition each on the rows in closed form, and stack them by their leave-one-out errors.
3. Fit the noise to those errors. If its scale varies, repeat steps 1 and 2 with noisy rows
   discounted. If the estimand is a location, wild outcomes are then pulled in too.
4. If some covariates are only controls, fit those curves again on the others alone.
5. Beside all that, estimate the dose's density, which says where each unit has support.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from unitmech.errors import CellError
from unitmech.methods.base import Fit
from unitmech.methods.dose.ensemble import StackedPosterior
from unitmech.methods.dose.model import DoseModel
from unitmech.methods.dose.posterior import CurvePosterior, condition
from unitmech.methods.dose.study import FORMS, DoseStudy
from unitmech.methods.dose.support import Support, fit_supports
from unitmech.methods.folds import train_each
from unitmech.methods.parallel import across_cores, chunks
from unitmech.rows import Rows
from unitmech.training.member import Trained

# A step holds several (batch, batch) matrices a member, which the trainer cannot see coming.
_FITS_A_STACK = 48

_Studies = dict[int, DoseStudy]
"""By their place among the fits."""


class DoseSettings(NamedTuple):
    steps: int
    landmarks: int
    support: bool
    estimand: str


def fit_curves(
    fits: Sequence[Fit], settings: DoseSettings, device: str
) -> Iterator[DoseModel | CellError]:
    for span in chunks(len(fits), _FITS_A_STACK):
        # NumPy's and SciPy's thread pools would fight over the cores, and change the last bits.
        with threadpool_limits(1, "blas"):
            models = _fit(fits[span], settings, device)
        yield from models


def _fit(fits: Sequence[Fit], settings: DoseSettings, device: str) -> list[DoseModel | CellError]:
    studies = [DoseStudy.of(rows, seed, settings.estimand) for rows, seed in fits]
    controlled = {
        k: DoseStudy.of(_with_controls(rows), seed, settings.estimand)
        for k, (rows, seed) in enumerate(fits)
        if "controls" in rows.known
    }

    def members(studies: _Studies) -> list[Callable[[], dict[int, CurvePosterior]]]:
        return [partial(_condition, studies, form, settings, device) for form in range(len(FORMS))]

    def densities() -> Sequence[Support | CellError | None]:
        return fit_supports(studies, device) if settings.support else [None] * len(studies)

    first = dict(enumerate(studies)) | controlled
    # The longest job starts first, so that the cores end together.
    jobs: list[Callable[[], Any]] = [densities, *members(first)]
    supports, *forms = across_cores(jobs)
    posteriors = _stack(first, forms)
    revised = {k: study for k, each in posteriors.items() if each and (study := each.revised())}
    posteriors |= _stack(revised, across_cores(members(revised)))
    trials = {k: each.as_trial(studies[k]) for k in controlled if (each := posteriors[k])}
    finals = posteriors | _stack(trials, across_cores(members(trials)))
    return [_finish(posteriors[k], finals[k], own, settings) for k, own in enumerate(supports)]


def _with_controls(rows: Rows) -> Rows:
    return replace(rows, evidence=np.hstack([rows.evidence, rows.known["controls"]]))


def _condition(
    studies: _Studies, form: int, settings: DoseSettings, device: str
) -> dict[int, CurvePosterior]:
    """Each study's posterior under a trained prior of one form, unless its training diverged."""
    jobs = [(study.member(form), study.budget(settings.steps)) for study in studies.values()]
    return {
        k: condition(
            study.prior(form),
            trained.weights,
            study.columns,
            settings.landmarks,
            study.everyone,
            study.sample,
        )
        for (k, study), trained in zip(studies.items(), train_each(jobs, device), strict=True)
        if isinstance(trained, Trained)
    }


def _stack(
    studies: _Studies, forms: list[dict[int, CurvePosterior]]
) -> dict[int, StackedPosterior | None]:
    """None stands for a study whose every prior diverged."""
    found = {k: [form[k] for form in forms if k in form] for k in studies}
    return {k: StackedPosterior(studies[k], own) if own else None for k, own in found.items()}


def _finish(
    adjusted: StackedPosterior | None,
    final: StackedPosterior | None,
    support: Support | CellError | None,
    settings: DoseSettings,
) -> DoseModel | CellError:
    """`adjusted` has every covariate and gives the population's curve. `final` gives the units'."""
    if adjusted is None or final is None:
        return CellError("training diverged. Check the rows for extreme values.")
    if isinstance(support, CellError):
        return support
    study, population, members = final.study, adjusted.population(), final.members
    if controls := final is not adjusted:
        offset = (population.mean - final.population().mean) / study.scaling.spread
        members = replace(members, offset=offset)
    mechanism = replace(final.mechanism(), binary=adjusted.study.binary)
    epochs, trimmed = study.budget(settings.steps).epochs, np.count_nonzero(adjusted.study.excess)
    parts = study.scale, members, mechanism, population, support, epochs, int(trimmed)
    return DoseModel(*parts, study.codes, controls)
