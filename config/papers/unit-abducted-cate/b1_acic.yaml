title: "B1: do estimated effects weight donors better than a forest, on ACIC 2016?"
previously_seen: true
deviations:
  - Instances 4 to 10 of the ten that causallib ships are scored, on our own 90/10 split.
  - The instances share their covariates with the three used in development.
worlds:
  acic: {about: "Real covariates, simulated treatments and outcomes. The seed is the instance."}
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
  - {claim: acic_beliefs_beat_leaves, kind: log_effect, metric: pehe, candidate: disco_cate,
     baseline: forest_weights, world: acic}
  - {claim: acic_no_worse_than_forest, kind: check, metric: pehe, candidate: disco_cate,
     aggregate: geometric_mean, against: [causal_forest], high: 1}
tiers:
  smoke:
    seeds: [9001]
    worlds: [stand_in]
    learners: [disco_cate]
    overrides: {worlds: {stand_in: {use: treatment, units: 200, test_units: 20}}}
  development: {seeds: {first: 1, count: 3}}
  confirmatory: {seeds: {first: 4, count: 7}}
