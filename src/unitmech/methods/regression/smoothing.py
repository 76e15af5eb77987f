"""Fits a Gaussian process, and gives each row's prediction from all the others.

The kernel is learned from neighbourhoods of rows, so its cost does not grow with the table. Each
neighbourhood has its own level and size of residuals, so that no region's noise decides for all.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from unitmech.methods.regression.gaussian_process import (
    Block,
    Embedded,
    GaussianProcess,
    Kernel,
    partition,
)
from unitmech.methods.regression.settings import SHORT
from unitmech.rows import Array

STEPS = 20
RATE = 0.45
JITTER = 1e-11
"""The least noise, as a part of the kernel's variance, which an exact fit raises without end."""
WHOLE_ROWS = 640
"""Up to here, every step sees the whole table."""
SAMPLES = {True: (3, 320), False: (4, 144)}
"""For a SHORT table and for a longer one: how many samples a step takes, and of how many rows."""
POOL_ROWS, POOL_STEPS = 8192, 4
"""Neighbours are looked for among so many rows, which are drawn anew after so many steps."""


def smooth(
    features: Array, outcome: Array, weight: Array, trust: Array, seed: int
) -> tuple[GaussianProcess, Array]:
    """`outcome` is standardised, `weight` has a mean of one, and `trust` lies between 0 and 1."""
    tensors = torch.from_numpy(features), torch.from_numpy(outcome)
    sampler = _Sampler(tensors[0], trust, np.random.default_rng([seed, 4]))
    kernel = _learn(*tensors, torch.from_numpy(weight), sampler)
    splits, groups = partition(kernel, features)
    noise = kernel.noise() / torch.from_numpy(weight)
    if trust.min() < 1:
        # Under this added noise, a label moves the mean by `trust` of its full effect.
        near = sampler.draw(kernel, STEPS)[-1]
        solved = _solve(kernel, kernel.embed(tensors[0][near]), tensors[1][near], noise[near])
        noise += (1 / solved.precision.diagonal()).mean() * torch.from_numpy(1 / trust - 1)
    held_out, blocks = np.empty(len(outcome)), []
    for group in groups:
        rows = kernel.embed(tensors[0][group])
        solved = _solve(kernel, rows, tensors[1][group], noise[group])
        held_out[group] = outcome[group] - (solved.dual / solved.precision.diagonal()).numpy()
        blocks.append(Block.of(rows, solved.dual))
    return GaussianProcess(kernel.settings.numpy(), splits, tuple(blocks)), held_out


@torch.enable_grad()
def _learn(features: Tensor, outcome: Tensor, weight: Tensor, sampler: "_Sampler") -> Kernel:
    """Adam on the samples' marginal likelihoods and the prior."""
    columns = features.shape[1] // 2
    prior = Kernel.prior(columns, len(features))
    settings, first, second = (torch.zeros_like(prior) for _ in range(3))
    counter = prior.new_zeros(())
    for step in range(STEPS):
        samples = sampler.draw(Kernel(columns, settings.detach()), step)
        kernel, rows = Kernel(columns, settings.requires_grad_()), samples.ravel()
        gradient = _gradient(kernel, features[rows], outcome[rows], weight[rows], len(samples))
        with torch.no_grad():
            adam(
                [settings], [gradient + prior * settings], [first], [second], [], [counter],
                amsgrad=False, maximize=False, beta1=0.7, beta2=0.9, eps=0.1, weight_decay=0,
                lr=RATE * min(1, 2 * (STEPS - step) / (STEPS + 1)),
            )  # fmt: skip
    return Kernel(columns, settings.detach())


class _Sampler:
    """A doubted row takes part in a draw with the probability that it is sound."""

    def __init__(self, features: Tensor, trust: Array, rng: np.random.Generator) -> None:
        self.features, self.trust, self.rng = features, trust / trust.max(), rng

    def draw(self, kernel: Kernel, step: int) -> Array:
        """(samples, rows): one from the whole table, for its trends, and then neighbourhoods."""
        rows, rng = len(self.trust), self.rng
        if rows <= WHOLE_ROWS:
            return np.flatnonzero(rng.random(rows) < self.trust)[None]
        if step % POOL_STEPS == 0:
            self.pool = rng.permutation(np.flatnonzero(rng.random(rows) < self.trust))[:POOL_ROWS]
            self.places = kernel.place(self.features[self.pool])
        count, size = SAMPLES[rows < SHORT]
        size, centres = min(size, len(self.pool)), rng.integers(len(self.pool), size=count - 1)
        near = torch.cdist(self.places[centres], self.places).topk(size, largest=False).indices
        return self.pool[np.vstack([rng.choice(len(self.pool), size, replace=False), near.numpy()])]


class _Solved(NamedTuple):
    matern: Tensor
    pull: Tensor
    precision: Tensor
    dual: Tensor


def _solve(kernel: Kernel, rows: Embedded, outcome: Tensor, noise: Tensor) -> _Solved:
    """In torch, since SciPy's solver would hold up the other threads."""
    (matern, pull), terms = kernel.matern(rows.place, rows.place), rows.terms.flatten(1)
    covariance = torch.addmm(matern, terms, terms.T).add_(1)
    covariance.diagonal().add_(noise.clamp_min(JITTER * covariance.diagonal().max()))
    precision = torch.cholesky_inverse(torch.linalg.cholesky(covariance)).T
    return _Solved(matern, pull, precision, precision @ outcome)


def _gradient(
    kernel: Kernel, features: Tensor, outcome: Tensor, weight: Tensor, samples: int
) -> Tensor:
    """Of the negative log marginal likelihood of `samples` equal runs of the rows, each at its most
    likely scale. Autograd is kept off the square matrices."""
    inputs, slopes = (*kernel.embed(features), kernel.noise() / weight), []
    for place, terms, noise, own in zip(
        *(part.detach().chunk(samples) for part in (*inputs, outcome)), strict=True
    ):
        own = own - own.mean()
        matern, pull, precision, dual = _solve(kernel, Embedded(place, terms), own, noise)
        # Twice the gradient in the covariance.
        twice = precision.addr_(dual, dual, alpha=-len(own) / (float(dual @ own) + 1e-12))
        pull.mul_(twice)
        slopes.append((
            (pull @ place - pull.sum(1, keepdim=True) * place) / 3,
            (twice @ terms.flatten(1)).view(terms.shape),
            twice.diagonal() / 2,
            torch.vdot(twice.ravel(), matern.ravel())[None],
        ))  # fmt: skip
    outputs = [*inputs, kernel.named["amplitude"].expand(samples)]
    joined = [*map(torch.cat, zip(*slopes, strict=True))]
    return torch.autograd.grad(outputs, kernel.settings, joined)[0]
