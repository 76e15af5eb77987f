"""Networks that predict a class."""

from abc import ABC
from typing import TYPE_CHECKING, Literal

from pydantic import PositiveInt

from unitmech.errors import InputError
from unitmech.learners.networks import NetworkLearner

if TYPE_CHECKING:
    from unitmech.models.base import LawModel


class ClassifierNetwork(NetworkLearner, ABC):
    linkage_aware: Literal[False] = False

    def model(self, evidence: int, queries: int) -> "LawModel":
        raise InputError(
            "it predicts a class, and this world's outcome is a number. If a table's target holds "
            "codes of classes, give its world `classes: true`."
        )


class DirectClassifier(ClassifierNetwork):
    """One network of the evidence and the query, with a softmax over the classes."""

    def classifier(self, evidence: int, queries: int, classes: int) -> "LawModel":
        from unitmech.models.classifiers import Softmax

        return Softmax(evidence, queries, self.hidden, self.activation, classes)


class UnitClassifier(ClassifierNetwork):
    """The unit model with a Cauchy belief, and a score for each class against the rest."""

    coordinates: PositiveInt = 8

    def classifier(self, evidence: int, queries: int, classes: int) -> "LawModel":
        from unitmech.models.classifiers import OneAgainstRest
        from unitmech.models.unit import Abduction

        abduction = Abduction(evidence, self.hidden, self.coordinates, activation=self.activation)
        return OneAgainstRest(abduction, queries, classes)
