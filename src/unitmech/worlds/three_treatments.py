"""SCIGAN's simulator (Bica and others, 2020): three treatments, each with a dose."""

import numpy as np

from unitmech.rows import Array, Rows
from unitmech.worlds.dosed import DOSES, Trial
from unitmech.worlds.dosed_table import DosedTable, unit_length

_NOISE = 0.2
_NODES = (np.arange(8) + 0.5) / 8


class ThreeTreatments(DosedTable):
    """The query is the dose, then the treatment's number. Densities are given the treatment."""

    @property
    def grid(self) -> Array:
        return np.column_stack([np.tile(DOSES, 3), np.arange(3).repeat(len(DOSES))])

    def stand_in(self, units: int, rng: np.random.Generator) -> Array:
        """60 positive features, driven by 6 factors."""
        factors = rng.standard_normal((units, 6)) @ rng.standard_normal((6, 60))
        return np.exp(0.3 * factors + 0.3 * rng.standard_normal(factors.shape))

    def simulate(self, covariates: Array, rng: np.random.Generator) -> Trial:
        spans = np.ptp(covariates, axis=0)
        evidence = unit_length((covariates - covariates.min(0)) / np.where(spans > 0, spans, 1))
        directions = unit_length(rng.uniform(0, 10, (3, 3, evidence.shape[1])))
        traits = (directions @ evidence.T)[..., None].clip(1e-9)
        curves = _means(traits, DOSES)
        lean = 1 / DOSES[curves.argmax(2, keepdims=True)]
        doses = rng.beta(2, lean)
        means = _means(traits, doses)
        given = (rng.random((len(evidence), 1)) > _chances(means).cumsum(0)[:2]).sum(0)[:, 0]
        own = given, np.arange(len(given)), 0
        rows = Rows(evidence, np.column_stack([doses[own], given]), rng.normal(means[own], _NOISE))
        density = _density(traits[:, :, self.units :], lean[:, self.units :])
        joined = np.concatenate(curves, axis=1)
        return Trial(rows, joined[self.units :], density, joined.mean(0), _NOISE)


def _means(traits: Array, doses: Array) -> Array:
    """Shaped (treatments, units, doses). `traits` is (3, treatments, units, 1)."""
    a, b, c = traits
    d = np.broadcast_to(doses, (*a.shape[:2], doses.shape[-1]))
    cubic = 12 * d[0] * (d[0] - 0.75 * b[0] / c[0]) ** 2
    wave, parabola = np.sin(np.pi * d[1] * b[1] / c[1]), 12 * (b[2] * d[2] - c[2] * d[2] ** 2)
    return np.asarray(10 * (a + np.stack([cubic, wave, parabola])))


def _chances(means: Array) -> Array:
    """A softmax, over the first axis, of twice the outcomes over their largest."""
    odds = np.exp(2 * means / np.abs(means).max(0))
    return np.asarray(odds / odds.sum(0))


def _density(traits: Array, lean: Array) -> Array:
    """A dose is drawn before the treatment is chosen, so the choice tilts its Beta density.

    The tilt is averaged over the other two treatments' doses, by quadrature.
    """
    from scipy.stats import beta

    nodes = _means(traits, beta.ppf(_NODES, 2, lean))
    asked, tilts = np.concatenate([nodes, _means(traits, DOSES)], axis=2), []
    for own, (one, two) in enumerate([(1, 2), (0, 2), (0, 1)]):
        rivals = nodes[one][:, None, :, None], nodes[two][:, None, None, :]
        outcomes = np.stack(np.broadcast_arrays(asked[own][:, :, None, None], *rivals))
        overall, at_dose = np.split(_chances(outcomes)[0].mean((2, 3)), [len(_NODES)], axis=1)
        tilts.append(at_dose / overall.mean(1, keepdims=True))
    return np.concatenate(beta.pdf(DOSES, 2, lean) * np.stack(tilts), axis=1)
