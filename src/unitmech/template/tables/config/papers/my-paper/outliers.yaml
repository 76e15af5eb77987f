title: Which regression resists gross errors on real tables?

worlds:
  diabetes:
    use: table
    dataset: diabetes
  houses:
    use: table
    about: A made-up table. Put your own CSV, Excel, Parquet or Stata file in its place.
    path: tables/houses.csv
    target: price

corruptions:
  outliers: {levels: [0, 0.2]}

learners:
  huber: {use: sklearn.linear_model.HuberRegressor, max_iter: 1000}
  least_squares: {use: sklearn.linear_model.LinearRegression}
  neighbours: {use: sklearn.neighbors.KNeighborsRegressor, n_neighbors: 10}

metrics: [point]

gates:
  - claim: beats_baseline
    kind: log_effect
    metric: rmse_scaled
    candidate: huber
    baseline: least_squares
    world: diabetes
    level: 0.2

tiers:
  smoke: {seeds: [0]}
  development: {seeds: {first: 1, count: 5}}
  confirmatory: {seeds: {first: 101, count: 20}}
