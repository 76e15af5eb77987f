title: How large must outliers be for the Cauchy model to gain?
previously_seen: true
deviations:
  - >-
    The authors proposed this gate and have not run it. Its settings and criteria are ours.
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
  outliers_1: {use: outliers, levels: [0.1], size: 1}
  outliers_2: {use: outliers, levels: [0.1], size: 2}
  outliers_5: {use: outliers, levels: [0.1], size: 5}
  outliers_10: {use: outliers, levels: [0.1], size: 10}
learners:
  gaussian_ualbm: {use: unit, abduction: gaussian, about: "A Gaussian latent law."}
  cauchy_ualbm: {use: unit, abduction: cauchy, about: "A Cauchy latent law."}
multiplicity: bonferroni
gates:
  - {claim: mild_outliers, kind: dataset, metric: rmse_scaled, corruption: outliers_2,
     candidate: cauchy_ualbm, baseline: gaussian_ualbm, contrasts: [gap, degradation]}
  - {claim: severe_outliers, kind: dataset, metric: rmse_scaled, corruption: outliers_10,
     candidate: cauchy_ualbm, baseline: gaussian_ualbm, contrasts: [gap, degradation]}
tiers:
  smoke: {seeds: [9001], worlds: [diabetes], overrides: {budget: {epochs: 3}}}
  development: {seeds: [1, 2, 3], worlds: [california, wine, abalone]}
  confirmatory:
    seeds: {first: 101, count: 5}
    worlds: [diabetes, concrete, energy, airfoil, yacht, auto_mpg, qsar_fish,
             protein, superconductivity]
