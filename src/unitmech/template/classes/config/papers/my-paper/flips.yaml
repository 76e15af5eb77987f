title: Which classifier resists flipped labels?

# A table of your own is a world too: {use: table, path: tables/mine.csv, target: species}
worlds:
  apart: {use: clusters, units: 400, separation: 3}
  near: {use: clusters, units: 400, separation: 1.5}
  many: {use: clusters, units: 400, classes: 6}

corruptions:
  flip: {levels: [0, 0.2]}

learners:
  logistic: {use: sklearn.linear_model.LogisticRegression}
  tree: {use: sklearn.tree.DecisionTreeClassifier}
  neighbours: {use: sklearn.neighbors.KNeighborsClassifier}

metrics: [classes]

gates:
  - claim: beats_baseline
    kind: log_effect
    metric: accuracy
    candidate: logistic
    baseline: tree
    world: near
    level: 0.2

tiers:
  smoke: {seeds: [0]}
  development: {seeds: {first: 1, count: 5}}
  confirmatory: {seeds: {first: 101, count: 20}}
