"""IHDP: real covariates and treatments, with simulated outcomes."""

import numpy as np

from unitmech.errors import InputError
from unitmech.laws import gaussian
from unitmech.rows import Rows
from unitmech.worlds.base import Draw, Folders
from unitmech.worlds.two_arms import TwoArmDataset, seal


class Ihdp(TwoArmDataset):
    """The seed is the replication, with its standard 672 training and 75 test rows."""

    dataset = "ihdp"

    def draw(self, seed: int, folders: Folders) -> Draw:
        from unitmech.tables.fetching import fetch

        *replications, listing = fetch(self.dataset, folders.data, download=False)
        if not 1 <= seed <= len(replications):
            raise InputError(f"IHDP's seeds are its replications, 1 to {len(replications)}.")
        # The columns are the treatment, both outcomes, both arms' means, and the covariates.
        table = np.loadtxt(replications[seed - 1], delimiter=",")
        replication, test = np.loadtxt(listing, int, delimiter=",", skiprows=1, unpack=True)
        rows = Rows(table[:, 5:], table[:, :1], table[:, 1])
        return seal(rows, gaussian(table[:, 3:5], 1.0), test[replication == seed], seed)
