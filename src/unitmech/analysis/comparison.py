"""The comparison of methods on a user's table. It runs the same stages as any experiment."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from unitmech.analysis.leakage import find_leakage, find_panel
from unitmech.errors import InputError, suggest
from unitmech.evidence.measurements import Measurements
from unitmech.evidence.numbers import counted
from unitmech.evidence.protocol.design import Design
from unitmech.evidence.protocol.loading import resolve
from unitmech.methods.scaling import safe_unit
from unitmech.pipeline.execution import Progress, run_design
from unitmech.project import Project
from unitmech.tables.encoding import Encoder
from unitmech.tables.supervised import LabelledTable
from unitmech.worlds.base import Folders
from unitmech.worlds.panel import PanelWorld
from unitmech.worlds.table import TableWorld

MAX_VALUES = 60_000_000
"""Rows times encoded columns. One job on that many stays under 4 GB; more rows are sampled."""
_SHARED_VALUES = 20_000_000
"""Up to here, two jobs fit in that memory together."""
LONG_TABLE = 50_000
"""Above this many rows, two splits measure an error well, and an ensemble takes minutes a fit."""

_CORRUPTIONS = {
    "clean": {"levels": [0]},
    "shuffle": {"levels": [0.2]},
    "outliers": {"levels": [0.1]},
}
_FLIPS = {"clean": {"levels": [0]}, "flip": {"levels": [0.2]}}
_ONLY_IF_NAMED = ("mixed_model", "gpboost")
"""They need the `peers` extra."""
_LEFT_OUT_OF_LONG_TABLES = ("unit_regressor", "gaussian_ualbm", "direct_mlp", "forest")


@dataclass(frozen=True)
class Comparison:
    design: Design
    target: str
    notes: tuple[str, ...]
    """What was read, what was dropped, and what will be run."""
    warnings: tuple[str, ...]
    """Features that leak the target."""
    cores: int


def plan_comparison(world: TableWorld, methods: Sequence[str] = ()) -> Comparison:
    """Reads and splits the table, so that any fault in it shows before a job starts."""
    labelled = world.read(Folders(Path(), Project(Path()).data))
    _check_sizes(labelled)
    total = len(labelled.target)
    sample = labelled.features.sample(frac=world.split[0], random_state=0)
    width = max(1, len(Encoder.fit(sample).names))
    rows = min(total, world.max_rows or total, MAX_VALUES // width)
    world = world.model_copy(update={"max_rows": rows})
    world.partition(labelled, seed=1)
    raw = protocol(world.model_dump(mode="json"), rows, methods, bool(labelled.classes))
    design = resolve(raw, Path(), "compare", "screen", "development", "compare")
    drawn = f"{rows:,} rows" + (f" drawn from {total:,}" if rows < total else "")
    notes = [
        *labelled.notes,
        f"Predicting {labelled.target.name!r} from {labelled.features.shape[1]:,} features, "
        f"on {len(design.seeds)} splits of {drawn}.",
    ]
    if rows > LONG_TABLE and not methods:
        slow = [
            name for name in _offered(rows, bool(labelled.classes)) if name not in design.learners
        ]
        notes.append(
            f"Over {LONG_TABLE:,} rows, the slower methods are left out: {', '.join(slow)}. "
            f"Name them with --method, or use --max-rows {LONG_TABLE}."
        )
    if not labelled.classes and labelled.target.nunique() == 2:
        notes.append("The target has two values. To predict them as classes, use --classes.")
    warnings = (*find_leakage(labelled), *find_panel(labelled))
    cores = 1 if rows * width > _SHARED_VALUES else 2
    return Comparison(design, str(labelled.target.name), tuple(notes), warnings, cores)


def plan_panel_comparison(world: PanelWorld, methods: Sequence[str] = ()) -> Comparison:
    """Held-out units show up to three events, and at most half of a typical series."""
    folders = Folders(Path(), Project(Path()).data)
    labelled = world.read(folders)
    _check_sizes(labelled)
    counts = np.bincount(np.asarray(labelled.groups))
    shown = int(np.clip(np.median(counts) // 2, 1, 3))
    width = max(1, len(Encoder.fit(labelled.features).names))
    most = min(world.max_rows or MAX_VALUES, MAX_VALUES // width)
    world = world.model_copy(update={"shown": shown, "max_rows": most})
    public = world.draw(1, folders).public
    rows = len(public.train) + len(public.validation) + len(public.test)
    raw = protocol(world.model_dump(mode="json"), rows, methods)
    design = resolve(raw, Path(), "compare", "screen", "development", "compare")
    plan = (
        f"Forecasting {labelled.target.name!r} for held-out units from their first "
        f"{counted(shown, 'event')}, on {len(design.seeds)} splits of {rows:,} rows. "
        f"The table has {len(counts):,} units."
    )
    notes, warnings = (*labelled.notes, plan), tuple(find_leakage(labelled))
    cores = 1 if rows * width > _SHARED_VALUES else 2
    return Comparison(design, str(labelled.target.name), notes, warnings, cores)


def _check_sizes(labelled: LabelledTable) -> None:
    """Other libraries' methods square what they are given, so they could not be ranked fairly."""
    for name, values in [(labelled.target.name, labelled.target), *labelled.features.items()]:
        if values.dtype.kind == "f" and (unit := safe_unit(values.fillna(0).to_numpy())) != 1:
            raise InputError(
                f"column {name!r} has values near {unit:.0e}, which most methods cannot square. "
                "Give it in another unit."
            )


def run_comparison(comparison: Comparison, progress: Progress = lambda cells: None) -> Measurements:
    """Nothing is recorded, and no file is left behind."""
    design, project, cores = comparison.design, Project(Path.cwd()), comparison.cores
    with TemporaryDirectory(prefix="unitmech-") as folder:
        judged = run_design(design, project, Path(folder), cores, progress, draw_here=True)
    return judged.measurements


def protocol(
    world: dict[str, Any], rows: int, methods: Sequence[str], classes: bool = False
) -> dict[str, Any]:
    """A protocol as a YAML file would hold it. With no `methods`, the defaults for this size."""
    panel, long = "unit" in world, rows > LONG_TABLE
    offered = _offered_for_panels(rows) if panel else _offered(rows, classes)
    for name in methods:
        if name not in offered and "." not in name:
            raise InputError(
                f"unknown method {name!r}. {suggest(name, offered)} "
                f"An import path, such as sklearn.svm.{'SVC' if classes else 'SVR'}, works too."
            )
    left_out = (*_ONLY_IF_NAMED, *_LEFT_OUT_OF_LONG_TABLES * long)
    defaults = [name for name in offered if name not in left_out]
    return {
        "title": "Which method keeps its accuracy when labels go bad?",
        "worlds": {"table": {"use": "panel" if panel else "table", **world}},
        "corruptions": _FLIPS if classes else _CORRUPTIONS,
        "metrics": ["classes"] if classes else ["point", "law"],
        "learners": {name: offered.get(name) or _named(name) for name in methods or defaults},
        # An even count, so that two cores finish together.
        "tiers": {"development": {"seeds": {"first": 1, "count": 2 if long else 4}}},
    }


def _named(name: str, **params: Any) -> dict[str, Any]:
    """An estimator by import path gets the validation rows too, as `unit_regressor` does."""
    if name.endswith(".py"):
        return {"use": name}
    return {"use": "pooled", "path": name, "params": params}


def _offered_for_panels(rows: int) -> dict[str, dict[str, Any]]:
    plain = {"linear": True, "serial_correlation": False, "trust_labels": True}
    own = ("panel_regressor", "history_boosting", "last_value", *_ONLY_IF_NAMED)
    return {name: {"use": name} for name in own} | {
        "linear_mixed": {"use": "panel_regressor", **plain},
        "boosting": _offered(rows, classes=False)["boosting"],
    }


def _offered(rows: int, classes: bool) -> dict[str, dict[str, Any]]:
    epochs = min(300, max(10, 1_000_000 // rows))
    budget = {
        "epochs": epochs,
        "patience": max(3, epochs // 12),
        "batch_size": min(1024, max(96, rows // 50)),
        "learning_rate": 0.003,
    }
    leaf = min(20, max(2, rows // 50))
    if classes:
        steps = [
            ["scale", {"use": "sklearn.preprocessing.StandardScaler"}],
            ["model", {"use": "sklearn.linear_model.LogisticRegression", "max_iter": 1000}],
        ]
        # Its own early stopping holds out a stratified sample, which a class of one row forbids.
        trees = {"min_samples_leaf": leaf, "early_stopping": False}
        return {
            "unit_classifier": {"use": "unit_classifier", "budget": budget},
            "direct_mlp": {"use": "direct_classifier", "budget": budget},
            "boosting": _named("sklearn.ensemble.HistGradientBoostingClassifier", **trees),
            "forest": _named("sklearn.ensemble.RandomForestClassifier", min_samples_leaf=3),
            "linear": _named("sklearn.pipeline.Pipeline", steps=steps),
            "constant": _named("sklearn.dummy.DummyClassifier"),
        }
    boosting = "sklearn.ensemble.HistGradientBoostingRegressor"
    return {
        "unit_regressor": {"use": "unit_regressor"},
        "cauchy_ualbm": {"use": "unit", "abduction": "cauchy", "budget": budget},
        "gaussian_ualbm": {"use": "unit", "abduction": "gaussian", "budget": budget},
        "direct_mlp": {"use": "direct", "loss": "squared", "budget": budget},
        "boosting": _named(boosting, min_samples_leaf=leaf),
        "robust_boosting": _named(boosting, min_samples_leaf=leaf, loss="absolute_error"),
        "linear": _named("sklearn.linear_model.Ridge"),
        "constant": _named("sklearn.dummy.DummyRegressor"),
    }
