title: Does UnitRegressor beat boosting on clean labels, and by far on bad ones?
previously_seen: true
deviations:
  - >-
    These nine tables are among the 18 on which the method was developed.
  - >-
    UnitRegressor pools the training and validation rows, so the boosted peers are given both too.
    The network stops early on the validation rows. No learner is tuned to a table.
  - Superconductivity is a third party's subsample of 1,000 rows.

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
  clean: {levels: [0], about: No label changes.}
  outliers: {levels: [0.1], size: 5, about: Labels move by five clean standard deviations.}
  value_shuffle: {levels: [0.2], about: "Labels swap rows, and each changes value."}

learners:
  unit_regressor:
    about: UnitRegressor at its defaults.
  boosting_squared: &boosting
    use: pooled
    about: Gradient boosting from scikit-learn, at its defaults.
    path: sklearn.ensemble.GradientBoostingRegressor
  boosting_huber:
    <<: *boosting
    about: The same under Huber loss.
    params: {loss: huber}
  boosting_absolute:
    <<: *boosting
    about: The same under absolute loss, which converges slowly and so gets 200 trees.
    params: {loss: absolute_error, n_estimators: 200}
  ngboost:
    use: pooled
    about: NGBoost at its defaults.
    path: ngboost.NGBRegressor
    params: {verbose: false}
  huber_mlp:
    use: direct
    about: A plain network under Huber loss.
    loss: huber
    budget: {epochs: 300, patience: 30, batch_size: 64, learning_rate: 0.003}

multiplicity: holm

gates:
  - &accuracy
    claim: accurate_on_clean_labels
    kind: check
    metric: rmse_scaled
    candidate: unit_regressor
    against: [boosting_squared, boosting_huber, boosting_absolute, ngboost, huber_mlp]
    within_world: median
    aggregate: geometric_mean
    corruption: clean
    high: 0.95
  - {<<: *accuracy, claim: accurate_under_outliers, corruption: outliers, high: 0.7}
  - {<<: *accuracy, claim: accurate_under_shuffles, corruption: value_shuffle, high: 0.7}
  - &coverage
    claim: intervals_cover
    kind: check
    metric: coverage_90
    candidate: unit_regressor
    corruption: clean
    low: 0.87
    high: 0.93
  - {<<: *coverage, corruption: outliers}
  - {<<: *coverage, corruption: value_shuffle}

tiers:
  smoke:
    seeds: [9001]
    worlds: [diabetes]
    corruptions: [outliers]
    learners: [unit_regressor, boosting_squared, huber_mlp]
    overrides: {budget: {epochs: 3}, learners: {unit_regressor: {epochs: 3}}}
  development:
    seeds: [1, 2]
    worlds: [california, wine, abalone]
  confirmatory:
    seeds: {first: 601, count: 3}
    worlds: [diabetes, concrete, energy, airfoil, yacht, auto_mpg, qsar_fish, protein,
             superconductivity]
