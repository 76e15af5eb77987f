"""One side of each identity, in double precision. Each case is one model of a stack."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch

from unitmech.laws import Stable
from unitmech.models.densities import stable_log_density
from unitmech.models.layers import MIN_SCALE
from unitmech.models.unit import Bilinear, Coordinates, Nonlinear
from unitmech.rows import Array, Rows
from unitmech.training.runtime import isolated

_DIFFERENCE = 1e-4
_NODES, _STEPS = 8192, 40


@dataclass(frozen=True)
class _Model:
    """`matrix` is (cases, 1 + coordinates, 1 + features). A point belief has no `scale`."""

    matrix: Array
    noise: Array
    location: Array
    scale: Array | None
    alpha: int

    def __call__(self, query: Array) -> Array:
        """The outcome's location and scale, (2, cases)."""
        weights = {
            "mechanism.weight": torch.tensor(self.matrix[..., 1:]),
            "mechanism.bias": torch.tensor(self.matrix[..., :1]),
            "mechanism.noise": _column(np.log(np.expm1(self.noise - MIN_SCALE))[:, None]),
        }
        scale = None if self.scale is None else _column(self.scale)
        mechanism = Bilinear(query.shape[1], self.location.shape[1], self.alpha)
        outputs = mechanism(weights, Coordinates(_column(self.location), scale), _column(query))
        return np.array([part[:, 0, 0].numpy() for part in outputs])


def work_identities(rows: Rows, law: Stable, seed: int) -> dict[str, Array]:
    known, query = rows.known, rows.query
    model = _Model(
        known["matrix"], known["noise"], known["location"], known["scale"], int(law.alpha)
    )
    with isolated(), torch.enable_grad():
        found = {
            "closed_form": model(query),
            "bilinear_form": replace(model, scale=None)(query)[0],
            "recoded": _recoded(model, np.random.default_rng(seed))(query),
            "varying_coefficients": _varying_coefficients(model, query),
            "best_parameters": _best_parameters(law),
            "remainder": _remainder(known, model),
        }
        return found | ({"largest_score": _largest_score(law)} if law.alpha == 1 else {})


def _recoded(model: _Model, rng: np.random.Generator) -> _Model:
    """The same model in coordinates shift + factor * U, permuted. A factor may be negative."""
    assert model.scale is not None
    shift = rng.normal(size=model.location.shape)
    factor = rng.choice([-1, 1], shift.shape) * rng.uniform(0.25, 4, shift.shape)
    order = np.roll(np.arange(shift.shape[1]), 1)
    loadings = model.matrix[:, 1:] / factor[..., None]
    intercept = model.matrix[:, :1] - (shift[..., None] * loadings).sum(1, keepdims=True)
    return replace(
        model,
        matrix=np.concatenate([intercept, loadings[:, order]], axis=1),
        location=(shift + factor * model.location)[:, order],
        scale=(abs(factor) * model.scale)[:, order],
    )


def _varying_coefficients(model: _Model, query: Array) -> Array:
    """The location's intercept and slopes, read at the unit queries, then its value at `query`."""
    intercept = model(np.zeros_like(query))[0]
    slopes = [model(0 * query + axis)[0] - intercept for axis in np.eye(query.shape[1])]
    return np.column_stack([intercept, *slopes, model(query)[0]])


def _scores(outcomes: Array, location: Array, scale: Array, alpha: float) -> tuple[Array, ...]:
    """The log density's derivatives in the location and the scale, at each outcome."""
    at = [torch.tensor(part + 0 * outcomes, requires_grad=True) for part in (location, scale)]
    total = stable_log_density(torch.tensor(outcomes), at[0], at[1], int(alpha)).sum()
    return tuple(part.numpy() for part in torch.autograd.grad(total, at))


def _largest_score(law: Stable) -> Array:
    """The largest location score times the scale, out to a million scales from the location."""
    gaps = np.geomspace(1e-6, 1e6, 1201)[:, None]
    outcomes = law.location + law.scale * np.concatenate([-gaps, gaps])
    return abs(_scores(outcomes, law.location, law.scale, law.alpha)[0]).max(0) * law.scale


def _best_parameters(law: Stable) -> Array:
    """Descends the expected log score from a wrong start, by quadrature over the true law."""
    outcomes = law.quantile((np.arange(_NODES)[:, None] + 0.5) / _NODES)
    location, scale = law.location + 2 * law.scale, 3 * law.scale
    # Fisher scoring: these are the reciprocal informations of location / scale and of log scale.
    rates = 2.0, (2.0 if law.alpha == 1 else 0.5)
    for _ in range(_STEPS):
        shift, widen = (
            part.mean(0) * scale for part in _scores(outcomes, location, scale, law.alpha)
        )
        location, scale = location + rates[0] * scale * shift, scale * np.exp(rates[1] * widen)
    return np.array([location, scale])


def _remainder(known: dict[str, Array], model: _Model) -> Array:
    """The gap, at `step`, between a tanh mechanism and its bilinear expansion about zero."""
    state, query = np.split(known["step"], [model.location.shape[1]], axis=1)
    mechanism = Nonlinear(query.shape[1], state.shape[1], known["heights"].shape[1:], 1.0)
    layers = known["directions"], known["offsets"][..., None], known["heights"][:, None]
    parts = *layers, np.zeros((len(state), 1, 1))
    weights = dict(zip(mechanism.parameters(), map(torch.tensor, parts), strict=True))

    def smooth(at: Array, asked: Array) -> Array:
        inputs = _column(at + 0 * state), _column(asked + 0 * query)
        return mechanism(weights, *inputs)[0][:, 0, 0].numpy()

    matrix = _expansion(smooth, state.shape[1], query.shape[1])
    bilinear = replace(model, matrix=matrix, location=state, scale=None)
    return abs(smooth(state, query) - bilinear(query)[0])


def _expansion(smooth: Callable[[Array, Array], Array], coordinates: int, features: int) -> Array:
    """The value and the first and mixed derivatives at zero, by central differences."""

    def stencils(width: int) -> list[list[tuple[Array, float]]]:
        steps = _DIFFERENCE * np.eye(width)
        slopes = [[(sign * step, sign / (2 * _DIFFERENCE)) for sign in (1, -1)] for step in steps]
        return [[(np.zeros(width), 1.0)], *slopes]

    entries = [
        [
            sum(a * b * smooth(u, x) for u, a in row for x, b in column)
            for column in stencils(features)
        ]
        for row in stencils(coordinates)
    ]
    return np.moveaxis(np.array(entries), -1, 0)


def _column(values: Array) -> torch.Tensor:
    return torch.tensor(values)[..., None]
