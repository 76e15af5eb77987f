"""Predictions, intervals and suspect labels for a user's table."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from unitmech.analysis.leakage import find_leakage
from unitmech.errors import InputError, at
from unitmech.estimators import saving
from unitmech.estimators.panel_regressor import PanelRegressor
from unitmech.estimators.unit_regressor import UnitRegressor
from unitmech.laws import Law
from unitmech.methods.regression.fit import Progress
from unitmech.rows import Array
from unitmech.schema import Schema
from unitmech.tables.columns import Table, find_columns, quoted
from unitmech.tables.options import Reading
from unitmech.tables.reading import read_grid, read_table
from unitmech.tables.supervised import LabelledTable, with_target

SUSPECTS = 10

Regressor = UnitRegressor | PanelRegressor


class Suspect(Schema):
    """`tail_probability` is that of an outcome so far out on its side, were the label sound."""

    line: int
    label: float
    prediction: float
    low: float
    high: float
    bad_label_probability: float
    tail_probability: float


class Assessment(Schema):
    """Of the held-out predictions. Each row counts by the probability that its label is sound."""

    target: str
    labelled: int
    unlabelled: int
    rmse: float
    deviation: float
    """The outcomes' own, which is the RMSE of predicting their mean."""
    coverage: float
    covered: float
    bad_label_share: float
    suspects: list[Suspect]


@dataclass(frozen=True)
class Training:
    """`notes` say what was read, and `warnings` name features that leak the target."""

    table: Table
    labelled: LabelledTable
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def prepare(table: Table, target: str, keep: tuple[str, ...]) -> Training:
    """Two classes are predicted as the probability of the second."""
    target = table.find(target)
    present = table.frame[target].notna()
    labelled = with_target(
        Table(table.frame[present], table.notes, table.empty), target, None, keep
    )
    notes = list(labelled.notes)
    if len(labelled.classes) > 2:
        raise InputError(
            f"the target {target!r} has {len(labelled.classes)} classes, and `predict` takes "
            "numbers or two classes. `unitmech compare` ranks classifiers."
        )
    if labelled.classes:
        notes.append(f"A prediction is the probability of {labelled.classes[1]!r}.")
    notes.append(f"Predicting {target!r} from {quoted(list(labelled.features))}.")
    leaks = find_leakage(labelled, suggest_groups=False)
    return Training(table, labelled, tuple(notes), tuple(leaks))


def prepare_panel(
    table: Table, target: str, keep: tuple[str, ...], unit: str, time: str | None
) -> tuple[Training, dict[str, str | None]]:
    """Also the columns of the unit and the time, under the table's own names."""
    roles = {"unit": table.find(unit), "time": time and table.find(time)}
    if table.find(target) in roles.values():
        raise InputError(f"{target!r} is the target, so it cannot be the unit or the time.")
    training = prepare(table, target, (*keep, *filter(None, roles.values())))
    if training.labelled.classes:
        raise InputError(f"a panel's target must hold numbers, and {target!r} has classes.")
    # A unit's label is meant to say much of the target.
    others = replace(
        training.labelled, features=training.labelled.features.drop(columns=roles["unit"])
    )
    return replace(training, warnings=tuple(find_leakage(others, suggest_groups=False))), roles


def load(path: Path) -> Regressor:
    panel = saving.load(path).estimator == PanelRegressor.__name__
    return PanelRegressor.load(path) if panel else UnitRegressor.load(path)


def fit(
    training: Training, model: Regressor, coverage: float, progress: Progress
) -> tuple[Assessment, pd.DataFrame]:
    """Fits `model`. A labelled row gets its held-out answers, and any other row the model's."""
    features, target = training.labelled.features, training.labelled.target
    labels = target.to_numpy()
    if isinstance(model, PanelRegressor):
        progress("Fitting the panel")
        law, bad = model.fit(features, target).leave_one_out(features, target)
    else:
        model.fit(features, target, progress=progress)
        law, bad = model.held_out_dist(), model.bad_label_probability_
    progress("Predicting")
    answers = _answers(law, coverage, target.index).assign(bad_label_probability=bad)
    frame = training.table.frame
    unlabelled = frame.drop(index=target.index)
    suspects = answers.assign(label=labels, tail_probability=_tail(law, labels))
    order = np.lexsort([suspects["tail_probability"], -bad.round(2)])[:SUSPECTS]
    assessment = Assessment(
        target=str(target.name),
        labelled=len(target),
        unlabelled=len(unlabelled),
        rmse=_root_mean_square(answers["prediction"].to_numpy() - labels, 1 - bad),
        deviation=_root_mean_square(labels - np.average(labels, weights=1 - bad), 1 - bad),
        coverage=coverage,
        covered=np.average(target.between(answers["low"], answers["high"]), weights=1 - bad),
        bad_label_share=model.bad_label_share_,
        suspects=[Suspect(line=line, **row) for line, row in suspects.iloc[order].iterrows()],
    )
    if len(unlabelled):
        filled = _answers(model.predict_dist(unlabelled), coverage, unlabelled.index)
        answers = pd.concat([answers, filled]).reindex(frame.index)
    return assessment, answers


def read_new(path: Path, options: Reading) -> Table:
    """Rows to predict. They may lack the target, or another column that `options` names."""
    bare = options.model_copy(update={"drop": ()})
    with at(str(path)):
        names = list(read_grid(path, bare, []).cells)

    def present(entries: tuple[str, ...]) -> tuple[str, ...]:
        found = []
        for name in (name for entry in entries for name in (entry, *entry.split(","))):
            with suppress(InputError):
                found += find_columns(names, [name])
        return tuple(dict.fromkeys(found))

    def applies(code: str) -> bool:
        column, _, value = code.partition("=")
        return not (column and value) or bool(present((column,)))

    missing = (
        tuple(filter(applies, options.missing)) or None if options.missing else options.missing
    )
    own = {"drop": present(options.drop), "keep": present(options.keep), "missing": missing}
    return read_table(path, options.model_copy(update=own))


def predict(model: Regressor, table: Table, coverage: float) -> pd.DataFrame:
    """A column that is empty in `table` counts as gaps. A panel's labelled rows are history too."""
    frame = table.frame.assign(**dict.fromkeys(table.empty, np.nan))
    if isinstance(model, PanelRegressor):
        labels = frame.get(model.outcome_name_, np.full(len(frame), np.nan))
        return _answers(model.leave_one_out(frame, labels)[0], coverage, frame.index)
    if not model.encoder_.named or model.query_encoder_ is not None:
        raise InputError("this model was fitted to unnamed columns or a query. Use it in Python.")
    return _answers(model.predict_dist(frame), coverage, frame.index)


def unused(table: Table, model: Regressor) -> pd.DataFrame:
    """What the output repeats: the identifiers, the target, and any other column beside them."""
    if isinstance(model, PanelRegressor):
        used = [*model.evidence_columns_, *(n for n in model.query_columns_ if n != model.time)]
    else:
        used = model.encoder_.columns
    others = table.frame.drop(columns=used, errors="ignore")
    return others.loc[:, others.nunique(dropna=False) >= min(2, len(others))]


def describe(found: Assessment) -> list[str]:
    bad = f"About {found.bad_label_share:.1%} of the labels look bad, and count for little above."
    header = "line", "label", "prediction", "low", "high", "P(bad)"
    rows = [
        (str(each.line), *(f"{v:.5g}" for v in (each.label, each.prediction, each.low, each.high)))
        for each in found.suspects
    ]
    chances = [f"{each.bad_label_probability:.2f}" for each in found.suspects]
    table = [header, *((*row, chance) for row, chance in zip(rows, chances, strict=True))]
    return [
        f"On {found.labelled:,} labelled rows, each predicted without its own label:",
        f"  The RMSE is {found.rmse:.4g}, against {found.deviation:.4g} for the mean alone.",
        f"  {100 * found.coverage:.4g}% intervals hold {found.covered:.1%} of the labels.",
        bad if found.bad_label_share else "There is no clear sign of bad labels.",
        "",
        "The most suspect labels:" if found.bad_label_share else "The most surprising labels:",
        *("".join(f"{cell:>12}" for cell in row) for row in table),
    ]


def _answers(law: Law, coverage: float, index: pd.Index) -> pd.DataFrame:
    low, high = law.interval(coverage)
    return pd.DataFrame({"prediction": law.mean(), "low": low, "high": high}, index)


def _tail(law: Law, labels: Array) -> Array:
    return np.minimum(law.cdf(labels), 1 - law.cdf(np.nextafter(labels, -np.inf)))


def _root_mean_square(values: Array, weight: Array) -> float:
    return float(np.hypot.reduce(values * np.sqrt(weight / weight.sum())))
