"""A fitted panel model: its mechanism, the belief about some units, and the events it has seen."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from unitmech.laws import StudentT
from unitmech.laws.beliefs import Family, FittedBelief, Mechanism
from unitmech.methods.base import Effort, Prediction, Predictor
from unitmech.methods.panel.likelihood import Events, Posterior
from unitmech.methods.panel.linear import MixedModel
from unitmech.methods.panel.network import Networks
from unitmech.methods.panel.outliers import BadEvents, Judgement
from unitmech.methods.panel.variance import Components, EventShare
from unitmech.methods.scaling import Scaling
from unitmech.rows import Array, Rows


class UnitStates(NamedTuple):
    """Each unit's prior, and the events that condition it. The process in time needs them all."""

    trend: Array
    prior: Array
    events: Array
    """One row an event: its unit's position, and then its query."""
    outcome: Array


@dataclass(frozen=True)
class ErrorLaw:
    """The law of held-out errors over their scales, which may depend on the events seen."""

    log_scale: Array
    freedom: float

    @staticmethod
    def design(seen: Array) -> Array:
        return np.stack([np.ones(len(seen)), 1 / (1 + seen)], axis=1)

    def learned_from(self, units: int) -> "ErrorLaw":
        """Widened as a normal sample's 90% prediction interval is. Each unit counts as one draw."""
        factor = special.stdtrit(units - 1, 0.95) / special.ndtri(0.95) * np.sqrt(1 + 1 / units)
        return replace(self, log_scale=self.log_scale + np.log([factor, 1]))

    def law(self, posterior: Posterior) -> StudentT:
        centre, scale, _, seen = posterior.left_out()
        return StudentT(centre, scale * np.exp(self.design(seen) @ self.log_scale), self.freedom)


@dataclass(frozen=True)
class PanelMechanism(Mechanism[UnitStates]):
    """A query is laid out as `UnitStates.events`, and a unit may have any number of them."""

    query_scaling: Scaling
    outcome_scaling: Scaling
    mixed: MixedModel
    networks: Networks | None
    components: Components
    """Applied last: to the corrected series, if there are networks."""
    contamination: BadEvents
    calibration: ErrorLaw

    def respond(self, coordinates: UnitStates, query: Array) -> StudentT:
        return self.left_out(coordinates, query)[0][: len(query)]

    def left_out(self, coordinates: UnitStates, query: Array) -> tuple[StudentT, Array]:
        """The law of each query and then of each event, and the probability that it is sound."""
        (posterior, sound), places = self._judge(coordinates, query)
        law = self.calibration.law(posterior)[places]
        return law.affine(self.outcome_scaling.centre, self.outcome_scaling.spread), sound[places]

    def loadings(self, coordinates: UnitStates, query: Array) -> tuple[Array, Array]:
        (posterior, _), places = self._judge(coordinates, query)
        series, covariance = posterior.series, posterior.covariance
        weights = np.einsum("abn,bn->na", series.each(covariance.root.T), covariance.loadings)
        noise = series.serial**2 * covariance.process_variance + series.noise**2
        return weights[places[: len(query)]], noise[places[: len(query)]]

    def _judge(self, coordinates: UnitStates, query: Array) -> tuple[Judgement, Array]:
        """Of the queries and the known events together, and their places in the series."""
        events = np.concatenate([query, coordinates.events])
        outcome = np.concatenate([np.full(len(query), np.nan), coordinates.outcome])
        order = in_order(events[:, 0], events[:, 1:], self.mixed.timed)
        unit, asked = events[order, 0].astype(int), self.query_scaling(events[order, 1:])
        series = self._series(coordinates, unit, asked, self.outcome_scaling(outcome[order]))
        return self.contamination.judge(series, self.components.freedom), np.argsort(order)

    def _series(self, coordinates: UnitStates, unit: Array, query: Array, outcome: Array) -> Events:
        series = self.mixed.series(coordinates.trend, unit, query, outcome)
        if self.networks is not None:
            prior, terms = coordinates.prior[unit], self.networks.terms(query).mean(1, dtype=float)
            series = self.networks.correct(self.mixed.components(series), prior, terms)
        series = self.components(series)
        if not self.mixed.timed:
            return series
        return replace(series, loadings=np.vstack([series.loadings, self.mixed.drift(query)]))


def in_order(unit: Array, query: Array, timed: bool) -> Array:
    """The order of a series."""
    return np.lexsort((query[:, 0], unit) if timed else (unit,))


@dataclass(frozen=True)
class PanelModel(Predictor):
    """Units are known by their numbers in `Rows.unit`. Those of the fit keep their events."""

    evidence_scaling: Scaling
    mechanism: PanelMechanism
    event_share: EventShare
    units: Array
    """In ascending order. `evidence` has a row for each."""
    evidence: Array
    events: Array
    """As `UnitStates.events`, in a series' order, with positions among `units`."""
    outcome: Array

    @property
    def effort(self) -> Effort:
        networks = self.mechanism.networks
        return Effort() if networks is None else networks.ensemble.effort

    @property
    def network_weight(self) -> float:
        networks = self.mechanism.networks
        return 0.0 if networks is None else networks.weight

    def with_share(self, share: float) -> "PanelModel":
        """The same variance on average, with that share of it as event noise."""
        fitted, estimate = self.mechanism.components, self.event_share.estimate
        state, event = np.sqrt([(1 - share) / (1 - estimate), share / estimate])
        scales = {"serial": event * fitted.serial, "noise": event * fitted.noise}
        components = replace(fitted, mixing=state * fitted.mixing, **scales)
        mechanism = replace(self.mechanism, components=components)
        return replace(self, mechanism=mechanism, event_share=EventShare(share, share, share))

    def predict(self, rows: Rows, grid: Array | None) -> Prediction:
        belief, position = self.abduct(rows)
        factual = belief.respond(np.column_stack([position, rows.query]))
        share = self.event_share
        facts = {"event_share": share.estimate, "network_weight": self.network_weight}
        facts |= {"event_share_low": share.low, "event_share_high": share.high}
        if grid is None:
            return Prediction(factual, facts=facts)
        units = np.arange(len(belief))
        queries = np.column_stack([units.repeat(len(grid)), np.tile(grid, (len(units), 1))])
        curves = belief.respond(queries).map(lambda part: part.reshape(len(units), len(grid)))
        return Prediction(factual, curves[position], facts=facts)

    def leave_one_out(self, rows: Rows) -> tuple[StudentT, Array]:
        """Each row's law given its unit's other events, and the probability that it is bad."""
        (belief, position), known = self.abduct(rows), ~np.isnan(rows.y)
        query = np.column_stack([position, rows.query])[~known]
        law, sound = self.mechanism.left_out(belief.coordinates, query)
        # The queries come first, and the rows' own events last.
        places = np.where(known, known.cumsum() - known.sum(), (~known).cumsum()) - 1
        return law[places], np.where(known, 1 - sound[places], np.nan)

    def abduct(self, rows: Rows) -> tuple[FittedBelief[UnitStates], Array]:
        """The belief about the rows' units, in ascending order, and each row's position in it.

        It rests on the rows' outcomes that are not NaN, and on the fit's events of those units.
        An outcome here replaces any that the fit saw of that unit at that time.
        """
        units, first, position = np.unique(np.asarray(rows.unit), True, True)
        place = np.searchsorted(self.units, units).clip(max=len(self.units) - 1)
        recalled = np.flatnonzero(self.units[place] == units)
        evidence = rows.evidence[first]
        evidence[recalled] = self.evidence[place[recalled]]
        outcome = np.full(len(rows), np.nan) if rows.outcome is None else rows.outcome
        known = ~np.isnan(outcome)
        events, outcome = np.column_stack([position, rows.query])[known], outcome[known]
        if len(recalled):
            events, outcome = self._with_own(recalled, place[recalled], events, outcome)
        evidence, mechanism = self.evidence_scaling(evidence), self.mechanism
        prior = np.empty((len(units), 0))
        if mechanism.networks is not None:
            prior = mechanism.networks.priors(evidence).mean(1, dtype=float)
        coordinates = UnitStates(mechanism.mixed.trend(evidence), prior, events, outcome)
        width = len(mechanism.components.mixing) + mechanism.mixed.timed
        family = Family(width, 2, mechanism.calibration.freedom)
        return FittedBelief(coordinates, mechanism, family), position

    def _with_own(
        self, positions: Array, places: Array, events: Array, outcome: Array
    ) -> tuple[Array, Array]:
        low, high = np.searchsorted(self.events[:, 0], [places, places + 1])
        counts = high - low
        index = np.arange(counts.sum()) + (high - counts.cumsum()).repeat(counts)
        own = np.column_stack([positions.repeat(counts), self.events[index, 1:]])

        def keys(part: Array) -> Array:
            return part[:, 0] + 1j * part[:, 1] if self.mechanism.mixed.timed else part[:, 0]

        kept = ~np.isin(keys(own), keys(events))
        return np.concatenate([own[kept], events]), np.r_[self.outcome[index[kept]], outcome]
