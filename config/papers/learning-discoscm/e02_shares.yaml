title: Does the learned share of mislinked outcomes follow the true level?

budget: {epochs: 100, patience: 15, batch_size: 256, learning_rate: 0.001, weight_decay: 0.01}

worlds:
  matched:
    use: bilinear
    about: E01's matched world.

corruptions:
  shuffle:
    about: Chosen rows swap outcomes, and none keeps its own.
    levels: [0, 0.1, 0.2, 0.3, 0.4]

learners:
  aware_unit:
    use: unit
    about: The Cauchy unit model, under the linkage-aware likelihood.
    linkage_aware: true

metrics: [curve]

tiers:
  smoke:
    seeds: [9001]
    levels: [0.4]
    overrides: {budget: {epochs: 3}}
  development:
    seeds: {first: 11, count: 5}
