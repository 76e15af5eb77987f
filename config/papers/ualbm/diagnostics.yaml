title: What source density and slopes are learned, and can a penalty fix their scale?
previously_seen: true
deviations:
  - >-
    The penalty's form, its weight and the criteria are ours, chosen on the discovery tables.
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
learners:
  cauchy_ualbm: {use: inspected_unit, about: "A Cauchy latent law."}
  penalised_ualbm: {use: inspected_unit, source_penalty: 10, about: "With the penalty."}
metrics: [point, law, latent]
multiplicity: holm
gates:
  - &fixed {claim: penalty_fixes_scale, kind: check, metric: source_offset,
            candidate: penalised_ualbm, worlds: [diabetes], aggregate: median, high: 0.3}
  - {<<: *fixed, worlds: [concrete]}
  - {<<: *fixed, worlds: [energy]}
  - {<<: *fixed, worlds: [airfoil]}
  - {<<: *fixed, worlds: [yacht]}
  - {<<: *fixed, worlds: [auto_mpg]}
  - {<<: *fixed, worlds: [qsar_fish]}
  - {<<: *fixed, worlds: [protein]}
  - {<<: *fixed, worlds: [superconductivity]}
  - {claim: penalty_is_harmless, kind: check, metric: rmse_scaled, candidate: penalised_ualbm,
     within_world: median, aggregate: geometric_mean, against: [cauchy_ualbm], high: 1.05}
tiers:
  smoke: {seeds: [9001], worlds: [diabetes], overrides: {budget: {epochs: 3}}}
  development: {seeds: [1, 2, 3], worlds: [california, wine, abalone]}
  confirmatory:
    seeds: {first: 201, count: 8}
    worlds: [diabetes, concrete, energy, airfoil, yacht, auto_mpg, qsar_fish,
             protein, superconductivity]
