title: Does PanelRegressor forecast a unit's later events better than its peers?
previously_seen: true
multiplicity: holm
deviations:
  - The method and its defaults were chosen on these five panels and on simulated ones.
  - >-
    Each peer is tuned on the validation units' later events, and then fitted again with them.
    PanelRegressor pools both, and makes its own folds.

worlds:
  sleepstudy: &panel {use: panel, dataset: sleepstudy, shown: 3}
  chick_weight: {<<: *panel, dataset: chick_weight}
  pbcseq: {<<: *panel, dataset: pbcseq}
  males: {<<: *panel, dataset: males}
  egsingle: {<<: *panel, dataset: egsingle, shown: 2}
  small: {use: unit_curves, train: 40, validation: 10, test: 10, timed: true}

corruptions:
  clean: {levels: [0], about: No event changes.}
  outliers:
    levels: [0.1]
    size: 5
    about: Outcomes move by five clean standard deviations, in the test units' first events too.

learners:
  panel_regressor: {about: PanelRegressor at its defaults.}
  mixed_model: {about: A linear mixed model with a random intercept and slope.}
  gpboost: {about: Boosted trees with a random intercept and slope.}
  history_boosting: {about: LightGBM on summaries of a unit's history.}
  last_value: {about: The last outcome carried forward.}

metrics: [point, law]

gates:
  - &accuracy
    claim: accurate_on_real_panels
    kind: check
    metric: rmse_scaled
    candidate: panel_regressor
    against: [mixed_model, gpboost, history_boosting, last_value]
    within_world: mean
    aggregate: geometric_mean
    corruption: clean
    high: 0.95
  - {<<: *accuracy, claim: resists_bad_events, corruption: outliers, high: 0.75}
  - claim: intervals_cover
    kind: check
    metric: coverage_90
    candidate: panel_regressor
    corruption: clean
    low: 0.87
    high: 0.93

tiers:
  smoke:
    seeds: [9001]
    worlds: [small]
    corruptions: [outliers]
    learners: [panel_regressor, last_value]
    overrides: {learners: {panel_regressor: {epochs: 3}}}
  development:
    seeds: {first: 1, count: 4}
    worlds: [sleepstudy, chick_weight, pbcseq, males, egsingle]
