from dataclasses import replace

import numpy as np
import pytest
import torch
from pipeline.projects import PROTOCOL, make_project

from unitmech.component import Use
from unitmech.errors import InputError
from unitmech.methods.base import Task
from unitmech.pipeline.preflight import check_plugins
from unitmech.pipeline.stages.archive import fingerprint
from unitmech.rows import Rows

SOURCE = """
import torch
from torch import nn

class Network(nn.Module):
    def __init__(self, features, dropout=0.0, heads=1):
        super().__init__()
        self.register_buffer("mixing", torch.randn(features, 12))
        self.register_buffer("order", torch.randperm(12))
        self.gain = nn.Parameter(torch.tensor(1.0))
        self.layers = nn.Sequential(
            nn.LazyLinear(16, bias=False), nn.BatchNorm1d(16), nn.Tanh(), nn.Dropout(dropout),
            nn.Linear(16, heads),
        )

    def forward(self, rows):
        return self.gain * self.layers((rows @ self.mixing)[:, self.order])
"""
X = np.random.default_rng(0).normal(size=(150, 3))
ROWS = Rows(X[:, :2], X[:, 2:], X[:, 0] - X[:, 2])
TASK = Task(ROWS.take(slice(100)), ROWS.take(slice(100, None)), seed=1)


def learner(folder, source=SOURCE, **settings):
    (folder / "net.py").write_text(source)
    return Use(use="net.py", settings=settings).build("learner", folder)


def test_it_trains_as_a_plain_torch_loop_does(tmp_path):
    ours = learner(tmp_path, budget={"epochs": 8, "learning_rate": 0.02, "weight_decay": 0.1})
    fitted = ours.fit(replace(TASK, validation=ROWS.take(slice(0)))).network
    start = fitted.model.initial(np.random.default_rng([TASK.seed, 0]))
    columns = {k: torch.tensor(v) for k, v in fitted.scaling.columns(TASK.train).items()}
    inputs = torch.hstack([columns["evidence"], columns["query"]])

    module = ours.network(3)
    module(inputs)
    module.load_state_dict({name: torch.tensor(value) for name, value in start.items()})
    optimiser = torch.optim.AdamW(module.parameters(), lr=0.02, weight_decay=0.1)
    for _ in range(8):
        optimiser.zero_grad()
        (module(inputs)[:, 0] - columns["outcome"]).square().mean().backward()
        optimiser.step()
    for name, value in module.state_dict().items():
        np.testing.assert_allclose(fitted.trained.weights[name], value, atol=1e-4, err_msg=name)
    assert ours.size(TASK) == sum(part.numel() for part in module.parameters())


def test_its_bits_follow_its_own_seed_and_torchs_generator_is_untouched(tmp_path):
    budget = {"epochs": 3, "batch_size": 32}
    ours = learner(tmp_path, dropout=0.3, heads=2, loss="cauchy", budget=budget)

    def prints(*seeds):
        fits = ours.fit_many([replace(TASK, seed=seed) for seed in seeds], "cpu")
        return [fingerprint(fit.predict(ROWS, X[:3, :1]).grid) for fit in fits]

    before = torch.get_rng_state()
    together = prints(1, 2, 3)
    assert torch.equal(before, torch.get_rng_state())
    torch.rand(1)
    assert [*prints(1), *prints(2), *prints(3)] == together
    assert len(set(together)) == 3


def test_dropout_acts_in_training_only(tmp_path):
    plain, dropped = (
        learner(tmp_path, dropout=p, budget={"epochs": 2}).fit(TASK) for p in (0, 0.5)
    )
    twins = ROWS.take(np.zeros(8, int))
    answers = dropped.predict(twins, None).factual.location
    assert np.ptp(answers) < 1e-6
    assert abs(answers[0] - plain.predict(twins, None).factual.location[0]) > 1e-6


def test_one_of_several_classes_must_be_named(tmp_path):
    source = SOURCE + "\nclass Block(nn.Module): ...\n"
    with pytest.raises(InputError, match="module: say which class"):
        learner(tmp_path, source)
    assert learner(tmp_path, source, module="Network").network.__name__ == "Network"
    with pytest.raises(InputError, match=r"dropuot: unknown key.*'dropout'"):
        learner(tmp_path, dropuot=0.1)


def test_it_takes_the_protocols_budget_or_is_refused(tmp_path):
    (tmp_path / "net.py").write_text(SOURCE)
    _, design = make_project(tmp_path, learners={"mine": {"use": "net.py"}})
    assert design.learners["mine"].settings["budget"] == PROTOCOL["budget"]
    entry = {"use": "torch.nn.Linear", "out_features": 1}
    project, design = make_project(tmp_path, learners={"mine": entry})
    with pytest.raises(InputError, match="add `budget"):
        check_plugins(design, project)


QUANTILE = """
import torch
from torch import nn

class Network(nn.Module):
    def __init__(self, features):
        super().__init__()
        self.level, self.bait = nn.Parameter(torch.zeros(2)), nn.Parameter(torch.zeros(()))

    def forward(self, rows):
        return self.level.expand(len(rows), 2)

    def loss(self, outputs, outcome):
        gap = outcome - outputs[:, 0]
        return gap * (0.9 - (gap < 0).float()) + (self.bait - 1) ** 2
"""


def test_its_own_loss_is_minimised_over_all_of_its_weights(tmp_path):
    budget = {"epochs": 150, "learning_rate": 0.05, "weight_decay": 0, "schedule": "cosine"}
    task = replace(TASK, validation=ROWS.take(slice(0)))
    fitted = learner(tmp_path, QUANTILE, loss="own", budget=budget).fit(task)
    (level,) = set(fitted.predict(ROWS, None).factual.location)
    assert np.mean(TASK.train.y < level) == pytest.approx(0.9, abs=0.02)
    assert fitted.network.trained.weights["bait"] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("def loss", "def other", "needs a method loss"),
        ("outputs[:, 0]", "outputs[:, :1]", r"each of 100 rows, not \(100, 100\)"),
        ("return gap * (0.9 - (gap < 0).float())", "return gap.mean()", 'reduction="none"'),
    ],
)
def test_a_loss_that_is_not_one_a_row_is_refused(tmp_path, old, new, named):
    with pytest.raises(InputError, match=named):
        learner(tmp_path, QUANTILE.replace(old, new), loss="own").fit(TASK)
