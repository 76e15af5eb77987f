"""The learner around a plain `torch.nn.Module`."""

import json
from typing import Any

from pydantic import JsonValue

from unitmech.learners.direct import Direct
from unitmech.learners.imported import check_keys
from unitmech.models.base import LawModel
from unitmech.models.module import ModuleModel
from unitmech.schema import validate


class ModuleLearner(Direct):
    """`direct`, with the user's network in place of ours."""

    network: type[Any]
    arguments: dict[str, JsonValue]

    def model(self, evidence: int, queries: int) -> LawModel:
        return ModuleModel(self.network, evidence + queries, json.dumps(self.arguments), self.loss)


def module_learner(network: type, settings: dict[str, JsonValue]) -> ModuleLearner:
    """`loss` and `budget` are the trainer's. Every other setting goes to the constructor."""
    own = {key: value for key, value in settings.items() if key in ("loss", "budget")}
    arguments = {key: value for key, value in settings.items() if key not in own}
    check_keys(network, arguments)
    fields = {"loss": "squared", **own}
    return validate(ModuleLearner, fields | {"network": network, "arguments": arguments})
