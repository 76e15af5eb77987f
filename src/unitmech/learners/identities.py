"""Works each of the model's identities through the networks and losses that training uses."""

from unitmech.learners.base import Prediction
from unitmech.learners.calculation import Calculation
from unitmech.learners.sampled_affine import known_belief
from unitmech.rows import Array, Rows


class Identities(Calculation):
    """Training knows only the stable indices 1 and 2, so at any other it calculates nothing."""

    world = "affine_cases"
    known_key = "matrix"

    def calculate(self, rows: Rows, grid: Array, seed: int) -> Prediction:
        from unitmech.methods.networks.identities import work_identities

        belief = known_belief(rows)
        law = belief.respond(rows.query)
        extras = work_identities(rows, law, seed) if law.alpha in (1, 2) else {}
        return Prediction(law, belief.respond(grid)[:, None], extras)
