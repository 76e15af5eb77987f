"""The peers' side of the training benchmark: each learner as an ordinary `nn.Module`."""

import torch
from torch import nn
from torch.distributions import Cauchy, Normal
from torch.nn.functional import softplus

from unitmech.models import baselines, unit
from unitmech.models.layers import MIN_SCALE


class Plain(nn.Module):
    """Gives the mean loss of (rows, features) tensors. Parameters are in the stack's order."""

    def __init__(self, model):
        super().__init__()
        self.model = model
        is_unit = isinstance(model, unit.UnitModel)
        a, b, c, d = network_of(model).widths
        layers = nn.Linear(a, b), nn.ReLU(), nn.Linear(b, c), nn.ReLU(), nn.Linear(c, d)
        self.network = nn.Sequential(*layers)
        self.alpha = model.mechanism.alpha if is_unit else getattr(model, "alpha", 1)
        if is_unit:
            self.mechanism = nn.Linear(model.mechanism.queries, 1 + model.mechanism.coordinates)
            self.noise = nn.ParameterList([torch.tensor([-1.5])])

    def forward(self, evidence, query, outcome):
        if isinstance(self.model, baselines.DirectPoint):
            guess = self.network(torch.cat([evidence, query], 1))
            return baselines.POINT_LOSSES[self.model.criterion](guess, outcome).mean()
        if isinstance(self.model, unit.UnitModel):
            location, scale = self.respond(self.network(evidence), self.mechanism(query))
        elif isinstance(self.model, baselines.VaryingCoefficientLaw):
            intercept, raw, slope = self.network(evidence).chunk(3, 1)
            location, scale = intercept + slope * query, positive(raw)
        elif isinstance(self.model, baselines.CauchyMixture):
            location, raw, gate = self.network(torch.cat([evidence, query], 1)).chunk(3, 1)
            each = self.log_density(outcome, location, positive(raw))
            return -(gate.log_softmax(1) + each).logsumexp(1).mean()
        else:
            location, raw = self.network(torch.cat([evidence, query], 1)).chunk(2, 1)
            scale = positive(raw)
        return -self.log_density(outcome, location, scale).mean()

    def respond(self, encoded, coefficients):
        intercept, loadings = coefficients[:, :1], coefficients[:, 1:]
        centre, raw = encoded.tensor_split([loadings.shape[1]], 1)
        location = intercept + (loadings * centre).sum(1, keepdim=True)
        noise = positive(self.noise[0])
        if self.model.abduction.point:
            return location, noise
        spread = loadings * positive(raw)
        if self.alpha == 1:
            return location, spread.abs().sum(1, keepdim=True) + noise
        return location, (spread.square().sum(1, keepdim=True) + noise.square()).sqrt()

    def log_density(self, outcome, location, scale):
        if self.alpha == 1:
            return Cauchy(location, scale, validate_args=False).log_prob(outcome)
        return Normal(location, 2**0.5 * scale, validate_args=False).log_prob(outcome)


def network_of(model):
    return model.abduction.encoder if isinstance(model, unit.UnitModel) else model.network


def positive(raw):
    return softplus(raw) + MIN_SCALE
