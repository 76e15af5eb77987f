title: Do 95% intervals for the average effect cover it?
worlds:
  confounded:
    {use: treatment, about: "400 confounded rows, with an unknown propensity.", units: 400,
     test_units: 8, evidence: 5}
learners:
  unit_effect:
    {regressions: [terms, index, features], splits: null, estimand: mean,
     about: UnitEffect at its defaults.}
metrics: [effect]
gates:
  - {claim: average_covers, kind: check, metric: ate_coverage, candidate: unit_effect,
     low: 0.92, high: 0.98}
tiers:
  smoke: {seeds: [9001]}
  development: {seeds: {first: 1, count: 50}}
  confirmatory: {seeds: {first: 4001, count: 1000}}
