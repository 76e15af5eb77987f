"""A world draws the rows that learners see and, apart from them, the sealed truth."""

import numpy as np

from unitmech.rows import PublicRows, Rows
from unitmech.worlds.base import Draw, Folders, SealedTruth, World


class Waves(World):
    rows: int = 500
    noise: float = 0.1

    def draw(self, seed: int, folders: Folders) -> Draw:
        rng = np.random.default_rng(seed)
        features = rng.uniform(-1, 1, (self.rows, 3))
        signal = np.sin(2 * features[:, 0]) + features[:, 1] * features[:, 2]
        outcome = signal + rng.normal(0, self.noise, self.rows)

        no_query = np.zeros((self.rows, 0))
        labelled, unlabelled = Rows(features, no_query, outcome), Rows(features, no_query)
        train, validation, test = np.split(
            np.arange(self.rows), [self.rows * 3 // 5, self.rows * 4 // 5]
        )
        public = PublicRows(labelled.take(train), labelled.take(validation), unlabelled.take(test))
        return Draw(public, SealedTruth(outcome[test]))
