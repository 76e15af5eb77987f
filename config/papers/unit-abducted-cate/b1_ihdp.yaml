title: "B1: do estimated effects weight donors better than a forest, on IHDP?"
previously_seen: true
deviations:
  - Replications 11 to 50 are scored, where published figures average 100 or 1,000.
  - The replications share their covariates and treatments with the ten used in development.
  - The single-index regression contains the exponential and linear forms that simulate IHDP's outcomes.
worlds:
  ihdp: {about: "Real covariates and simulated outcomes. The seed is the replication."}
learners:
  disco_cate:
    {regressions: [terms, index, features], splits: null, estimand: mean,
     about: DiscoCATE at its defaults.}
  forest_weights:
    {regressions: [terms, index, features], splits: null, estimand: mean,
     about: "DiscoCATE's scores, under an honest causal forest's weights."}
  causal_forest: {about: "EconML's CausalForestDML, with random forests for both nuisances."}
metrics: [effect, donors]
multiplicity: holm
gates:
  - {claim: ihdp_beliefs_beat_leaves, kind: log_effect, metric: pehe, candidate: disco_cate,
     baseline: forest_weights, world: ihdp}
  - {claim: ihdp_no_worse_than_forest, kind: check, metric: pehe, candidate: disco_cate,
     aggregate: geometric_mean, against: [causal_forest], high: 1}
tiers:
  smoke:
    seeds: [9001]
    worlds: [stand_in]
    learners: [disco_cate]
    overrides: {worlds: {stand_in: {use: treatment, units: 200, test_units: 20}}}
  development: {seeds: {first: 1, count: 10}}
  confirmatory: {seeds: {first: 11, count: 40}}
