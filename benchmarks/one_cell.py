"""The usual layout's two jobs: `one_cell.py train|evaluate LEARNER ROWS OUTPUT`."""

import copy
import json
import sys
from pathlib import Path

from unitmech.component import Use
from unitmech.methods.base import Prediction, Task
from unitmech.pipeline.stages.archive import Archive, writing


def train(name, cell, output):
    import torch
    from plain_models import Plain

    from unitmech.methods.networks.network import Network, NetworkScaling
    from unitmech.training.member import Trained

    torch.set_num_threads(1)
    torch.manual_seed(0)
    public = cell["public"]
    learner = Use.model_validate_json(cell[name]).build("learner", Path())
    task, budget = Task(public.train, public.validation, 0), learner.budget
    model, scaling = learner.model_for(task), NetworkScaling.fit(task, learner.query_of)
    rows, held = (
        [
            torch.tensor(part).reshape(len(split), part[0].size)
            for part in scaling.columns(split).values()
        ]
        for split in (public.train, public.validation)
    )
    module = Plain(model)
    optimiser = torch.optim.AdamW(module.parameters(), budget.learning_rate)
    best = float("inf"), 0, module
    for epoch in range(1, budget.epochs + 1):
        for index in torch.randperm(len(public.train)).split(budget.batch_size):
            optimiser.zero_grad()
            module(*(part[index] for part in rows)).backward()
            optimiser.step()
        if (loss := module(*held).item()) < best[0]:
            best = loss, epoch, copy.deepcopy(module)
        if epoch - best[1] >= budget.patience:
            break
    pairs = zip(model.parameters().items(), best[2].parameters(), strict=True)
    weights = {name: value.detach().numpy().reshape(part.shape) for (name, part), value in pairs}
    network = Network(model, scaling, Trained(weights, epoch, best[1], best[0]))
    with writing(output) as put:
        put("prediction", vars(learner.predictor(network).predict(public.test, public.grid)))


def evaluate(name, cell, output):
    from unitmech.scoring.base import Case
    from unitmech.worlds.base import SealedTruth

    prediction = Prediction(**Archive(output.with_suffix(".zip"))["prediction"])
    case = Case(prediction, cell["public"], SealedTruth(**cell["truth"]))
    metrics = [Use(use=use).build("metric", Path()) for use in ("curve", "point", "law")]
    output.write_text(json.dumps([metric.measure(case) for metric in metrics]))


if __name__ == "__main__":
    job, name, rows, output = sys.argv[1:]
    {"train": train, "evaluate": evaluate}[job](name, Archive(Path(rows)), Path(output))
