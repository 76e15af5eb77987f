title: Does a robust loss alone, on a direct network, give the same resistance?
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
  outliers: {levels: [0.1], size: 5, about: "Labels move by five clean standard deviations."}
learners:
  direct_mlp: {use: direct, loss: squared, about: "A plain network under squared error."}
  direct_cauchy: {use: direct, loss: cauchy, about: "The same under a Cauchy likelihood."}
  direct_huber: {use: direct, loss: huber, about: "The same under Huber's loss."}
  direct_absolute: {use: direct, loss: absolute, about: "The same under absolute error."}
  cauchy_ualbm: {use: unit, abduction: cauchy, about: "A Cauchy latent law."}
multiplicity: bonferroni
gates:
  - {claim: loss_alone_resists, kind: dataset, metric: rmse_scaled, corruption: outliers,
     candidate: direct_cauchy, baseline: direct_mlp, contrasts: [gap, degradation]}
  - {claim: structure_adds_to_loss, kind: dataset, metric: rmse_scaled, corruption: outliers,
     candidate: cauchy_ualbm, baseline: [direct_cauchy, direct_huber, direct_absolute]}
tiers:
  smoke: {seeds: [9001], worlds: [diabetes], overrides: {budget: {epochs: 3}}}
  development: {seeds: [1, 2, 3], worlds: [california, wine, abalone]}
  confirmatory:
    seeds: {first: 101, count: 5}
    worlds: [diabetes, concrete, energy, airfoil, yacht, auto_mpg, qsar_fish,
             protein, superconductivity]
