"""The published benchmarks for a binary treatment."""

from typing import ClassVar, Literal

import numpy as np

from unitmech.errors import InputError
from unitmech.laws import Point, gaussian
from unitmech.rows import Array, Rows
from unitmech.worlds.base import Draw, Folders, SealedTruth
from unitmech.worlds.binary import TwoArmWorld, seal, split
from unitmech.worlds.sources import CataloguedWorld

_COVARIATES = ["age", "education", "black", "hispanic", "married", "nodegree", "re74", "re75"]


class Ihdp(TwoArmWorld, CataloguedWorld):
    """IHDP: real covariates and treatments, with simulated outcomes.

    The seed is the replication, with its standard 672 training and 75 test rows. With
    `draws: fresh`, it draws new coefficients of Hill's response surface B, and a new split.
    """

    dataset: ClassVar[str] = "ihdp"
    replicates = "independent"

    draws: Literal["published", "fresh"] = "published"

    def draw(self, seed: int, folders: Folders) -> Draw:
        *replications, listing = self.files(folders)
        if self.draws == "fresh":
            return self._simulate(np.loadtxt(replications[0], delimiter=","), seed)
        if not 1 <= seed <= len(replications):
            raise InputError(f"IHDP's seeds are its replications, 1 to {len(replications)}.")
        # The columns are the treatment, both outcomes, both arms' means, and the covariates.
        table = np.loadtxt(replications[seed - 1], delimiter=",")
        replication, test = np.loadtxt(listing, int, delimiter=",", skiprows=1, unpack=True)
        rows = Rows(table[:, 5:], table[:, :1], table[:, 1])
        return seal(rows, gaussian(table[:, 3:5], 1.0), test[replication == seed], seed)

    def _simulate(self, table: Array, seed: int) -> Draw:
        rng, covariates, treated = np.random.default_rng(seed), table[:, 5:], table[:, 0] == 1
        slopes = rng.choice(np.arange(5) / 10, covariates.shape[1], p=[0.6, 0.1, 0.1, 0.1, 0.1])
        untreated, line = np.exp((covariates + 0.5) @ slopes), covariates @ slopes
        # The effect on the treated is 4.
        means = np.column_stack([untreated, line - (line - untreated)[treated].mean() + 4])
        outcome = rng.normal(np.where(treated, means[:, 1], means[:, 0]))
        rows, test = Rows(covariates, table[:, :1], outcome), rng.permutation(len(table))[:75]
        return seal(rows, gaussian(means, 1.0), test, seed)


class Acic(TwoArmWorld, CataloguedWorld):
    """ACIC 2016: real covariates, with simulated treatments and outcomes.

    The seed is the instance. A random tenth of the rows is the test set.
    """

    dataset: ClassVar[str] = "acic2016"
    replicates = "independent"

    def draw(self, seed: int, folders: Folders) -> Draw:
        import pandas as pd

        from unitmech.tables.encoding import Encoder

        covariates, *instances = self.files(folders)
        if not 1 <= seed <= len(instances):
            raise InputError(f"ACIC's seeds are its instances, 1 to {len(instances)}.")
        frame, table = pd.read_csv(covariates), pd.read_csv(instances[seed - 1])
        test = np.random.default_rng(seed).permutation(len(frame))[: len(frame) // 10]
        encoder, arm = Encoder.fit(frame.drop(index=test)), table[["z"]].to_numpy(float)
        outcome = np.where(table.z, table.y1, table.y0)
        rows = Rows(encoder.transform(frame), arm, outcome, columns=encoder.names)
        return seal(rows, Point(table[["mu0", "mu1"]].to_numpy()), test, seed)


class RealCause(TwoArmWorld, CataloguedWorld):
    """RealCause: treatments and outcomes from a model that was fitted to LaLonde's data.

    The seed is the number of the draw, and the split is CausalPFN's. The truth is each row's two
    drawn outcomes, so an effect's error includes their noise.
    """

    replicates = "independent"

    population: Literal["cps", "psid"]

    @property
    def dataset(self) -> str:
        return f"realcause_{self.population}"

    def draw(self, seed: int, folders: Folders) -> Draw:
        import pandas as pd

        draws = self.files(folders)
        if not 0 <= seed < len(draws):
            raise InputError(f"RealCause's seeds are its draws, 0 to {len(draws) - 1}.")
        table = pd.read_csv(draws[seed])
        values = table[["t", "y", *_COVARIATES]].to_numpy(float)
        rows = Rows(values[:, 2:], values[:, :1], values[:, 1], columns=_COVARIATES)
        test = np.random.default_rng(42 + seed).permutation(len(rows))[len(rows) * 9 // 10 :]
        return seal(rows, Point(table[["y0", "y1"]].to_numpy()), test, seed)


class Lalonde(TwoArmWorld, CataloguedWorld):
    """LaLonde's job-training study, on the Dehejia-Wahba sample.

    The experiment's treated, beside its own controls or a survey's.

    The truth is the experiment's difference in means, which is itself an estimate. Every row is
    labelled, as in the published analyses; the test rows are the treated again, without outcomes,
    so no factual error is meaningful here. Seeds only reorder the rows.
    """

    dataset: ClassVar[str] = "lalonde"
    replicates = "identical"
    has_oracle = False

    controls: Literal["experiment", "psid", "cps"] = "experiment"

    def draw(self, seed: int, folders: Folders) -> Draw:
        import pandas as pd

        trial, psid, cps = map(pd.read_stata, self.files(folders))
        treated, untreated = trial[trial.treat == 1], trial[trial.treat == 0]
        controls = {"experiment": untreated, "psid": psid, "cps": cps}[self.controls]
        table = pd.concat([treated, controls, treated])[["treat", "re78", *_COVARIATES]]
        values = table.to_numpy(float)
        rows = Rows(values[:, 2:], values[:, :1], values[:, 1], columns=_COVARIATES)
        test = np.arange(len(rows) - len(treated), len(rows))
        benchmark = np.array([treated.re78.mean() - untreated.re78.mean()], float)
        truth = SealedTruth(rows.y[test], extras={"among_treated": benchmark})
        return Draw(split(rows, test, seed)[0], truth)
