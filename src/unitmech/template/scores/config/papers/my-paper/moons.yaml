title: Is my classifier more accurate than the baseline?
worlds:
  moons: {use: external, replicates: independent}
learners:
  mine: {use: external}
  baseline: {use: external}
metrics:
  accuracy: {use: external, better: higher}
gates:
  - {claim: beats_baseline, kind: log_effect, metric: accuracy, candidate: mine, baseline: baseline}
tiers:
  development: {seeds: {first: 1, count: 5}}
  confirmatory: {seeds: {first: 101, count: 20}}
