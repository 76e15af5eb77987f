"""The stack trainer beside a warm loop and vmap: the same models, rows, steps and core."""

from itertools import pairwise

import numpy as np
import torch
from plain_models import Plain, network_of
from timing import ROOT, header, row, seconds
from torch.func import functional_call, stack_module_state, vmap

from unitmech.component import Use
from unitmech.training.budget import Budget
from unitmech.training.member import Member
from unitmech.training.stack import train
from unitmech.yamlfile import read_yaml

MODELS, LOOPED, ROWS, BATCH, EPOCHS = 50, 2, 3584, 256, 10
STEPS = EPOCHS * ROWS // BATCH
E01 = ROOT / "config/papers/learning-discoscm/e01.yaml"
WIDTHS = {"evidence": 8, "query": 1, "outcome": 1}


def loop(model, tables):
    for table in tables:
        module = Plain(model)
        optimiser = torch.optim.AdamW(module.parameters())
        for _ in range(EPOCHS):
            for batch in table[torch.randperm(ROWS)].split(BATCH):
                optimiser.zero_grad()
                module(*batch.split([*WIDTHS.values()], -1)).backward()
                optimiser.step()


def ensemble(model, tables):
    modules = [Plain(model) for _ in tables]
    parameters, _ = stack_module_state(modules)
    optimiser = torch.optim.AdamW(parameters.values())
    losses = vmap(lambda weights, *batch: functional_call(modules[0], weights, batch))
    for _ in range(EPOCHS):
        shuffled = torch.stack([table[torch.randperm(ROWS)] for table in tables])
        for batch in shuffled.split(BATCH, 1):
            optimiser.zero_grad()
            losses(parameters, *batch.split([*WIDTHS.values()], -1)).sum().backward()
            optimiser.step()


def stack(model, tables, epochs=EPOCHS):
    members = []
    for seed, table in enumerate(tables):
        columns = dict(zip(WIDTHS, np.split(table.numpy(), [8, 9], 1), strict=True))
        members.append(Member(model, columns, np.arange(ROWS), np.arange(0), seed))
    return train(members, Budget(epochs=epochs, batch_size=BATCH))


def products(model, tables):
    """A floor for the stack: its network's matrix products, on warm buffers, and nothing else."""
    pairs = []
    for depth, (inputs, outputs) in enumerate(pairwise(network_of(model).widths)):
        matrix, below = torch.randn(MODELS, outputs, inputs), torch.randn(MODELS, inputs, BATCH)
        above = torch.randn(MODELS, outputs, BATCH)
        thin, wide = sorted([below, above], key=lambda part: part.shape[1])
        pairs += [(matrix, below), (thin, wide.mT), *[(matrix.mT, above)] * (depth > 0)]
    for left, right in pairs:
        result = left @ right
        for _ in range(STEPS):
            torch.bmm(left, right, out=result)


def check_same_model(model, table):
    """With the stack's weights, the plain module must give the stack's loss."""
    weights = {name: torch.tensor(w) for name, w in stack(model, [table], 1)[0].weights.items()}
    module, parts = Plain(model), table.split([*WIDTHS.values()], -1)
    for ours, theirs in zip(weights.values(), module.parameters(), strict=True):
        theirs.data = ours.reshape(theirs.shape)
    batch = {name: part.T[None] for name, part in zip(WIDTHS, parts, strict=True)}
    ours = model.loss({name: w[None] for name, w in weights.items()}, batch).mean()
    torch.testing.assert_close(module(*parts), ours)


def step_time(way, model, tables):
    return seconds(lambda: way(model, tables), 2) / len(tables) / STEPS * 1e6


def main():
    torch.set_num_threads(1)
    square, tables = torch.randn(2048, 2048), torch.randn(MODELS, ROWS, 10)
    rate = 2 * 2048**3 / seconds(lambda: square @ square, 5)
    print(f"\nOne core; microseconds a step and model. Large product: {rate / 1e9:.0f} GFLOP/s.")
    header(
        "Learner", "Stack", "Loop", "vmap", "Products alone",
        "Loop / stack", "vmap / stack", "Share of that rate",
    )  # fmt: skip
    results = {}
    for name, entry in read_yaml(E01)["learners"].items():
        settings = {key: value for key, value in entry.items() if key not in ("use", "about")}
        model = Use(use=entry["use"], settings=settings).build("learner", ROOT).model(8, 1)
        check_same_model(model, tables[0])
        ways = (stack, tables), (loop, tables[:LOOPED]), (ensemble, tables), (products, tables)
        results[name] = [*(step_time(way, model, part) for way, part in ways), model.size]
    results["All seven"] = np.mean([*results.values()], axis=0)
    for name, (ours, looped, mapped, floor, size) in results.items():
        share = 6 * size * BATCH / (ours / 1e6) / rate
        times = (round(time) for time in (ours, looped, mapped, floor))
        row(name, *times, looped / ours, mapped / ours, f"{share:.0%}")


if __name__ == "__main__":
    main()
