title: Is the event share recovered, and what does each event add to a unit's hidden curve?
multiplicity: holm

worlds:
  curves:
    use: unit_curves
    about: Smooth hidden curves, with events at random queries. Each seed draws a new mechanism.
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
  mixed_model: {about: A linear mixed model with a random intercept and slope.}
  gpboost: {about: Boosted trees with a random intercept and slope.}

metrics: [curve, law, event_share]

gates:
  - claim: share_is_recovered
    kind: check
    metric: share_error
    candidate: panel_regressor
    worlds: [curves]
    high: 0.05
  - claim: events_sharpen_curves
    kind: log_effect
    metric: curve_error
    candidate: panel_regressor
    baseline: [mixed_model, gpboost]
    world: curves@event_share=0.3@shown=5

tiers:
  smoke:
    seeds: [9001]
    worlds: [small]
    learners: [panel_regressor]
    overrides: {learners: {panel_regressor: {epochs: 3}}}
  development:
    seeds: {first: 1, count: 5}
    worlds: [curves]
