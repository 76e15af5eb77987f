title: "B2: are a unit's donor weights the same at every query?"
worlds:
  confounded: {use: treatment, about: 400 confounded rows., units: 400, test_units: 16}
learners:
  disco_cate: {about: DiscoCATE at its defaults.}
  forest_weights: {about: "DiscoCATE's scores, under an honest causal forest's weights."}
  recomputed:
    {use: forest_weights, about: "A forest that is fed the arm, which the audit must catch.",
     per_query: true}
metrics: [donors, effect]
gates:
  - {claim: weights_fixed, kind: check, metric: weight_drift, candidate: disco_cate,
     aggregate: max, high: 0}
  - {claim: weights_fixed, kind: check, metric: weight_mismatch, candidate: disco_cate,
     aggregate: max, high: 0.00001}
  - {claim: weights_fixed, kind: check, metric: weight_drift, candidate: forest_weights,
     aggregate: max, high: 0}
  - {claim: audit_catches_recomputing, kind: check, metric: weight_drift, candidate: recomputed,
     aggregate: min, low: 0.01}
tiers:
  smoke: {seeds: [9001], learners: [disco_cate]}
  development: {seeds: {first: 1, count: 2}}
  confirmatory: {seeds: {first: 101, count: 5}}
