title: Do DiscoCATE's intervals cover its own estimand, and does one wrong nuisance bias it?
deviations:
  - DiscoCATE's own estimand is the mean effect of the training rows under the fitted weights.
  - The learners with a wrong nuisance use one split into three folds, to keep the run short.
worlds:
  confounded:
    {use: treatment, about: 400 confounded rows., units: 400, test_units: 8, evidence: 5,
     known_propensity: true}
learners:
  disco_cate:
    {regressions: [terms, index, features], splits: null, estimand: mean, propensity: estimated,
     about: "The defaults, without the known propensity."}
  wrong_outcome:
    {use: disco_cate, regressions: [index], folds: 3, splits: 1,
     about: "One index for the outcome, which misses a confounder, and the true propensity."}
  wrong_propensity:
    {use: disco_cate, regressions: [terms], propensity: constant, folds: 3, splits: 1,
     about: "A constant propensity, and searched terms for the outcome."}
  both_wrong:
    {use: disco_cate, regressions: [index], propensity: constant, folds: 3, splits: 1,
     about: "Both faults at once, which shows that the bound on bias can be missed."}
metrics: [donors, effect]
multiplicity: holm
gates:
  - {claim: own_estimand_covers, kind: check, metric: soft_coverage, candidate: disco_cate,
     low: 0.92, high: 0.98}
  - {claim: average_covers, kind: check, metric: ate_coverage, candidate: disco_cate,
     low: 0.92, high: 0.98}
  - {claim: doubly_robust, kind: check, metric: soft_bias, candidate: wrong_outcome,
     low: -0.05, high: 0.05}
  - {claim: doubly_robust, kind: check, metric: soft_bias, candidate: wrong_propensity,
     low: -0.05, high: 0.05}
tiers:
  smoke: {seeds: [9001]}
  development: {seeds: {first: 1, count: 50}}
  confirmatory: {seeds: {first: 7001, count: 1000}}
