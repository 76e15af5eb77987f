"""ACIC 2016: real covariates, with simulated treatments and outcomes."""

import numpy as np

from unitmech.errors import InputError
from unitmech.laws import Point
from unitmech.rows import Rows
from unitmech.worlds.base import Draw, Folders
from unitmech.worlds.two_arms import TwoArmDataset, seal


class Acic(TwoArmDataset):
    """The seed is the instance. A random tenth of the rows is the test set."""

    dataset = "acic2016"

    def draw(self, seed: int, folders: Folders) -> Draw:
        import pandas as pd

        from unitmech.tables.encoding import Encoder
        from unitmech.tables.fetching import fetch

        covariates, *instances = fetch(self.dataset, folders.data, download=False)
        if not 1 <= seed <= len(instances):
            raise InputError(f"ACIC's seeds are its instances, 1 to {len(instances)}.")
        frame, table = pd.read_csv(covariates), pd.read_csv(instances[seed - 1])
        test = np.random.default_rng(seed).permutation(len(frame))[: len(frame) // 10]
        evidence = Encoder.fit(frame.drop(index=test)).transform(frame)
        rows = Rows(evidence, table[["z"]].to_numpy(float), np.where(table.z, table.y1, table.y0))
        return seal(rows, Point(table[["mu0", "mu1"]].to_numpy()), test, seed)
