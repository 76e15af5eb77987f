"""Diagnostics of an `inspected_unit`: its source density, and the slopes that this induces."""

import numpy as np
from pydantic import JsonValue

from unitmech.laws import Mixture, Stable
from unitmech.rows import Array
from unitmech.scoring.base import Case, Metric

_MOST_UNITS = 2000
_QUARTILES = np.array([[0.25], [0.5], [0.75]])


class LatentDiagnostics(Metric):
    """Diagnostics of an `inspected_unit`: its source density, and the slopes that this induces.

    The model implies these quantities; the data do not identify them.

    Over the coordinates, `source_median` is the mean size of the source density's median,
    `source_mad` the geometric mean of its MAD, and `source_offset` the largest of |median| and
    |log MAD|. Over the query's features, `slope_size` is the mean size of the median effective
    slope and `slope_spread` its mean half interquartile range, both in standard deviations of the
    clean outcome for one of the feature. `factual_form_gap` is the largest gap, in the same units,
    between the predicted law's parameters and those of a linear outcome with no query.
    """

    columns = (
        "source_median", "source_mad", "source_offset", "slope_size", "slope_spread",
        "factual_form_gap",
    )  # fmt: skip

    def measure(self, case: Case) -> dict[str, float]:
        extras, law = case.prediction.extras, case.prediction.factual
        if "latent_location" not in extras:
            return {}
        median, mad = median_and_mad(source_density(extras))
        gaps = np.subtract(law.arrays(), linear_outcome(extras).arrays())
        scores = {
            "source_median": abs(median).mean(),
            "source_mad": np.exp(np.log(mad).mean()),
            "source_offset": max(abs(median).max(), abs(np.log(mad)).max()),
            "factual_form_gap": abs(gaps).max() / case.spread,
        }
        if extras["mechanism_slopes"].size:
            low, middle, high = effective_slopes(extras).quantile(_QUARTILES) / case.spread
            scores |= {"slope_size": abs(middle).mean(), "slope_spread": (high - low).mean() / 2}
        return scores

    def illustrate(self, case: Case) -> dict[str, JsonValue]:
        extras = case.prediction.extras
        if "latent_location" not in extras:
            return {}
        source = source_density(extras)
        median, mad = median_and_mad(source)
        points = median + mad * np.linspace(-4, 4, 41)[:, None]
        series = {"source_points": points, "source_density": np.exp(source.log_density(points))}
        if extras["mechanism_slopes"].size:
            series["slope_quartiles"] = effective_slopes(extras).quantile(_QUARTILES) / case.spread
        return {name: values.T.round(5).tolist() for name, values in series.items()}


def source_density(extras: dict[str, Array]) -> Mixture:
    """The mixture of the units' latent laws, shaped (coordinates,)."""
    return _over_units(_latent(extras))


def effective_slopes(extras: dict[str, Array]) -> Mixture:
    """The law of the slopes b + B'U when U follows the source density, shaped (features,)."""
    return _over_units(_combine(_latent(extras), extras["mechanism_slopes"], noise=0))


def linear_outcome(extras: dict[str, Array]) -> Stable:
    """The law of b0 + a.U + sigma E, shaped (units,). It is Causal Regression's, at index 1."""
    bias, noise = extras["mechanism_bias"][:, None], extras["mechanism_noise"].item()
    return _combine(_latent(extras), bias, noise)[:, 0]


def median_and_mad(law: Mixture) -> tuple[Array, Array]:
    from scipy.optimize import brentq

    def excess(radius: float, one: Mixture, centre: float) -> float:
        return float(one.cdf(centre + radius) - one.cdf(centre - radius)) - 0.5

    low, median, high = law.quantile(_QUARTILES)
    reaches = enumerate(zip(median, 2 * (high - low), strict=True))
    return median, np.array([brentq(excess, 0, far, (law[n], mid)) for n, (mid, far) in reaches])


def _latent(extras: dict[str, Array]) -> Stable:
    return Stable(extras["latent_location"], extras["latent_scale"], extras["latent_alpha"].item())


def _combine(latent: Stable, weights: Array, noise: float) -> Stable:
    """Affine maps of the coordinates, one for each column of `weights`, whose first row shifts."""
    power = latent.scale**latent.alpha @ abs(weights[1:]) ** latent.alpha + noise**latent.alpha
    location = weights[0] + latent.location @ weights[1:]
    return Stable(location, power ** (1 / latent.alpha), latent.alpha)


def _over_units(laws: Stable) -> Mixture:
    units = laws[:_MOST_UNITS]
    return Mixture(units.map(np.transpose), 1 / units.shape[0])
