title: Several events a unit
question: When a unit has several events, can a belief about it be learned, and does that help?
estimand: The law of a unit's later outcomes, given its evidence and its first events.
role: a paper of this project's own, on a regime that the programme names and does not run
maturity: in development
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
      On simulated panels of 600 units, over true shares from 0.1 to 0.7, the estimated event share
      is within 0.05 of the true one on average.
    open_because: No confirmatory run has been frozen.
  - id: events_sharpen_curves
    central: true
    statement: >-
      On simulated panels, once a unit has shown five events, PanelRegressor's error on its hidden
      curve is below that of a linear mixed model and of GPBoost.
    open_because: No confirmatory run has been frozen.
  - id: accurate_on_real_panels
    central: true
    statement: >-
      On real panels, the geometric mean of PanelRegressor's RMSE on later events is at most 0.95
      times that of each of four peers.
    open_because: No confirmatory run has been frozen.
  - id: resists_bad_events
    statement: With 10% of events moved by five standard deviations, that ratio is at most 0.75.
    open_because: No confirmatory run has been frozen.
  - id: intervals_cover
    statement: On real panels, PanelRegressor's 90% intervals cover 87 to 93% of later events on average.
    open_because: No confirmatory run has been frozen.
non_claims:
  - That the network, and not the mixed model's splines or its likelihood, explains any gap.
  - Forecasts beyond the times that training saw, or of shocks that all units share.
  - Anything causal.
