from dataclasses import replace

import numpy as np
import pytest
import torch

from unitmech.errors import CellError
from unitmech.learners.networks import Direct, MixtureLearner, Unit, VaryingCoefficient
from unitmech.models.base import Model, Parameter
from unitmech.models.layers import MLP
from unitmech.training.batches import GATHER_VALUES, Batches
from unitmech.training.budget import Budget
from unitmech.training.member import Member
from unitmech.training.stack import train

MODELS = {
    "cauchy": Unit().model(8, 1),
    "gaussian": Unit(abduction="gaussian", activation="silu").model(8, 1),
    "point": Unit(abduction="point", activation="elu", hidden=(13,), coordinates=1).model(8, 1),
    "direct": Direct(hidden=(66, 66)).model(8, 1),
    "huber": Direct(loss="huber", activation="tanh", hidden=(7, 3)).model(8, 1),
    "varying": VaryingCoefficient().model(8, 1),
    "mixture": MixtureLearner(experts=3).model(8, 1),
}


def member(model, seed, rows=300, held=70):
    rng = np.random.default_rng(seed)
    evidence, query = rng.normal(size=(rows, 8)), rng.normal(size=(rows, 1))
    outcome = evidence[:, 0] * query[:, 0] + rng.normal(size=rows)
    columns = {"evidence": evidence, "query": query, "outcome": outcome}
    return Member(model, columns, np.arange(held, rows), np.arange(held), seed)


def same_bits(one, other):
    return (one.epochs, one.best_epoch) == (other.epochs, other.best_epoch) and all(
        np.array_equal(one.weights[name], other.weights[name]) for name in one.weights
    )


@pytest.mark.parametrize("averaging", [0, 0.9])
@pytest.mark.parametrize("name", MODELS)
def test_neighbours_change_no_bit(name, averaging):
    budget = Budget(epochs=9, patience=1, batch_size=96, learning_rate=0.03, averaging=averaging)
    members = [member(MODELS[name], seed, rows=295 + seed) for seed in range(7)]
    together = train(members, budget)
    assert same_bits(together[3], train([members[3]], budget)[0])
    assert all(map(same_bits, together[5:3:-1], train(members[5:3:-1], budget)))


@pytest.mark.parametrize("name", MODELS)
def test_how_many_batches_are_gathered_at_once_changes_no_bit(name, monkeypatch):
    members, budget = [member(MODELS[name], 0)], Budget(epochs=2, batch_size=64)
    (whole,) = train(members, budget)
    monkeypatch.setitem(GATHER_VALUES, "cpu", 0)
    assert same_bits(whole, train(members, budget)[0])


def test_a_diverging_model_fails_alone():
    members = [member(MODELS["gaussian"], seed) for seed in range(3)]
    members[1].columns["outcome"][100] = 1e38
    first, failed, last = train(members, Budget(epochs=3))
    assert isinstance(failed, CellError)
    assert all(map(same_bits, (first, last), train(members[::2], Budget(epochs=3))))


def test_each_model_stops_by_itself_and_keeps_its_best_epoch():
    budget = Budget(epochs=80, patience=4, learning_rate=0.02)
    members = [member(MODELS["direct"], seed) for seed in range(4)]
    results = train(members, budget)
    assert len({result.epochs for result in results}) > 1
    assert all(result.epochs == result.best_epoch + 4 for result in results)
    (cut,) = train(members[:1], budget.model_copy(update={"epochs": results[0].best_epoch}))
    assert same_bits(replace(cut, epochs=results[0].epochs), results[0])


def test_an_epoch_visits_each_training_row_once_and_no_other():
    rows = Member(MODELS["direct"], {"id": np.arange(500)}, np.arange(90, 500), np.arange(90), 0)
    batches = Batches([rows], 128, "cpu").training([0])
    seen = torch.cat([batch["id"][batch["share"] > 0] for batch in batches])
    assert sorted(seen.tolist()) == list(range(90, 500))


class Constant(Model):
    def parameters(self):
        return {"value": Parameter((1, 1))}

    def loss(self, weights, batch):
        return (weights["value"] - batch["outcome"]) ** 2


def test_steps_are_adamw_on_the_weighted_mean_loss():
    rng = np.random.default_rng(0)
    columns = {"outcome": rng.normal(3, size=50), "weight": rng.uniform(size=50)}
    budget = Budget(epochs=60, learning_rate=0.1, weight_decay=0.1)
    (ours,) = train([Member(Constant(), columns, np.arange(50), np.arange(0), 0)], budget)
    value = torch.zeros(1, requires_grad=True)
    outcome, weight = map(torch.tensor, columns.values())
    optimiser = torch.optim.AdamW([value], lr=0.1, weight_decay=0.1)
    for _ in range(60):
        optimiser.zero_grad()
        (((value - outcome) ** 2 * weight).sum() / weight.sum()).backward()
        optimiser.step()
    assert ours.weights["value"].item() == pytest.approx(value.item(), rel=1e-4)


@pytest.mark.parametrize("activation", ["relu", "elu", "silu", "tanh"])
@pytest.mark.parametrize("widths", [(2, 1), (2, 4, 3, 1), (3, 2, 6, 4, 5)])
def test_layer_gradients_match_autograd_on_plain_layers(activation, widths):
    network, generator = MLP("n", widths, activation), torch.Generator().manual_seed(0)
    shapes = [(widths[0], 5), *(part.shape for part in network.parameters().values())]
    inputs, *weights = given = [
        torch.randn(2, *shape, generator=generator, dtype=torch.double, requires_grad=True)
        for shape in shapes
    ]
    plain = weights[0] @ inputs + weights[1]
    for matrix, bias in zip(weights[2::2], weights[3::2], strict=True):
        plain = matrix @ getattr(torch.nn.functional, activation)(plain) + bias
    ours = network(dict(zip(network.parameters(), weights, strict=True)), inputs)
    found, expected = (torch.autograd.grad(each.sin().sum(), given) for each in (ours, plain))
    torch.testing.assert_close(found, expected)


def test_a_second_backward_pass_is_refused_and_not_wrong():
    network = MLP("n", (2, 4, 3, 1))
    weights = {
        name: torch.ones(1, *part.shape, requires_grad=True)
        for name, part in network.parameters().items()
    }
    total = network(weights, torch.ones(1, 2, 5)).sum()
    total.backward(retain_graph=True)
    with pytest.raises(RuntimeError, match="inplace"):
        total.backward()
