title: Does the Cauchy advantage remain when both models know the clean scale?
previously_seen: true
deviations:
  - >-
    The authors proposed this gate and have not run it. Its settings and criteria are ours.
  - >-
    A declared exception to the firewall: learners are handed the mean and standard deviation of
    the clean training outcomes, which no user with dirty labels has.
budget: {epochs: 300, patience: 30, batch_size: 64, learning_rate: 0.003}
worlds:
  diabetes: &table {use: table, dataset: diabetes, max_rows: 500, anchor: true}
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
  gaussian_ualbm: {use: unit, abduction: gaussian, about: "A Gaussian latent law."}
  cauchy_ualbm: {use: unit, abduction: cauchy, about: "A Cauchy latent law."}
multiplicity: bonferroni
gates:
  - {claim: anchored_outliers, kind: dataset, metric: rmse_scaled, corruption: outliers,
     candidate: cauchy_ualbm, baseline: gaussian_ualbm, contrasts: [gap, degradation]}
  - {claim: anchored_shuffles, kind: dataset, metric: rmse_scaled, corruption: value_shuffle,
     candidate: cauchy_ualbm, baseline: gaussian_ualbm, contrasts: [gap, degradation]}
tiers:
  smoke: {seeds: [9001], worlds: [diabetes], overrides: {budget: {epochs: 3}}}
  development: {seeds: [1, 2, 3], worlds: [california, wine, abalone]}
  confirmatory:
    seeds: {first: 101, count: 5}
    worlds: [diabetes, concrete, energy, airfoil, yacht, auto_mpg, qsar_fish,
             protein, superconductivity]
