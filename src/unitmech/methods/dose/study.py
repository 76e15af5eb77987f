"""One dose fit's rows, and the priors that are trained on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unitmech.files import derive_seed
from unitmech.methods.codes import Codes
from unitmech.methods.dose.basis import DoseBasis
from unitmech.methods.dose.prior import CurvePrior
from unitmech.methods.inference import Sample
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array, Rows
from unitmech.training.batches import batch_bounds
from unitmech.training.budget import Budget
from unitmech.training.member import Member

FORMS = ((2, 1), (1, 0), (1, 2))
"""The members: how many learned dose shapes each has, and how many additive terms."""

_PRIOR_ROWS = 6144
_FOLDS = 8
_FEW_ROWS = 768


@dataclass(frozen=True)
class DoseStudy:
    """Its rows are those with an outcome, in random order. The members see `outcome - excess`.

    `everyone` is their evidence and then that of the rows with no outcome. `sample` is for those.
    """

    codes: Codes
    scale: Scaling
    basis: DoseBasis
    everyone: Array
    sample: Sample
    doses: Array
    outcome: Array
    excess: Array
    noise_ratio: Array
    seed: int
    estimand: str

    @classmethod
    def of(cls, given: Rows, seed: int, estimand: str = "mean") -> "DoseStudy":
        order = np.random.default_rng([seed, 4]).permutation(len(given))
        rows = given.take(order[np.argsort(np.isnan(given.y[order]), kind="stable")])
        seen = slice(np.sum(~np.isnan(rows.y)))
        doses, outcome = rows.query[seen, 0].astype(float), rows.y[seen].astype(float)
        codes = Codes.find(rows.evidence, [rows.y, rows.query[:, 0]])
        scale = Scaling.for_distances(coded := codes(rows.evidence))
        basis = DoseBasis.fit(doses, 24 if len(doses) <= _FEW_ROWS else 32)
        # One absurd outcome would flatten the first pass. The residuals then judge it afresh.
        low, high = np.quantile(outcome, [0.02, 0.98])
        reach = np.inf if estimand == "mean" else 3 * (high - low) or np.inf
        excess = outcome - outcome.clip(low - reach, high + reach)
        sample = Sample.of(len(rows), rows.known.get("weight"), rows.unit)
        parts = np.asarray(scale(coded), float), sample, doses, outcome, excess, np.ones(len(doses))
        return cls(codes, scale, basis, *parts, seed, estimand)

    @property
    def evidence(self) -> Array:
        return self.everyone[: len(self.doses)]

    @property
    def binary(self) -> bool:
        return bool(np.isin(self.outcome, (0, 1)).all())

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling.by_moments(self.outcome - self.excess)

    @cached_property
    def columns(self) -> dict[str, Array]:
        groups = self.sample.groups
        return ({} if groups is None else {"group": 1.0 * groups[: len(self.doses)]}) | {
            "evidence": self.evidence,
            "basis": self.basis(self.doses),
            "outcome": self.scaling(self.outcome - self.excess),
            "noise_ratio": self.noise_ratio,
        }

    @property
    def folds(self) -> Array:
        """Of the rows that train the priors. Member k's prior never sees fold k."""
        return np.arange(min(len(self.doses), _PRIOR_ROWS)) % _FOLDS

    def prior(self, form: int) -> CurvePrior:
        sizes = self.evidence.shape[1], self.basis.size, len(self.folds), *FORMS[form]
        return CurvePrior(*sizes, clustered=self.sample.groups is not None, trend=True)

    def member(self, form: int) -> Member:
        columns = {name: values[:_PRIOR_ROWS] for name, values in self.columns.items()}
        train, seed = np.flatnonzero(self.folds != form), derive_seed(self.seed, form)
        return Member(self.prior(form), columns, train, np.arange(0), seed)

    def budget(self, steps: int) -> Budget:
        batch, steps = (128, steps) if len(self.doses) <= _FEW_ROWS else (256, 2 * steps)
        return budget_of(steps, int(np.count_nonzero(self.folds)), batch, 0.15)


def budget_of(steps: int, rows: int, batch: int, rate: float) -> Budget:
    """Whole epochs that hold at least `steps`, with no early stop."""
    epochs = -(-steps // len(batch_bounds(rows, batch)))
    return Budget(
        epochs=epochs,
        patience=epochs,
        batch_size=batch,
        learning_rate=rate,
        weight_decay=0,
        schedule="cosine",
    )
