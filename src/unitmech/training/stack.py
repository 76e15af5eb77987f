"""Trains many independent models in one batched computation. It is the only trainer."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor
from torch.optim.adamw import adamw

from unitmech.errors import CellError
from unitmech.models.base import Model, Weights, batch_mean
from unitmech.rows import Array
from unitmech.training.batches import Batches, batch_bounds, column_widths, padded
from unitmech.training.budget import Budget
from unitmech.training.member import Member, Trained
from unitmech.training.runtime import isolated

# Weights times batch rows in one step. On a CPU, wider stacks spill out of the cache.
STEP_WORK = {"cpu": 80e6, "cuda": 50e9}


def train(
    members: Sequence[Member], budget: Budget, device: str = "cpu"
) -> list[Trained | CellError]:
    """One result a member, in order. On a CPU, each is equal to the bit to training it alone."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for position, member in enumerate(members):
        rows = padded(len(member.train)), padded(len(member.validation))
        groups[member.model, rows, *column_widths(member.columns).items()].append(position)
    results: dict[int, Trained | CellError] = {}
    # On a GPU, autograd would hand every backward pass to another thread and wait for it.
    with isolated(device), torch.enable_grad(), torch.autograd.set_multithreading_enabled(False):
        for positions in groups.values():
            stack = _Stack([members[position] for position in positions], budget, device)
            results.update(zip(positions, stack.run(), strict=True))
    return [results[position] for position in range(len(members))]


class _Stack:
    """Members of one shape. All are at the same epoch, and a stopped member gives up its row."""

    def __init__(self, members: list[Member], budget: Budget, device: str) -> None:
        self.model, self.budget = members[0].model, budget
        self.layout = Layout(self.model)
        self.batches = Batches(members, budget.batch_size, device)
        self.steps = len(batch_bounds(len(members[0].train), budget.batch_size))
        self.validates = len(members[0].validation) > 0
        batch_rows = padded(len(members[0].train)) / self.steps
        self.width = max(1, int(STEP_WORK[device] / (self.layout.width * batch_rows)))

        starts = [self.model.initial(np.random.default_rng([m.seed, 0])) | m.start for m in members]
        self.weights = self.layout.pack(starts).to(device)
        self.moments = torch.zeros_like(self.weights), torch.zeros_like(self.weights)
        self.averaged = self.weights.clone() if budget.averaging else self.weights
        self.active = np.arange(len(members))

        self.best = self.weights.clone()
        self.best_loss = np.full(len(members), np.inf)
        self.best_epoch = np.zeros(len(members), int)
        self.last_epoch = np.zeros(len(members), int)
        self.diverged = np.zeros(len(members), bool)

    def run(self) -> list[Trained | CellError]:
        for epoch in range(1, self.budget.epochs + 1):
            count = len(self.active)
            if not count:
                break
            pieces = -(-count // self.width)
            spans = [slice(count * i // pieces, count * (i + 1) // pieces) for i in range(pieces)]
            losses = []
            for span in spans:
                self._descend(span, epoch)
                losses.append(self._validate(span))
            self._review(torch.cat(losses).cpu().numpy(), epoch)
        return [self._result(member) for member in range(len(self.best))]

    def _descend(self, span: slice, epoch: int) -> None:
        flat, (first, second) = self.weights[span], (moment[span] for moment in self.moments)
        gradient = torch.zeros_like(flat)
        slots = self.layout.views(gradient).values()
        weights = {name: view.requires_grad_() for name, view in self.layout.views(flat).items()}
        done = (epoch - 1) * self.steps
        counter = torch.tensor(done, dtype=torch.float32, device=flat.device)
        for step, batch in enumerate(self.batches.training(self.active[span].tolist()), done + 1):
            total = self.model.objective(weights, batch).sum()
            parts = torch.autograd.grad(total, [*weights.values()], materialize_grads=True)
            for slot, part in zip(slots, parts, strict=True):
                slot.copy_(part)
            adamw(
                [flat], [gradient], [first], [second], [], [counter],
                fused=True, amsgrad=False, maximize=False, beta1=0.9, beta2=0.999, eps=1e-8,
                lr=self.budget.rate(epoch), weight_decay=self.budget.weight_decay,
            )  # fmt: skip
            for name in self.model.carried:
                weights[name].detach().copy_(batch[name])
            if self.budget.averaging:
                self.averaged[span].lerp_(flat, max(1 - self.budget.averaging, 1 / step))

    @torch.no_grad()
    def _validate(self, span: slice) -> Tensor:
        weights = self.layout.views(self.averaged[span])
        total, mass = self.weights.new_zeros((2, span.stop - span.start))
        for batch in self.batches.validation(self.active[span].tolist()):
            total += batch_mean(self.model.loss(weights, batch), batch)
            mass += batch["share"].sum(2)[:, 0]
        return total / mass

    def _review(self, losses: Array, epoch: int) -> None:
        """Keep each member's best weights, and drop the members that are done."""
        active = self.active
        self.last_epoch[active] = epoch
        self.diverged[active] = ~self.weights.sum(1).isfinite().cpu().numpy()
        better = losses < self.best_loss[active] if self.validates else np.full(len(active), True)
        self.best[active[better]] = self.averaged[np.flatnonzero(better)]
        self.best_loss[active[better]], self.best_epoch[active[better]] = losses[better], epoch
        patient = epoch - self.best_epoch[active] < self.budget.patience
        keep = np.flatnonzero(patient & ~self.diverged[active])
        if len(keep) < len(active):
            self.active, self.weights = active[keep], self.weights[keep]
            self.moments = self.moments[0][keep], self.moments[1][keep]
            self.averaged = self.averaged[keep] if self.budget.averaging else self.weights

    def _result(self, member: int) -> Trained | CellError:
        epochs, best_epoch = int(self.last_epoch[member]), int(self.best_epoch[member])
        if self.diverged[member] or not best_epoch:
            return CellError(
                f"training diverged by epoch {epochs}. Check the rows for extreme values, "
                "or lower the learning rate."
            )
        weights = self.layout.unpack(self.best[member])
        return Trained(weights, epochs, best_epoch, float(self.best_loss[member]))


class Layout:
    """One flat row of floats a model, so that the optimiser steps a stack in a single call."""

    def __init__(self, model: Model) -> None:
        self.shapes = {name: part.shape for name, part in model.parameters().items()}
        sizes = [math.prod(shape) for shape in self.shapes.values()]
        *starts, self.width = accumulate(map(padded, sizes), initial=0)
        spans = (slice(start, start + size) for start, size in zip(starts, sizes, strict=True))
        self.spans = dict(zip(self.shapes, spans, strict=True))

    def pack(self, models: list[dict[str, Array]]) -> Tensor:
        flat = np.zeros((len(models), self.width), np.float32)
        for row, weights in zip(flat, models, strict=True):
            for name, span in self.spans.items():
                row[span] = weights[name].reshape(-1)
        return torch.tensor(flat)

    def views(self, flat: Tensor) -> Weights:
        """Named weights that share the memory of `flat`, which is (models, width)."""
        return {
            name: flat[:, span].view(len(flat), *self.shapes[name])
            for name, span in self.spans.items()
        }

    def unpack(self, row: Tensor) -> dict[str, Array]:
        return {name: view[0].cpu().numpy().copy() for name, view in self.views(row[None]).items()}
