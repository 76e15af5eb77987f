"""A plain `torch.nn.Module` as a learner."""

import json
from typing import TYPE_CHECKING, Any, Literal

from pydantic import JsonValue

from unitmech.errors import InputError, suggest
from unitmech.learners.base import Learner
from unitmech.learners.imported import check_keys
from unitmech.learners.networks import Loss, NetworkLearner
from unitmech.schema import validate

if TYPE_CHECKING:
    from unitmech.models.base import LawModel


class _Module(NetworkLearner):
    """The user's network, trained as ours are."""

    network: type[Any]
    arguments: dict[str, JsonValue]
    loss: Literal[Loss, "cross_entropy", "own"] | None = None
    """The default is `squared` for a number, and `cross_entropy` for a class."""

    def model(self, evidence: int, queries: int) -> "LawModel":
        return self.classifier(evidence, queries, 0)

    def classifier(self, evidence: int, queries: int, classes: int) -> "LawModel":
        from unitmech.models.module import ModuleModel

        usual = "cross_entropy" if classes else "squared"
        loss = self.loss or usual
        if loss != "own" and (loss == "cross_entropy") != bool(classes):
            outcome = "a class" if classes else "a number"
            raise InputError(f"this world's outcome is {outcome}. Use `loss: {usual}`, not {loss}.")
        arguments = json.dumps(self.arguments)
        return ModuleModel(self.network, evidence + queries, arguments, loss, classes)


def by_class(networks: dict[str, type], settings: dict[str, JsonValue]) -> Learner:
    """`module`, `loss` and `budget` are ours. Every other setting goes to the constructor."""
    arguments = dict(settings)
    name = arguments.pop("module", next(iter(networks)) if len(networks) == 1 else None)
    if not isinstance(name, str) or name not in networks:
        raise InputError(f"module: say which class is the network. {suggest(str(name), networks)}")
    own = {key: arguments.pop(key) for key in ("loss", "budget") if key in arguments}
    check_keys(networks[name], arguments)
    return validate(_Module, own | {"network": networks[name], "arguments": arguments})
