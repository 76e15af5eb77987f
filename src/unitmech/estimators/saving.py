"""A fitted estimator as one safetensors file: named arrays, JSON that joins them, and a checksum.

A fitted method is plain data: a tree of the records in `PARTS`, with arrays and scalars as leaves.
The file holds the parts' names and fields, so a class may be renamed or moved at will. A new field
needs a default under which old files answer as before. Any other change to a part's fields needs a
migration.
"""

import dataclasses
import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from pydantic import BaseModel

from unitmech.errors import InputError
from unitmech.estimators import migration
from unitmech.files import atomic_open, digest
from unitmech.methods.binary.aipw import Scores
from unitmech.methods.binary.averages import TreatmentModel
from unitmech.methods.binary.ensemble import OutcomeEnsemble
from unitmech.methods.binary.model import EffectMechanism, EffectModel
from unitmech.methods.binary.network import NetworkRegression, TwoArms
from unitmech.methods.binary.outcome import ExtendedRegression, StepwiseRegression
from unitmech.methods.binary.propensity import Overlap, Propensity, PropensityColumn
from unitmech.methods.binary.random_features import RandomFeatureRegression
from unitmech.methods.binary.single_index import SingleIndexRegression
from unitmech.methods.binary.stepwise import Factors, Products
from unitmech.methods.binary.study import Standardiser
from unitmech.methods.binary.weighting import (
    DonorCells,
    DonorModel,
    Inversion,
    Neighbours,
    StepBasis,
)
from unitmech.methods.codes import Codes
from unitmech.methods.dose.basis import DoseBasis
from unitmech.methods.dose.model import CurveEnsemble, DoseMechanism, DoseModel, Population
from unitmech.methods.dose.noise import Noise
from unitmech.methods.dose.posterior import CurveAbduction
from unitmech.methods.dose.prior import CurvePrior
from unitmech.methods.dose.support import DoseCells, DoseDensity, Support
from unitmech.methods.folds import Ensemble
from unitmech.methods.inference import Sample
from unitmech.methods.panel.linear import MixedModel, SplineBasis
from unitmech.methods.panel.model import ErrorLaw, PanelMechanism, PanelModel
from unitmech.methods.panel.network import Networks, PanelNetwork
from unitmech.methods.panel.outliers import BadEvents
from unitmech.methods.panel.variance import Components, EventShare
from unitmech.methods.regression.boosting import BoostedTrees
from unitmech.methods.regression.gaussian_process import Block, GaussianProcess
from unitmech.methods.regression.model import RegressionMechanism, Regressor, Stack
from unitmech.methods.regression.outcome_law import Covariates, OutcomeLaw
from unitmech.methods.regression.preprocessing import Features, Warp
from unitmech.methods.scaling import Scaling
from unitmech.models.tabular import TabularUnit
from unitmech.models.unit import Abduction, Bilinear
from unitmech.rows import Array
from unitmech.tables.encoding import Encoder
from unitmech.tables.panels import PanelEncoder
from unitmech.training.member import Trained

FORMAT = 2

PARTS: dict[str, type] = {
    "category codes": Codes,
    "encoder": Encoder,
    "ensemble": Ensemble,
    "member": Trained,
    "sample": Sample,
    "scaling": Scaling,
    # Networks
    "abduction network": Abduction,
    "bilinear mechanism": Bilinear,
    "curve prior": CurvePrior,
    "dose density network": DoseDensity,
    "tabular unit network": TabularUnit,
    "two-arm network": TwoArms,
    # Regression
    "boosted trees": BoostedTrees,
    "gaussian process": GaussianProcess,
    "gaussian process block": Block,
    "outcome law": OutcomeLaw,
    "outcome law covariates": Covariates,
    "outcome transform": Warp,
    "rank features": Features,
    "regression mechanism": RegressionMechanism,
    "regression stack": Stack,
    "regressor": Regressor,
    # Binary treatments
    "aipw scores": Scores,
    "donor cells": DonorCells,
    "donor model": DonorModel,
    "effect mechanism": EffectMechanism,
    "effect model": EffectModel,
    "extended regression": ExtendedRegression,
    "factors": Factors,
    "inversion": Inversion,
    "inversion basis": StepBasis,
    "neighbours": Neighbours,
    "network regression": NetworkRegression,
    "overlap": Overlap,
    "products": Products,
    "propensity": Propensity,
    "propensity column": PropensityColumn,
    "random-feature regression": RandomFeatureRegression,
    "single-index regression": SingleIndexRegression,
    "stacked regressions": OutcomeEnsemble,
    "standardiser": Standardiser,
    "stepwise regression": StepwiseRegression,
    "treatment model": TreatmentModel,
    # Doses
    "curve abduction": CurveAbduction,
    "curve ensemble": CurveEnsemble,
    "dose basis": DoseBasis,
    "dose cells": DoseCells,
    "dose mechanism": DoseMechanism,
    "dose model": DoseModel,
    "dose noise": Noise,
    "dose support": Support,
    "population curve": Population,
    # Panels
    "bad events": BadEvents,
    "event share": EventShare,
    "forecast error law": ErrorLaw,
    "mixed model": MixedModel,
    "panel encoder": PanelEncoder,
    "panel mechanism": PanelMechanism,
    "panel model": PanelModel,
    "panel network": PanelNetwork,
    "panel networks": Networks,
    "spline basis": SplineBasis,
    "variance components": Components,
    **migration.RETIRED,
}
"""Every record that a file may hold, by the name that it has there. Names never change."""

_NAMES = {kind: name for name, kind in PARTS.items()}


class Saved(NamedTuple):
    """`attributes` are the estimator's settings, and what `fit` set, whose names end in `_`."""

    estimator: str
    attributes: dict[str, Any]


def save(saved: Saved, path: Path) -> None:
    writer = _Writer()
    attributes = writer.fields(saved.attributes, saved.estimator)
    state = json.dumps({"estimator": saved.estimator, "attributes": attributes})
    header = {"unitmech": str(FORMAT), "state": state, "sha256": _checksum(state, writer.arrays)}
    try:
        with atomic_open(path) as stream:
            stream.write(safetensors.numpy.save(writer.arrays, header))
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}.") from None


def load(path: Path) -> Saved:
    if not path.is_file():
        raise InputError(f"there is no file {path}.")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header, arrays = file.metadata(), file.get_tensors()
        if (version := int(header["unitmech"])) <= FORMAT:
            return _read(version, header, arrays)
    except Exception as error:
        raise InputError(f"{path} is damaged, or was not written by `save`: {error}") from None
    raise InputError(
        f"{path} has format {version}, and this version reads formats up to {FORMAT}. "
        "Upgrade unitmech."
    )


def _read(version: int, header: dict[str, str], arrays: dict[str, Array]) -> Saved:
    if version == 1:
        return Saved(*migration.read_format_1(json.loads(header["state"]), arrays, _build))
    if header["sha256"] != _checksum(header["state"], arrays):
        raise ValueError("its contents do not match its checksum.")
    state = json.loads(header["state"])
    attributes = {name: _restore(node, arrays) for name, node in state["attributes"].items()}
    return Saved(state["estimator"], attributes)


def _checksum(state: str, arrays: dict[str, Array]) -> str:
    contents = {
        name: [array.dtype.name, array.shape, hashlib.sha256(array.tobytes()).hexdigest()]
        for name, array in arrays.items()
    }
    return digest([state, contents])


class _Writer:
    """Turns values into JSON, and names each array by the path on which it is first met."""

    def __init__(self) -> None:
        self.arrays: dict[str, Array] = {}
        # Each array is kept beside its name, so that no other can take its id.
        self._seen: dict[int, tuple[str, Array]] = {}

    def fields(self, values: dict[str, Any], path: str) -> dict[str, Any]:
        return {name: self._node(value, f"{path}/{name}") for name, value in values.items()}

    def _node(self, value: Any, path: str) -> Any:
        def each(items: Any) -> list[Any]:
            return [self._node(item, f"{path}/{place}") for place, item in enumerate(items)]

        match value:
            case _ if type(value) in _NAMES:
                return {"part": _NAMES[type(value)], "fields": self.fields(_fields(value), path)}
            case np.ndarray() if value.dtype.kind in "OU":
                return {"objects": each(value.ravel().tolist()), "shape": value.shape}
            case np.ndarray():
                if id(value) not in self._seen:
                    self._seen[id(value)] = path, value
                    self.arrays[path] = np.array(value, order="C")
                return {"array": self._seen[id(value)][0]}
            case np.generic():
                return value.item()
            case None | bool() | int() | float() | str():
                return value
            case np.random.RandomState() | np.random.Generator():
                # A stream that was passed as `random_state` has moved on, and no answer needs it.
                return None
            case list():
                return each(value)
            case tuple() if not hasattr(value, "_fields"):
                return {"tuple": each(value)}
            case dict() if all(isinstance(key, str) for key in value):
                return {"dict": self.fields(value, path)}
        raise InputError(f"{path} is a {type(value).__name__}, which a saved model cannot hold.")


def _fields(part: Any) -> dict[str, Any]:
    if isinstance(part, BaseModel):
        return part.model_dump()
    if dataclasses.is_dataclass(part):
        return {f.name: getattr(part, f.name) for f in dataclasses.fields(part) if f.init}
    return part._asdict()


def _restore(node: Any, arrays: dict[str, Array]) -> Any:
    match node:
        case {"part": name, "fields": fields}:
            return _build(name, _restore({"dict": fields}, arrays))
        case {"objects": items, "shape": shape}:
            return np.array(_restore(items, arrays), dtype=object).reshape(shape)
        case {"array": name}:
            return arrays[name]
        case {"tuple": items}:
            return tuple(_restore(items, arrays))
        case {"dict": fields}:
            return {name: _restore(value, arrays) for name, value in fields.items()}
        case list():
            return [_restore(item, arrays) for item in node]
    return node


def _build(name: str, fields: dict[str, Any]) -> Any:
    if name not in PARTS:
        raise ValueError(f"this version of unitmech knows no part named {name!r}.")
    return PARTS[name](**fields)
