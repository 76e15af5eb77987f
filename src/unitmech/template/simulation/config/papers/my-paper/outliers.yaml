title: Does my model resist gross errors?
budget: {epochs: 30, patience: 10, learning_rate: 0.01}

worlds:
  waves:
    use: plugins/world.py
    about: A smooth signal with Gaussian noise.
    rows: 500

corruptions:
  outliers:
    about: Chosen outcomes move by five standard deviations.
    levels: [0.2]

learners:
  mine:
    use: plugins/network.py
    about: A small network under a Huber loss.
    loss: huber
    width: 32
  baseline:
    use: sklearn.neighbors.KNeighborsRegressor
    about: The mean of the ten nearest rows.
    n_neighbors: 10

metrics: [point]

gates:
  - claim: beats_baseline
    kind: log_effect
    metric: rmse
    candidate: mine
    baseline: baseline
    world: waves
    level: 0.2

tiers:
  smoke: {seeds: [0], overrides: {budget: {epochs: 3}}}
  development: {seeds: {first: 1, count: 5}}
  confirmatory: {seeds: {first: 101, count: 8}}
