"""Small fits of every estimator, and what to ask of them.

`format1.zip` holds each fit as version 0.1.0 (commit 41f5762) saved it, beside its answers. It is
the output of this script under that version, and must never be written again by a later one.
"""

import io
import sys
import tempfile
import warnings
import zipfile
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import pandas as pd

from unitmech import DiscoCATE, DoseResponse, UnitEffect, UnitRegressor
from unitmech.laws.beliefs import Sampling

ARCHIVE = Path(__file__).with_name("format1.zip")
ASKED = 12
DOSES = [0.1, 0.5, 0.9]


class Table(NamedTuple):
    """`X` is the numbers, or a frame of them with every other kind of column."""

    X: np.ndarray | pd.DataFrame
    numbers: np.ndarray
    noise: np.ndarray
    uniform: np.ndarray


def table(rows, mixed, seed=0):
    rng = np.random.RandomState(seed)
    numbers, noise, uniform = rng.randn(rows, 2), rng.randn(rows), rng.rand(rows)
    if not mixed:
        return Table(numbers, numbers, noise, uniform)
    days = pd.Series(pd.to_datetime(rng.randint(18_000, 19_500, rows), unit="D"))
    colours = rng.choice(["red", "green", "blue"], rows)
    frame = {
        "size": numbers[:, 0],
        "age": np.where(rng.rand(rows) < 0.2, np.nan, numbers[:, 1]),
        "town": rng.choice(np.array(["Århus", "Bath", None]), rows),
        "member": rng.rand(rows) < 0.5,
        "joined": days.mask(rng.rand(rows) < 0.1),
    }
    if mixed == "words":
        frame["note"] = [f"{colour} item {seed}-{row}" for row, colour in enumerate(colours)]
    return Table(pd.DataFrame(frame), numbers, noise, uniform)


def smooth(t):
    return t.numbers[:, 0] + np.sin(t.numbers[:, 1]) + 0.2 * t.noise


def arm(t):
    return (t.uniform < 0.5 + 0.2 * np.tanh(t.numbers[:, 0])).astype(int)


def treated(t):
    return smooth(t) + arm(t) * (1 + t.numbers[:, 1])


def dosed(t):
    return smooth(t) + t.uniform * (2 + t.numbers[:, 1])


def regressor(**settings):
    small = {"members": 2, "coordinates": 2, "hidden": (3,), "epochs": 8, "random_state": 0}
    return UnitRegressor(**small, **settings)


def in_patches(t):
    """Patches otherwise need thousands of rows."""
    limits = {"WHOLE_ROWS": 20, "PATCH_ROWS": 20}
    with mock.patch.multiple("unitmech.learners.fitted.regressor.surface", **limits):
        return regressor().fit(t.X, smooth(t))


def effect(kind=UnitEffect, **settings):
    return kind(folds=2, random_state=0, **settings)


def curves():
    return DoseResponse(steps=10, landmarks=32, random_state=0)


class Case(NamedTuple):
    kind: type
    rows: int
    fit: object
    mixed: bool | str = False


CASES = {
    "regressor": Case(UnitRegressor, 40, lambda t: regressor().fit(t.X, smooth(t), t.uniform)),
    "regressor-text": Case(UnitRegressor, 30, lambda t: regressor().fit(t.X, smooth(t)), "words"),
    "regressor-query": Case(
        UnitRegressor, 40, lambda t: regressor().fit(t.X, dosed(t), query=t.uniform)
    ),
    "regressor-cauchy": Case(
        UnitRegressor, 40, lambda t: regressor(abduction="cauchy").fit(t.X, smooth(t))
    ),
    "regressor-point": Case(
        UnitRegressor,
        40,
        lambda t: regressor(abduction="point", trust_labels=True).fit(t.X, smooth(t)),
    ),
    "regressor-constant": Case(UnitRegressor, 20, lambda t: regressor().fit(t.X, np.full(20, 3))),
    "regressor-skew": Case(
        UnitRegressor, 80, lambda t: regressor().fit(t.X, np.exp(t.numbers.sum(1) + t.noise / 20))
    ),
    "regressor-step": Case(
        UnitRegressor, 200, lambda t: regressor().fit(t.X, smooth(t) + 15 * (t.numbers[:, 1] > 1.5))
    ),
    "regressor-patches": Case(UnitRegressor, 70, in_patches),
    "effect": Case(UnitEffect, 120, lambda t: effect().fit(treated(t), arm(t), X=t.X)),
    "effect-text": Case(
        UnitEffect,
        80,
        lambda t: effect().fit(
            np.where(treated(t) > 0.5, "yes", "no"), np.where(arm(t), "drug", "placebo"), X=t.X
        ),
        True,
    ),
    "effect-heavy": Case(
        UnitEffect,
        150,
        lambda t: effect().fit(
            treated(t) + t.noise**5, (t.uniform < 0.5).astype(int), X=t.X, propensity=0.5
        ),
    ),
    "disco-neighbours": Case(
        DiscoCATE, 60, lambda t: effect(DiscoCATE).fit(treated(t), arm(t), X=t.X)
    ),
    "disco-inversion": Case(
        DiscoCATE,
        60,
        lambda t: effect(DiscoCATE, route="inversion", abduction="cauchy", categories=[1, 0]).fit(
            treated(t), arm(t), X=t.X
        ),
    ),
    "dose": Case(
        DoseResponse,
        150,
        lambda t: curves().fit(dosed(t) + 4 * t.uniform**2 * t.noise, t.uniform, X=t.X),
    ),
    "dose-text": Case(
        DoseResponse,
        40,
        lambda t: curves().fit(np.where(dosed(t) > 1, "yes", "no"), t.uniform, X=t.X),
        True,
    ),
}


def law(name, law):
    return {f"{name}.quantiles": [*law.interval(0.8), law.location], f"{name}.cdf": law.cdf(0.5)}


def ask_regressor(model, t):
    asked = {} if model.query_encoder_ is None else {"query": t.uniform}
    own, other = (t.uniform, t.uniform[::-1]) if asked else (t.X, t.X[::-1])
    belief, few = model.abduct(t.X), Sampling(particles=32, tolerated=1)
    return {
        "predict": model.predict(t.X, **asked),
        **law("predict_dist", model.predict_dist(t.X, **asked)),
        "local_slopes": model.local_slopes(t.X),
        "bad_labels": np.r_[model.bad_label_share_, model.bad_label_probability_],
        **law("respond", belief.respond(other)),
        **law("update", belief.update(own, smooth(t), sampling=few).respond(other)),
        "bounds": [end.benefit for end in belief.bounds(own, other, 0.5)],
        "attribute": belief.attribute(own, other, 0.5, "independent", sampling=few).benefit,
    }


def ask_treatment(model, t):
    # Version 0.1.0 gave DiscoCATE's soft population under the names that are now the unit's.
    about = "soft_population" if hasattr(model, "soft_population_interval") else "effect"
    error, ends = (getattr(model, f"{about}_{name}")(t.X) for name in ("stderr", "interval"))
    return {
        "effect": [model.effect(t.X), error, *ends],
        "ate": [model.ate(), *model.ate_interval(), model.ate(t.X), *model.ate_interval(t.X)],
        "supported": model.supported(t.X),
        "propensity": model.propensity_,
    }


def ask_effect(model, t):
    laws = law("treated", model.predict_dist(t.X, model.categories_[1]))
    return ask_treatment(model, t) | laws | law("control", model.abduct(t.X).respond(0))


def ask_disco(model, t):
    return ask_treatment(model, t) | {
        "weights": model.weights(t.X[:2]),
        "effective_sample_size": model.effective_sample_size(t.X),
        "scores": model.scores_,
    }


def ask_dose(model, t):
    return {
        "curves": model.curves(t.X, DOSES),
        **law("predict_dist", model.predict_dist(t.X, DOSES)),
        "effect": [model.effect(t.X, T0=0.2, T1=0.8), model.marginal_effect(t.uniform, t.X)],
        "support": model.support(t.X, DOSES),
        "population": [*model.population_curve(DOSES), *model.population_effect(T0=0.2, T1=DOSES)],
    }


def answers(name, model):
    """On rows that the fit never saw."""
    case = CASES[name]
    ask = {
        UnitRegressor: ask_regressor,
        UnitEffect: ask_effect,
        DiscoCATE: ask_disco,
        DoseResponse: ask_dose,
    }[case.kind]
    with warnings.catch_warnings(action="ignore"):
        found = ask(model, table(ASKED, case.mixed, seed=1))
    return {question: np.asarray(answer, float) for question, answer in found.items()}


def write(path):
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(path, "w", zipfile.ZIP_LZMA) as z:
        for name, case in CASES.items():
            file, buffer = Path(folder, f"{name}.safetensors"), io.BytesIO()
            case.fit(table(case.rows, case.mixed)).save(file)
            np.savez(buffer, **answers(name, case.kind.load(file)))
            z.write(file, file.name)
            z.writestr(f"{name}.npz", buffer.getvalue())


if __name__ == "__main__":
    write(sys.argv[1])
