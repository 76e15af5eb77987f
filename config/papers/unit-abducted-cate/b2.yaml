title: "B2: are a unit's donor weights the same at every query?"
worlds:
  confounded: {use: treatment, about: 400 confounded rows., units: 400, test_units: 16}
learners:
  disco_cate:
    {regressions: [terms, index, features], splits: null, estimand: mean,
     about: DiscoCATE at its defaults.}
  forest_weights:
    {regressions: [terms, index, features], splits: null, estimand: mean,
     about: "DiscoCATE's scores, under an honest causal forest's weights."}
  recomputed:
    {use: forest_weights, about: "A forest that is fed the arm, which the audit must catch.",
     per_query: true, regressions: [terms, index, features], splits: null, estimand: mean}
metrics: [donors, effect]
gates:
  - {claim: weights_fixed, kind: check, metric: weight_drift, candidate: disco_cate,
     aggregate: max, exact: true, high: 0}
  - {claim: weights_fixed, kind: check, metric: weight_mismatch, candidate: disco_cate,
     aggregate: max, exact: true, high: 0.00001}
  - {claim: weights_fixed, kind: check, metric: weight_drift, candidate: forest_weights,
     aggregate: max, exact: true, high: 0}
  - {claim: audit_catches_recomputing, kind: check, metric: weight_drift, candidate: recomputed,
     aggregate: min, exact: true, low: 0.01}
tiers:
  smoke: {seeds: [9001], learners: [disco_cate]}
  development: {seeds: {first: 1, count: 2}}
  confirmatory: {seeds: {first: 6001, count: 5}}
