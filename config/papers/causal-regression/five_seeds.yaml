title: Does Causal Regression resist bad labels better than squared-error learners?
previously_seen: true
deviations:
  - >-
    The five seeds are the authors'. The tables, the arms and the criteria are ours.
  - >-
    No learner is tuned: the networks share one budget, and boosting is at its defaults.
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
  clean: {levels: [0], about: "No label changes."}
  value_shuffle: {levels: [0.2], about: "Labels swap rows, and each changes value."}
  outliers: {levels: [0.1], size: 5, about: "Labels move by five clean standard deviations."}
learners:
  causal_regression: {use: unit, abduction: cauchy, query: none, about: "No query channel."}
  direct_mlp: {use: direct, loss: squared, about: "A plain network under squared error."}
  boosting: {use: sklearn.ensemble.GradientBoostingRegressor, about: "At its defaults."}
multiplicity: bonferroni
gates:
  - {claim: resists_outliers, kind: dataset, metric: rmse_scaled, corruption: outliers,
     candidate: causal_regression, baseline: [direct_mlp, boosting]}
  - {claim: resists_shuffles, kind: dataset, metric: rmse_scaled, corruption: value_shuffle,
     candidate: causal_regression, baseline: [direct_mlp, boosting]}
tiers:
  smoke: {seeds: [9001], worlds: [diabetes], overrides: {budget: {epochs: 3}}}
  development: {seeds: [1, 2, 3], worlds: [california, wine, abalone]}
  confirmatory:
    seeds: {first: 201, count: 5}
    worlds: [diabetes, concrete, energy, airfoil, yacht, auto_mpg, qsar_fish,
             protein, superconductivity]
