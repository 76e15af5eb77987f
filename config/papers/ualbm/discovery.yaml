title: How do the four methods fare on the discovery tables?
previously_seen: true
deviations:
  - >-
    These tables served to choose the training settings. They are never counted in a gate.
  - >-
    Wine Quality is the red and white wines together, and California Housing is a modified copy.
budget: {epochs: 300, patience: 30, batch_size: 64, learning_rate: 0.003}
worlds:
  california: &table {use: table, dataset: california, max_rows: 500}
  wine: {<<: *table, dataset: wine}
  abalone: {<<: *table, dataset: abalone}
corruptions:
  clean: {levels: [0], about: "No label changes."}
  value_shuffle: {levels: [0.2], about: "Labels swap rows, and each changes value."}
  outliers: {levels: [0.1], size: 5, about: "Labels move by five clean standard deviations."}
learners:
  direct_mlp: {use: direct, loss: squared, about: "A plain network under squared error."}
  gaussian_ualbm: {use: unit, abduction: gaussian, about: "A Gaussian latent law."}
  cauchy_ualbm: {use: unit, abduction: cauchy, about: "A Cauchy latent law."}
  boosting: {use: sklearn.ensemble.GradientBoostingRegressor, about: "At its defaults."}
tiers:
  smoke:
    seeds: [9001]
    worlds: [diabetes]
    overrides: {budget: {epochs: 3}, worlds: {diabetes: {use: table, dataset: diabetes}}}
  confirmatory: {seeds: {first: 42, count: 5}}
