"""Reads the files of format 1, which named each class by its module, into today's parts.

Whatever only those files need belongs here, and never includes code that fits. When a method stops
using a part, express the part in today's or, failing that, move its fields and the code that
evaluates it to `retired`, and list it in `RETIRED`.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from unitmech.estimators import retired
from unitmech.methods.binary.aipw import Scores
from unitmech.methods.binary.averages import TreatmentModel
from unitmech.methods.binary.ensemble import OutcomeEnsemble
from unitmech.methods.binary.model import EffectModel
from unitmech.methods.binary.study import Standardiser
from unitmech.methods.codes import Codes
from unitmech.methods.inference import Sample
from unitmech.methods.regression.preprocessing import Features
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array

Fields = dict[str, Any]

RETIRED: dict[str, type] = {
    "blended regressor": retired.BlendedRegressor,
    "calibration": retired.Calibration,
    "student mechanism": retired.StudentMechanism,
}
"""Parts that no fit makes any more. They keep their names, so an old model can be saved again."""


def _features(centre: Array, spread: Array, knots: Array, ranks: Array, jumps: Array) -> Features:
    return Features(Scaling(centre, spread), knots, ranks, jumps)


def _limited_scaling(scaling: Scaling, low: Array, high: Array) -> Scaling:
    return Scaling(scaling.centre, scaling.spread, (scaling(low), scaling(high)))


def _effect_model(
    evidence: Scaling, stack: OutcomeEnsemble, scores: Fields, **rest: Any
) -> EffectModel:
    """It had one propensity, and a unit that lacked an arm was allowed one outcome's error."""
    treated, overlap = scores.pop("propensity"), rest["overlap"]
    chance = np.column_stack([1 - treated, treated])
    supported = overlap.supported[:, None] | ((treated > overlap.share)[:, None] == [False, True])
    each = Scores(
        **scores,
        propensity=chance,
        chance=chance,
        supported=supported,
        sample=Sample.of(len(chance)),
    )
    each = replace(each, allowance=float(each.residual.std()))
    return EffectModel(Standardiser(evidence, Codes()), ensemble=stack, scores=each, **rest)


def _treatment_estimator(model_: EffectModel, **rest: Any) -> Fields:
    """It kept no training evidence, so an average over given rows is the mean of their effects."""
    donors = {"donors_": [rest["donors_"]]} if "donors_" in rest else {}
    return rest | donors | {"model_": TreatmentModel([model_])}


_SUCCESSORS: dict[str, str | Callable[..., Any]] = {
    "tables.encoding.Encoder": "encoder",
    "folds.Ensemble": "ensemble",
    "training.member.Trained": "member",
    "learners.scaling.Scaling": "scaling",
    # Networks
    "models.arms.TwoArms": "two-arm network",
    "models.curve_prior.CurvePrior": "curve prior",
    "models.dose_density.DoseDensity": "dose density network",
    "models.tabular.RobustUnit": lambda core, sources: core,
    "models.tabular.TabularUnit": "tabular unit network",
    "models.unit.Abduction": "abduction network",
    "models.unit.Bilinear": "bilinear mechanism",
    # Regression
    "estimators.unit_regressor.UnitRegressor": dict,
    "regressor.belief.Mechanism": retired.mechanism,
    "regressor.belief.Regressor": retired.regressor,
    "regressor.calibration.Calibration": "calibration",
    "regressor.features.Features": _features,
    "regressor.surface.Patch": "gaussian process block",
    "regressor.surface.Surface": retired.process,
    "regressor.warp.Warp": "outcome transform",
    # Binary treatments
    "estimators.disco_cate.DiscoCATE": _treatment_estimator,
    "estimators.unit_effect.UnitEffect": _treatment_estimator,
    "effects.belief.Mechanism": "effect mechanism",
    "effects.donors.DonorModel": "donor model",
    "effects.factors.Factors": "factors",
    "effects.factors.Products": "products",
    "effects.index.IndexReader": "single-index regression",
    "effects.inversion.Basis": "inversion basis",
    "effects.inversion.Inversion": "inversion",
    "effects.model.EffectModel": _effect_model,
    "effects.neighbours.Cells": "donor cells",
    "effects.neighbours.Neighbours": "neighbours",
    "effects.network.NetworkReader": "network regression",
    "effects.overlap.Overlap": "overlap",
    "effects.propensity.Propensity": "propensity",
    "effects.scores.Scores": dict,
    "effects.stacking.Stack": lambda readers, **rest: OutcomeEnsemble(models=readers, **rest),
    "effects.terms.TermReader": "stepwise regression",
    # Doses
    "estimators.dose_response.DoseResponse": partial(dict, estimand="auto"),
    "dose_curves.DoseCurves": "dose model",
    "dose_curves.DoseMechanism": "dose mechanism",
    "dose_curves.Members": "curve ensemble",
    "dose_curves.Population": "population curve",
    "dose_noise.Noise": "dose noise",
    "dose_posterior.CurveAbduction": "curve abduction",
    "dose_scales.DoseBasis": "dose basis",
    "dose_scales.EvidenceScale": _limited_scaling,
    "dose_support.DoseCells": "dose cells",
    "dose_support.Support": "dose support",
}
"""For each class of format 1, the name of the part that has the same fields, or else a function.

The function takes the old fields as keywords, with the parts among them already migrated, and gives
today's part. An estimator's function gives its attributes, and may leave out new settings.
"""


def read_format_1(
    state: list[Any], arrays: dict[str, Array], build: Callable[[str, Fields], Any]
) -> tuple[str, Fields]:
    """The estimator's name and attributes. `build` makes the part of a name from its fields."""

    def restore(node: Any) -> Any:
        match node:
            case ["objects", shape, items]:
                return np.array([*map(restore, items)], dtype=object).reshape(shape)
            case ["array", name]:
                return arrays[name]
            case ["dict", keys, items]:
                return dict(zip(keys, map(restore, items), strict=True))
            case ["list", items]:
                return [*map(restore, items)]
            case ["tuple", items]:
                return tuple(map(restore, items))
            case ["object", module, name, fields]:
                module = module.removeprefix("unitmech.").removeprefix("learners.fitted.")
                successor, fields = _SUCCESSORS[f"{module}.{name}"], restore(fields)
                if isinstance(successor, str):
                    return build(successor, fields)
                return successor(**fields)
            case None | bool() | int() | float() | str():
                return node
        raise ValueError("an entry is of no known kind.")

    _, _, estimator, _ = state
    return estimator, restore(state)
