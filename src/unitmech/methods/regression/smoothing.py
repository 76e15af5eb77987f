"""Fits a Gaussian process to labels of which some are bad.

Each label is judged by the prediction that leaves it out, which is known in closed form, and a
doubted label gets more noise.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.linalg import blas, lapack
from torch import Tensor
from torch.optim.adam import adam

from unitmech.methods.gaussian import Cholesky
from unitmech.methods.regression.gaussian_process import (
    Block,
    Embedded,
    GaussianProcess,
    Kernel,
    partition,
)
from unitmech.methods.regression.labels import START, Labels
from unitmech.rows import Array

STEPS = 20
RATE = 0.4
WARM_UP_STEPS = 12
"""Until then the shares stay at START or above. A share that has reached zero hardly recovers."""
SETTLING_PASSES = 2


@dataclass(frozen=True)
class HeldOut:
    """What the other rows say of each row. `trust` follows `sound` with a lag, for stability."""

    location: Array
    variance: Array
    trust: Array
    shares: Array

    @classmethod
    def first(cls, labels: Labels, location: Array, variance: Array, shares: Array) -> "HeldOut":
        judged = labels.judge(location, np.sqrt(variance), shares, 1)
        return cls(location, variance, judged.sound, shares)

    def revised(
        self, labels: Labels, location: Array, variance: Array, warming_up: bool
    ) -> "HeldOut":
        shares = np.maximum(self.shares, START) if warming_up else self.shares
        judged = labels.judge(location, np.sqrt(variance), shares, 3)
        trust = np.minimum((self.trust + judged.sound) / 2, 4 * judged.sound)
        return HeldOut(location, variance, trust, judged.shares)

    def doubt(self) -> Array:
        """The added noise under which a label moves the mean by `trust` of its full effect."""
        return self.variance * (1 / self.trust.clip(1e-8, 1) - 1)


def smooth(features: Array, labels: Labels, seed: int) -> tuple[GaussianProcess, HeldOut]:
    """The kernel is learned on a sample of the rows, since each step costs their cube."""
    rows = len(features)
    count = min(rows, 384 + rows // 4, 1024)
    sample = np.sort(np.random.default_rng([seed, 4]).permutation(rows)[:count])
    kernel, held = _learn(torch.from_numpy(features[sample]), labels.take(sample))
    process, held = _settle(kernel, features[sample], labels.take(sample), held)
    if count == rows:
        return process, held
    location = process.mean(features)
    variance = np.full(rows, np.average(held.variance, weights=held.trust + 1e-9))
    location[sample], variance[sample] = held.location, held.variance
    return _settle(kernel, features, labels, HeldOut.first(labels, location, variance, held.shares))


@torch.enable_grad()
def _learn(features: Tensor, labels: Labels) -> tuple[Kernel, HeldOut]:
    """Adam on the marginal likelihood and the prior, judging the labels anew at each step."""
    rows, columns = len(features), features.shape[1] // 2
    prior = Kernel.prior(columns, rows)
    settings, first, second = (torch.zeros_like(prior) for _ in range(3))
    counter = prior.new_zeros(())
    held = HeldOut.first(labels, np.zeros(rows), np.ones(rows), START)
    for step in range(STEPS):
        kernel = Kernel(columns, settings.requires_grad_())
        embedded, noise = kernel.embed(features), _noise(kernel, labels, held)
        solved = _solve(kernel, embedded, labels, noise.detach().numpy(), held.doubt())
        held = held.revised(labels, solved.location, solved.variance, step < WARM_UP_STEPS)
        gradient = _gradient(kernel, embedded, noise / torch.from_numpy(labels.weight), solved)
        with torch.no_grad():
            adam(
                [settings], [gradient + prior * settings], [first], [second], [], [counter],
                amsgrad=False, maximize=False, beta1=0.7, beta2=0.9, eps=0.1, weight_decay=0,
                lr=RATE * min(1, 2 * (STEPS - step) / (STEPS + 1)),
            )  # fmt: skip
    return Kernel(columns, settings.detach()), held


def _noise(kernel: Kernel, labels: Labels, held: HeldOut) -> Tensor:
    """It ignores the level if all labels are trusted, or it would bend to excuse the largest."""
    level = held.location * any(labels.sources)
    return kernel.noise(torch.from_numpy(level)) + (labels.floor / 2) ** 2


@dataclass(frozen=True)
class _Solved:
    """`whitener` is the inverse of the covariance's lower Cholesky factor."""

    matern: Array
    pull: Array
    whitener: Array
    dual: Array
    location: Array
    variance: Array


def _solve(kernel: Kernel, rows: Embedded, labels: Labels, noise: Array, doubt: Array) -> _Solved:
    """LAPACK works in place on one triangle, where torch would copy and fill both."""
    # Transposing a symmetric matrix only puts it in LAPACK's order.
    matern, pull = (part.numpy().T for part in kernel.matern(rows.place, rows.place))
    terms, own = rows.terms.detach().flatten(1).numpy(), noise / labels.weight + doubt
    covariance = blas.dsyrk(1, terms.T, 1, matern + 1, trans=1, lower=1, overwrite_c=1)
    covariance[np.diag_indices(len(own))] += own
    factor = Cholesky.of(covariance)
    dual, whitener = factor.solve(labels.outcome), factor.invert()
    precision = np.vecdot(whitener.T, whitener.T)
    variance = (1 / precision - own).clip(0) + noise
    return _Solved(matern, pull, whitener, dual, labels.outcome - dual / precision, variance)


def _gradient(kernel: Kernel, rows: Embedded, noise: Tensor, solved: _Solved) -> Tensor:
    """Of the negative log marginal likelihood. Autograd is kept off the square matrices."""
    place, terms = (part.detach().flatten(1).numpy() for part in rows)
    precision, _ = lapack.dlauum(solved.whitener, lower=1)
    # Twice the gradient in the covariance: the lower triangle, with zeros above it.
    twice = blas.dsyr(-1, solved.dual, lower=1, a=precision, overwrite_a=1)
    pulled = blas.dsymm(1 / 3, solved.pull * twice, np.c_[place, np.ones(len(place))], lower=1)
    slopes = [
        pulled[:, :-1] - pulled[:, -1:] * place,
        blas.dsymm(1, twice, terms.T, side=1, lower=1).T.reshape(rows.terms.shape),
        twice.diagonal() / 2,
        [2 * np.vdot(twice.T, solved.matern.T) - twice.diagonal() @ solved.matern.diagonal()],
    ]
    outputs = [*rows, noise, kernel.named["amplitude"]]
    return torch.autograd.grad(outputs, kernel.settings, [*map(torch.tensor, slopes)])[0]


def _settle(
    kernel: Kernel, features: Array, labels: Labels, held: HeldOut
) -> tuple[GaussianProcess, HeldOut]:
    """Solve each block under the fixed kernel."""
    splits, groups = partition(kernel, features)
    for _ in range(SETTLING_PASSES):
        noise, doubt = _noise(kernel, labels, held).numpy(), held.doubt()
        (location, variance), blocks = np.empty((2, len(features))), []
        for group in groups:
            rows = kernel.embed(torch.from_numpy(features[group]))
            solved = _solve(kernel, rows, labels.take(group), noise[group], doubt[group])
            location[group], variance[group] = solved.location, solved.variance
            blocks.append(Block.of(rows, torch.from_numpy(solved.dual)))
            del solved  # Its square matrices would still be held while the next are made.
        held = held.revised(labels, location, variance, warming_up=False)
    return GaussianProcess(kernel.settings.numpy(), splits, tuple(blocks)), held
