worlds:
  waves: {use: plugins/world.py, rows: 100}
corruptions:
  outliers: {levels: [0.2]}
learners:
  mine: {use: plugins/learner.py, tail: 0.15}
  baseline: {use: plugins/learner.py}
metrics: [point]
gates:
  - {claim: beats_baseline, kind: log_effect, metric: rmse, candidate: mine, baseline: baseline}
  - {claim: beats_baseline, kind: check, metric: rmse, candidate: mine, high: 1}
tiers:
  development: {seeds: [1, 2]}
  confirmatory: {seeds: {first: 101, count: 6}}
