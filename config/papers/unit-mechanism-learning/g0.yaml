title: Does the unit model inherit Causal Regression, and does that beat modern robust learners?
previously_seen: true
deviations:
  - >-
    The authors give only the compared pair and the outcome. The tables, arms and criteria are
    ours.
  - >-
    Every learner gets two fits a cell, and keeps the better on the corrupted validation rows.
budget: {epochs: 300, patience: 30, batch_size: 64, learning_rate: 0.003}
worlds:
  diabetes: &table {use: table, dataset: diabetes, max_rows: 500}
  concrete: {<<: *table, dataset: concrete}
  energy: {<<: *table, dataset: energy}
  airfoil: {<<: *table, dataset: airfoil}
  yacht: {<<: *table, dataset: yacht}
  auto_mpg: {<<: *table, dataset: auto_mpg}
  qsar_fish: {<<: *table, dataset: qsar_fish}
  protein: {<<: *table, dataset: protein}
  superconductivity: {<<: *table, dataset: superconductivity}
  california: {<<: *table, dataset: california}
  wine: {<<: *table, dataset: wine}
  abalone: {<<: *table, dataset: abalone}
corruptions:
  value_shuffle: {levels: [0.2], about: "Labels swap rows, and each changes value."}
  outliers: {levels: [0.1], size: 5, about: "Labels move by five clean standard deviations."}
learners:
  closed_unit:
    use: inspected_unit
    about: The unit model with its query channel removed.
    query: none
    tune: &rates {budget.learning_rate: [0.003, 0.01]}
  fixed_scale_mlp: {use: direct, loss: log1p, about: The historical rival., tune: *rates}
  huber_mlp: {use: direct, loss: huber, tune: *rates, about: "A network under Huber's loss."}
  median_mlp: {use: direct, loss: absolute, tune: *rates, about: "One under absolute error."}
  robust_boosting:
    use: sklearn.ensemble.GradientBoostingRegressor
    loss: absolute_error
    n_estimators: 150
    tune: {learning_rate: [0.1, 0.2]}
metrics: [point, law, latent]
gates:
  - {claim: implementation, kind: check, metric: factual_form_gap, corruption: outliers,
     candidate: closed_unit, aggregate: max, exact: true, high: 0.001}
  - {claim: implementation, kind: check, metric: factual_form_gap, corruption: value_shuffle,
     candidate: closed_unit, aggregate: max, exact: true, high: 0.001}
  - {claim: modern_superiority, kind: dataset, metric: rmse_scaled, corruption: outliers,
     candidate: closed_unit, baseline: [huber_mlp, median_mlp, robust_boosting]}
  - {claim: modern_superiority, kind: dataset, metric: rmse_scaled, corruption: value_shuffle,
     candidate: closed_unit, baseline: [huber_mlp, median_mlp, robust_boosting]}
tiers:
  smoke: {seeds: [9001], worlds: [diabetes], overrides: {budget: {epochs: 3}}}
  development: {seeds: [1, 2, 3], worlds: [california, wine, abalone]}
  confirmatory:
    seeds: {first: 401, count: 5}
    worlds: [diabetes, concrete, energy, airfoil, yacht, auto_mpg, qsar_fish,
             protein, superconductivity]
