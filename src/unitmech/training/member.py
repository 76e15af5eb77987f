"""What goes into the stack trainer, and what comes out."""

from dataclasses import dataclass, field

from unitmech.models.base import Model
from unitmech.rows import Array


@dataclass(frozen=True)
class Member:
    """One model to train.

    `columns` maps each name of the batch to an array of (rows, features) or (rows,); a column
    named `weight` weighs the rows. Members that pass the same dict share its memory. `train` and
    `validation` index the rows. With no validation rows, the last epoch is kept. `start` replaces
    some or all of the initial weights.
    """

    model: Model
    columns: dict[str, Array]
    train: Array
    validation: Array
    seed: int
    start: dict[str, Array] = field(default_factory=dict)


@dataclass(frozen=True)
class Trained:
    """The weights of the best epoch, each in its parameter's shape."""

    weights: dict[str, Array]
    epochs: int
    best_epoch: int
    validation_loss: float
