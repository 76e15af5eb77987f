"""How a panel is fitted.

1. A linear mixed model is fitted by maximum likelihood, and bad events are set aside.
2. Networks start from it and correct its terms. Each holds out one fold of the units.
3. Held-out units show their first events, and the rest are forecast. The errors decide how much
   of the correction is kept, which on few units is little or none.
4. The variance components are fitted again, and the forecasts' errors calibrate the intervals.
"""

from dataclasses import replace

import numpy as np
from scipy import optimize, special

from unitmech.errors import InputError
from unitmech.methods.folds import deal_folds, out_of_fold
from unitmech.methods.noise import student_by_likelihood
from unitmech.methods.panel.likelihood import Events, Posterior
from unitmech.methods.panel.linear_fit import SAMPLE, Panel, fit_mixed, sample_events
from unitmech.methods.panel.model import ErrorLaw, PanelMechanism, PanelModel, in_order
from unitmech.methods.panel.network import train_networks
from unitmech.methods.panel.outliers import without
from unitmech.methods.panel.settings import PanelSettings
from unitmech.methods.panel.variance import Components, event_share, fit_components
from unitmech.methods.scaling import Scaling
from unitmech.methods.stacking import stacking_weights
from unitmech.rows import Array, Rows

FOLDS = 4
LEAST_REPEATS = 8
MISJUDGED = 0.02
"""Clean real panels have about this share of events set aside, so intervals leave room for them."""
PULL = 4
"""Toward equal weights for the linear model and the networks, counted in units."""


def fit_panel(settings: PanelSettings, rows: Rows, seed: int) -> PanelModel:
    """If the rows know a `time`, it is also their query's first column."""
    timed = "time" in rows.known
    units, first, unit = _units(rows)
    order = in_order(unit, rows.query, timed)
    evidence, query, outcome = rows.evidence[first], rows.query[order], rows.y[order]
    by_unit, by_event = Scaling.by_moments(evidence), Scaling.by_moments(query)
    by_outcome = Scaling.by_quartiles(outcome).clipped(1e6)
    panel = Panel(by_unit(evidence), unit[order], by_event(query), by_outcome(outcome))
    fold = deal_folds(np.bincount(unit)[panel.unit], FOLDS, seed, groups=panel.unit)
    rng = np.random.default_rng([seed, 6])

    mixed, contamination, fitted, held_out_mean, bad = fit_mixed(panel, timed, fold, settings, rng)
    fitted, components, networks = without(fitted, bad), mixed.components, None
    linear = components(replace(fitted, mean=held_out_mean))
    sample = sample_events(linear, rng)
    fitted, held_out = fitted.take(sample), linear.take(sample)
    trials = Forecasts(held_out, rng)

    if settings.networks and not settings.linear and len(np.unique(fold[~bad])) == FOLDS:
        trained = train_networks(panel, linear, components.freedom, fold, settings, seed)
        prior = out_of_fold(trained.priors(panel.evidence)[held_out.unit], fold[sample])
        terms = out_of_fold(trained.terms(panel.query[sample]), fold[sample])
        halfway = replace(trained, weight=0.5).correct(held_out, prior, terms)
        weight = 0.0
        if _fits_better(halfway, held_out, components.freedom):
            pair = held_out, trained.correct(held_out, prior, terms)
            weight = trials.weight_of_second(pair, components.freedom)
        if weight:
            networks = replace(trained, weight=weight)
            fitted = networks.correct(held_out, prior, terms)
            start = Components(np.eye(settings.coordinates), freedom=components.freedom)
            components = fit_components(fitted, start)
            held_out = components(fitted)

    calibration = trials.calibration(held_out, components.freedom)
    if settings.small_sample_correction:
        calibration = calibration.learned_from(trials.units)
    mechanism = PanelMechanism(
        by_event, by_outcome, mixed, networks, components, contamination, calibration
    )
    share, events = event_share(fitted, components), np.column_stack([panel.unit, query])
    return PanelModel(by_unit, mechanism, share, units, evidence, events, outcome)


class Forecasts:
    """Copies of the units' series, each cut at a random event. Those from there on are forecast."""

    def __init__(self, series: Events, rng: np.random.Generator) -> None:
        copies, self.units = int(np.clip(SAMPLE // len(series), 1, 8)), len(series.starts)
        self.index = np.tile(np.arange(len(series)), copies)
        # Cuts are even in the log of the events seen, since the first few tell the most.
        shares = (np.arange(copies)[:, None] + rng.random(self.units)) / copies
        seen = np.floor((series.counts + 1) ** shares) - 1
        self.unit = series.each(np.arange(seen.size).reshape(seen.shape)).ravel()
        self.scored = ((series.position >= series.each(seen)) & series.known).ravel()

    def weight_of_second(self, pair: tuple[Events, Events], freedom: float) -> float:
        errors = np.column_stack([self._run(series, freedom)[0] for series in pair])
        # A unit's errors go together, so the evidence counts units and not events.
        noise = np.mean(errors**2) * len(errors) / self.units
        return float(stacking_weights(errors, PULL, noise=noise)[1])

    def calibration(self, series: Events, freedom: float) -> ErrorLaw:
        """Quantile regression sets the 90% interval, and the likelihood sets the tails."""
        errors, scales, seen = self._run(series, freedom)
        design, sizes = ErrorLaw.design(seen), np.log(abs(errors / scales) + 1e-9)
        level = 0.9 / max(series.known.mean(), 1 - MISJUDGED)

        def pinball(slope: float) -> float:
            gaps = sizes - slope * design[:, 1]
            gaps -= np.quantile(gaps, level)
            return float(np.mean(gaps * (level - (gaps < 0))))

        slope = optimize.minimize_scalar(pinball, bounds=(-2, 2), options={"xatol": 1e-3}).x
        adjusted = sizes - slope * design[:, 1]
        freedom = student_by_likelihood(np.exp(adjusted), design[:, :1])[1]
        intercept = np.quantile(adjusted, level) - np.log(special.stdtrit(freedom, 0.95))
        return ErrorLaw(np.array([intercept, slope]), freedom)

    def _run(self, series: Events, freedom: float) -> list[Array]:
        """The error and the scale of each forecast, and how many events it rests on."""
        whole = replace(series.take(self.index), unit=self.unit)
        law = Posterior(without(whole, self.scored), freedom).left_out()
        return [part[self.scored] for part in (whole.outcome - law.centre, law.scale, law.seen)]


def _fits_better(candidate: Events, baseline: Events, freedom: float) -> bool:
    """Whether its log likelihood is higher by more than two standard errors, over the units."""
    gains = Posterior(baseline, freedom).loss() - Posterior(candidate, freedom).loss()
    return bool(gains.mean() > 2 * gains.std(ddof=1) / np.sqrt(len(gains)))


def _units(rows: Rows) -> tuple[Array, Array, Array]:
    """Their numbers, the first row of each, and each row's position among them."""
    if rows.unit is None:
        raise InputError("these rows name no units. Use a panel world, or another learner.")
    units, first, unit = np.unique(rows.unit, return_index=True, return_inverse=True)
    if len(units) < FOLDS:
        raise InputError(
            f"there are {len(units)} units, and at least {FOLDS} are needed to see them differ."
        )
    if len(rows) - len(units) < LEAST_REPEATS:
        raise InputError(
            f"{len(rows) - len(units)} rows repeat a unit, and {LEAST_REPEATS} are needed to tell "
            "its state from event noise. Check the unit column, or use UnitRegressor."
        )
    if not np.array_equal(rows.evidence, rows.evidence[first][unit]):
        raise InputError("the evidence varies within a unit. Put such columns in the query.")
    if np.ptp(rows.y) == 0:
        raise InputError("the outcome is the same in every row. Choose an outcome that varies.")
    return units, first, unit
