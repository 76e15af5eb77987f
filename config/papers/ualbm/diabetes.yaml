title: How do the four methods fare on one real table with bad labels?
previously_seen: true
deviations:
  - The authors published no network or training settings. Ours are the same for every network.
budget: {epochs: 300, patience: 30, batch_size: 64, learning_rate: 0.003}
worlds:
  diabetes:
    use: table
    about: Disease progression of 442 patients, as scikit-learn ships it.
    dataset: diabetes
    max_rows: 500
corruptions:
  clean: {levels: [0]}
  value_shuffle: {levels: [0.2]}
  outliers: {levels: [0.1], size: 5}
learners:
  direct_mlp: {use: direct, loss: squared}
  gaussian_ualbm: {use: unit, abduction: gaussian}
  cauchy_ualbm: {use: unit, abduction: cauchy}
  boosting: {use: sklearn.ensemble.GradientBoostingRegressor}
tiers:
  smoke: {seeds: [9001], overrides: {budget: {epochs: 3}}}
  development: {seeds: {first: 1, count: 5}}
