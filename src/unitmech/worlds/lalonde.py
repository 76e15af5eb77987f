"""LaLonde's job-training study, on the Dehejia-Wahba sample."""

from typing import Literal

import numpy as np

from unitmech.rows import Rows
from unitmech.worlds.base import Draw, Folders, SealedTruth
from unitmech.worlds.two_arms import TwoArmDataset, split

_COVARIATES = ["age", "education", "black", "hispanic", "married", "nodegree", "re74", "re75"]


class Lalonde(TwoArmDataset):
    """The experiment's treated, beside its own controls or a survey's.

    The truth is the experiment's difference in means, which is itself an estimate. Every row is
    labelled, as in the published analyses; the test rows are the treated again, without outcomes,
    so no factual error is meaningful here. Seeds only reorder the rows.
    """

    dataset = "lalonde"

    controls: Literal["experiment", "psid", "cps"] = "experiment"

    @property
    def has_oracle(self) -> bool:
        return False

    def draw(self, seed: int, folders: Folders) -> Draw:
        import pandas as pd

        from unitmech.tables.fetching import fetch

        trial, psid, cps = map(pd.read_stata, fetch(self.dataset, folders.data, download=False))
        treated, untreated = trial[trial.treat == 1], trial[trial.treat == 0]
        controls = {"experiment": untreated, "psid": psid, "cps": cps}[self.controls]
        table = pd.concat([treated, controls, treated])[["treat", "re78", *_COVARIATES]]
        values = table.to_numpy(float)
        rows = Rows(values[:, 2:], values[:, :1], values[:, 1])
        test = np.arange(len(rows) - len(treated), len(rows))
        benchmark = np.array([treated.re78.mean() - untreated.re78.mean()], float)
        truth = SealedTruth(rows.y[test], extras={"among_treated": benchmark})
        return Draw(split(rows, test, seed)[0], truth)
