title: Is the event share recovered, and what does each event add to a unit's hidden curve?
deviations:
  - Every seed draws a new mechanism. PanelRegressor was developed on other seeds of this simulator.
  - >-
    The two peers have a random intercept and slope, and the hidden curves are waves. So a gain over
    them may be that of curved random effects, which `without_networks` has too.
  - >-
    `declared_share` takes 0.2, the value that learning-discoscm/k1 chose on sealed development
    grids. There it is a share of the outcomes' deviation, and here of the open variance.

worlds:
  curves:
    use: unit_curves
    about: Smooth hidden curves, with events at random queries.
    train: 150
    validation: 50
    test: 100
    sealed: 2
    queries: 11
    sweep: {shown: [0, 1, 2, 5, 20], event_share: [0.1, 0.3, 0.7]}
  small:
    use: unit_curves
    about: A small panel in time, whose event noise is partly serial.
    train: 40
    validation: 10
    test: 10
    timed: true
    serial_share: 0.5

learners:
  panel_regressor: {about: PanelRegressor at its defaults.}
  without_networks: {use: panel_regressor, networks: false, about: Its mixed model alone.}
  declared_share:
    {use: panel_regressor, networks: false, declared_share: 0.2,
     about: "That mixed model, with an event share of 0.2 in place of its estimate."}
  no_update:
    {use: panel_regressor, networks: false, declared_share: 1,
     about: "That mixed model, which learns nothing of a unit from its events."}
  mixed_model: {about: A linear mixed model with a random intercept and slope.}
  gpboost: {about: Boosted trees with a random intercept and slope.}

metrics: [curve, law, event_share]
multiplicity: holm

gates:
  - &share
    claim: share_is_recovered
    kind: check
    metric: share_error
    candidate: panel_regressor
    worlds: [curves@event_share=0.1@shown=2]
    high: 0.05
  - {<<: *share, worlds: [curves@event_share=0.3@shown=2]}
  - {<<: *share, worlds: [curves@event_share=0.7@shown=2]}
  - claim: events_sharpen_curves
    kind: log_effect
    metric: curve_error
    candidate: panel_regressor
    baseline: [mixed_model, gpboost]
    world: curves@event_share=0.3@shown=5
  - &one
    claim: one_event_helps
    kind: log_effect
    metric: curve_error
    candidate: without_networks
    baseline: no_update
    world: curves@event_share=0.1@shown=1
  - {<<: *one, world: curves@event_share=0.3@shown=1}
  - {<<: *one, world: curves@event_share=0.7@shown=1}
  - {<<: *one, claim: estimated_share_beats_declared, baseline: declared_share,
     world: curves@event_share=0.7@shown=1}

tiers:
  smoke:
    seeds: [9001]
    worlds: [small]
    learners: [panel_regressor]
    overrides: {learners: {panel_regressor: {epochs: 3}}}
  development:
    seeds: {first: 1, count: 6}
    worlds: [curves@event_share=0.1@shown=1, curves@event_share=0.3@shown=1,
             curves@event_share=0.7@shown=1, curves@event_share=0.1@shown=2,
             curves@event_share=0.3@shown=2, curves@event_share=0.7@shown=2,
             curves@event_share=0.3@shown=5]
  confirmatory:
    seeds: {first: 2001, count: 26}
    worlds: [curves]
