title: Several events a unit
question: When a unit has several events, can a belief about it be learned, and does that help?
estimand: The law of a unit's later outcomes, given its evidence and its first events.
role: a paper of this project's own, on a regime that the programme names and does not run
maturity: two frozen experiments
boundary: Forecasts for units that are drawn like the training units. Nothing causal is claimed.
five_questions:
  unit: A person, an animal or a firm, named in a column and seen in several events.
  evidence: The columns that are constant within units, and the unit's first events.
  abduction: Gaussian coordinates with one random scale a unit, updated in closed form.
  query: The columns that vary within units, such as time.
  fixed: The unit's coordinates. Event noise is drawn anew, but is correlated over short times.
assumptions:
  modelling:
    - One shared mechanism is linear in a unit's coordinates.
    - Event noise is white noise plus a process whose correlation falls exponentially in time.
    - A bad event's outcome depends on neither its unit nor its query.
  identification:
    - The process in time decays within a typical series. A slower one would be part of the state.
    - When a unit is seen, and when it drops out, may depend on its earlier outcomes only.
  support:
    - Held-out units are forecast at times at which other units were seen.
  coupling:
    - None is assumed. Only the law of one event at a time is scored.
claims:
  - id: share_is_recovered
    statement: >-
      On simulated panels of 300 units, at true event shares of 0.1, 0.3 and 0.7, the estimated
      share is within 0.05 of the true one on average.
  - id: events_sharpen_curves
    statement: >-
      On simulated panels, once a unit has shown five events, PanelRegressor's error on its hidden
      curve is below that of a linear mixed model and of GPBoost.
  - id: one_event_helps
    central: true
    statement: >-
      With the event share estimated from other units' repeated events, an update from one event
      lowers the error on a unit's hidden curve, at true shares of 0.1, 0.3 and 0.7.
  - id: estimated_share_beats_declared
    statement: >-
      Where the true event share is 0.7, that update has less error with the estimated share than
      with a declared share of 0.2.
  - id: accurate_on_real_panels
    central: true
    statement: >-
      On most of 14 fresh panels, PanelRegressor's RMSE on later events is below that of each of
      four peers.
  - id: resists_bad_events
    statement: >-
      On most of those panels, it is below each peer's with 10% of events moved by five standard
      deviations.
  - id: intervals_cover
    statement: >-
      On those panels, PanelRegressor's 90% intervals cover 85 to 95% of later events on average.
non_claims:
  - That the network, and not the mixed model's splines or its likelihood, explains any gap.
  - Forecasts beyond the times that training saw, or of shocks that all units share.
  - Anything causal.
