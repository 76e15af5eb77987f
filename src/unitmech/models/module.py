"""A plain `torch.nn.Module` as a model of the stack trainer.

Members are called one by one. Under `vmap` a member's bits would depend on its neighbours, and
dropout, batch norm and control flow would each need special care.
"""

import inspect
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional

from unitmech.errors import InputError
from unitmech.laws import Law, Point, Stable
from unitmech.models.base import Batch, LawModel, Parameter, Weights, batch_mean
from unitmech.models.baselines import POINT_LOSSES
from unitmech.models.classifiers import cross_entropy, from_logits
from unitmech.models.densities import ALPHA, stable_log_density
from unitmech.models.layers import positive
from unitmech.rows import Array


@dataclass(frozen=True)
class ModuleModel(LawModel):
    """`arguments` is the constructor's, as JSON, so that equal models share a stack.

    Under the `criterion` "own", the module's `loss(outputs, outcome)` gives each row's loss.
    `classes` is 0 where the outcome is a number.
    """

    network: type[nn.Module]
    features: int
    arguments: str
    criterion: str
    classes: int = 0

    @property
    def noise_width(self) -> int:
        """Each step's first value seeds the member's dropout."""
        return 1

    @cached_property
    def carried(self) -> tuple[str, ...]:
        return tuple(name for name, part in self._state.items() if not part.requires_grad)

    @property
    def size(self) -> int:
        return sum(part.numel() for part in self._state.values() if part.requires_grad)

    def parameters(self) -> dict[str, Parameter]:
        return {name: Parameter(tuple(part.shape)) for name, part in self._state.items()}

    def initial(self, rng: np.random.Generator) -> dict[str, Array]:
        state = _state_of(self._build(int(rng.integers(2**63))))
        return {name: part.detach().float().numpy() for name, part in state.items()}

    def outputs(self, weights: Weights, batch: Batch) -> tuple[Tensor, ...]:
        self._template.eval()
        return self._heads([self._call(*member) for member in self._members(weights, batch)])

    def loss(self, weights: Weights, batch: Batch) -> Tensor:
        self._template.eval()
        members = zip(self._members(weights, batch), batch["outcome"][:, 0], strict=True)
        answers = [self._call(*member, outcome) for member, outcome in members]
        return self._losses(answers, batch["outcome"])

    def objective(self, weights: Weights, batch: Batch) -> Tensor:
        self._template.train()
        seeds = batch["noise"][:, 0, 0].view(torch.int32).tolist()
        # Padding would count in a batch norm's statistics, though that needs two rows at least.
        lengths = batch["share"].count_nonzero(2)[:, 0].clamp_min(2).tolist()
        members, answers = self._members(weights, batch), []
        for index, ((state, rows), length) in enumerate(zip(members, lengths, strict=True)):
            with _seeded(seeds[index], rows.device):
                answer = self._call(state, rows[:length], batch["outcome"][index, 0, :length])
            answers.append(functional.pad(answer, (0, 0, 0, len(rows) - length)))
        for name in self.carried:
            batch[name] = torch.stack([state[name].detach() for state, _ in members])
        return batch_mean(self._losses(answers, batch["outcome"]), batch)

    def law(self, *outputs: Array) -> Law:
        if self.classes:
            return from_logits(outputs[0])
        if self.criterion in ALPHA:
            return Stable(outputs[0][..., 0], outputs[1][..., 0], ALPHA[self.criterion])
        return Point(outputs[0][..., 0])

    def _members(self, weights: Weights, batch: Batch) -> list[tuple[Weights, Tensor]]:
        """Each member's state, and its (rows, features)."""
        inputs = torch.cat([batch["evidence"], batch["query"]], dim=1).mT.contiguous()
        parts = {name: stacked.unbind() for name, stacked in weights.items()}
        for name in self.carried:
            kind = self._state[name].dtype
            parts[name] = tuple(part.detach().to(kind, copy=True) for part in parts[name])
        return [({n: own[i] for n, own in parts.items()}, rows) for i, rows in enumerate(inputs)]

    def _call(self, state: Weights, rows: Tensor, outcome: Tensor | None = None) -> Tensor:
        """The module's outputs. If it has its own loss and is given outcomes, each row's loss."""
        own = self.criterion == "own"
        if own and outcome is not None:
            state = {f"module.{name}": part for name, part in state.items()}
            outcome = outcome.long() if self.classes else outcome
            return functional_call(_Scored(self._template), state, (rows, outcome))
        answer = functional_call(self._template, state, (rows,))
        wanted = len(rows), self.classes or (2 if self.criterion in ALPHA else 1)
        if isinstance(answer, Tensor) and answer.ndim == 1:
            answer = answer[:, None]
        if own and not self.classes and isinstance(answer, Tensor):
            answer = answer[:, :1]
        if _shape(answer) != wanted:
            raise InputError(
                f"under `loss: {self.criterion}`, {self.network.__name__} must return a tensor "
                f"shaped {wanted} for {len(rows)} rows, not {_shape(answer)}. A point needs one "
                "column, a law two (a location and a raw scale), and classes one each."
            )
        return answer

    def _heads(self, answers: list[Tensor]) -> tuple[Tensor, ...]:
        stacked = torch.stack(answers).mT.contiguous()
        if self.criterion not in ALPHA:
            return (stacked,)
        location, raw_scale = stacked.split(1, dim=1)
        return location, positive(raw_scale)

    def _losses(self, answers: list[Tensor], outcome: Tensor) -> Tensor:
        heads = self._heads(answers)
        if self.criterion == "own":
            return heads[0]
        if self.classes:
            return cross_entropy(heads[0], outcome)
        if self.criterion in ALPHA:
            return -stable_log_density(outcome, heads[0], heads[1], ALPHA[self.criterion])
        return POINT_LOSSES[self.criterion](heads[0], outcome)

    @cached_property
    def _template(self) -> nn.Module:
        return self._build(0)

    @cached_property
    def _state(self) -> Weights:
        state = _state_of(self._template)
        if not any(part.requires_grad for part in state.values()):
            raise InputError(f"{self.network.__name__} has no parameter to train.")
        return state

    def _build(self, seed: int) -> nn.Module:
        """A first argument that has no default and no setting takes the number of features.

        Where the outcome is a class, an argument `classes` that has no setting takes their number.
        """
        arguments, accepted = json.loads(self.arguments), inspect.signature(self.network).parameters
        if self.classes and "classes" in accepted:
            arguments.setdefault("classes", self.classes)
        first = next(iter(accepted.values()), None)
        if first and first.default is first.empty and first.kind is first.POSITIONAL_OR_KEYWORD:
            arguments.setdefault(first.name, self.features)
        with _seeded(seed, torch.device("cpu")):
            module = self.network(**arguments).eval()
            with torch.no_grad():
                module(torch.zeros(2, self.features))  # Lazy layers take their sizes here.
        return module


class _Scored(nn.Module):
    """`functional_call` runs only `forward`, and a module's own loss may read its weights too."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        if not callable(getattr(module, "loss", None)):
            name = type(module).__name__
            raise InputError(f"under `loss: own`, {name} needs a method loss(outputs, outcome).")
        self.module: Any = module

    def forward(self, rows: Tensor, outcome: Tensor) -> Tensor:
        losses = self.module.loss(self.module(rows), outcome)
        if _shape(losses) not in ((len(rows),), (len(rows), 1)):
            raise InputError(
                f"{type(self.module).__name__}.loss must return one loss for each of {len(rows)} "
                f'rows, not {_shape(losses)}. With torch\'s own losses, pass reduction="none".'
            )
        return losses.reshape(-1, 1)


def _shape(value: object) -> tuple[int, ...] | str:
    return tuple(value.shape) if isinstance(value, Tensor) else type(value).__name__


def _state_of(module: nn.Module) -> Weights:
    return dict(module.named_parameters()) | dict(module.named_buffers())


@contextmanager
def _seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Layers draw from torch's global generator, so it is borrowed and then put back."""
    on_gpu = device.type == "cuda"
    generator = torch.cuda.default_generators[device.index] if on_gpu else torch.default_generator
    state = generator.get_state()
    generator.manual_seed(seed)
    try:
        yield
    finally:
        generator.set_state(state)
