title: Does UnitRegressor beat strong peers on 14 fresh tables, and which of its parts does the work?
deviations:
  - The method and its defaults were chosen on 18 other tables and on simulated ones.
  - >-
    Each table gives at most 1,200 rows, of which 40% are for testing. The direct network stops early
    on the validation rows, and every other learner pools them. None is tuned to a table.
  - >-
    The peer Gaussian process has one length for all features, to fit the time allowed.
    `process_alone` has one each, and is the stronger robust Gaussian process. GPBoost's Student-t
    process diverged on two development tables, so scikit-learn's takes its place.

worlds:
  house_prices: &table {use: table, dataset: house_prices, max_rows: 1200, split: [0.45, 0.15, 0.4]}
  doctor_visits: {<<: *table, dataset: doctor_visits}
  college_distance: {<<: *table, dataset: college_distance}
  wage: {<<: *table, dataset: wage}
  college: {<<: *table, dataset: college}
  sacramento: {<<: *table, dataset: sacramento}
  car_prices: {<<: *table, dataset: car_prices}
  saratoga_houses: {<<: *table, dataset: saratoga_houses}
  budget_food: {<<: *table, dataset: budget_food}
  working_hours: {<<: *table, dataset: working_hours}
  gpa2: {<<: *table, dataset: gpa2}
  quakes: {<<: *table, dataset: quakes}
  medpar: {<<: *table, dataset: medpar}
  biochemists: {<<: *table, dataset: biochemists}

corruptions:
  clean: {levels: [0], about: No label changes.}
  outliers: {levels: [0.1], size: 5, about: Labels move by five clean standard deviations.}
  shuffle: {levels: [0.2], about: "Chosen rows swap labels, and none keeps its own."}

learners:
  unit_regressor: {about: UnitRegressor at its defaults.}
  process_alone: {use: unit_regressor, mean_model: process, about: Its Gaussian process predicts.}
  trees_alone: {use: unit_regressor, mean_model: trees, about: Its boosted trees predict.}
  networks_alone: {use: unit_regressor, mean_model: network, about: Its unit networks predict.}
  trusting: {use: unit_regressor, trust_labels: true, about: It takes every label as correct.}
  catboost:
    use: pooled
    about: CatBoost at its defaults.
    path: catboost.CatBoostRegressor
    params: &quiet {verbose: 0, allow_writing_files: false, thread_count: 1}
  robust_boosting:
    use: pooled
    about: CatBoost under absolute error.
    path: catboost.CatBoostRegressor
    params: {<<: *quiet, loss_function: MAE}
  student_process: {about: A Gaussian process with Student-t noise.}
  direct_cauchy:
    use: direct
    about: A plain network under the Cauchy likelihood.
    budget: {epochs: 300, patience: 30, batch_size: 64, learning_rate: 0.003}

metrics: [point, law]
multiplicity: holm

gates:
  - &accuracy
    claim: beats_peers_on_clean_labels
    kind: dataset
    metric: rmse_scaled
    candidate: unit_regressor
    baseline: [catboost, robust_boosting, student_process, direct_cauchy]
    corruption: clean
  - {<<: *accuracy, claim: beats_peers_on_bad_labels, corruption: outliers}
  - {<<: *accuracy, claim: beats_peers_on_bad_labels, corruption: shuffle}
  - {<<: *accuracy, claim: stack_beats_its_parts, baseline: [process_alone, trees_alone, networks_alone]}
  - &coverage
    claim: covers_on_fresh_tables
    kind: check
    metric: coverage_90
    candidate: unit_regressor
    within_world: mean
    corruption: clean
    low: 0.87
  - {<<: *coverage, corruption: outliers}
  - {<<: *coverage, corruption: shuffle}

tiers:
  smoke:
    seeds: [9001]
    worlds: [diabetes]
    corruptions: [outliers]
    learners: [process_alone, direct_cauchy]
    overrides:
      worlds: {diabetes: {use: table, dataset: diabetes, max_rows: 200}}
      budget: {epochs: 3}
  development:
    seeds: [1]
    worlds: [recreation_demand, nmes1988, cps1988, computers, diamonds]
    overrides:
      worlds:
        recreation_demand: {<<: *table, dataset: recreation_demand}
        nmes1988: {<<: *table, dataset: nmes1988}
        cps1988: {<<: *table, dataset: cps1988}
        computers: {<<: *table, dataset: computers}
        diamonds: {<<: *table, dataset: diamonds}
  confirmatory:
    seeds: {first: 101, count: 2}
