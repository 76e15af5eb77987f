title: "B3: four separate scores against an honest causal forest"
deviations:
  - Each unit's hidden curve is its own pair of outcome locations, from its uncorrupted evidence.
  - DiscoCATE answers an arm with its regressions' level and its donors' effect.
  - These worlds have no hidden state. `b3_hidden` has one.
worlds:
  confounded: {use: treatment, about: Treatment depends on evidence that also moves the outcome.}
  corrupted: {use: treatment, about: Evidence is recorded with noise., evidence_noise: 0.5}
  poor_overlap: {use: treatment, about: Many units almost surely get one arm., confounding: 4}
  shifted: {use: treatment, about: Test units lie one deviation away in four columns., shift: 1}
learners:
  disco_cate:
    {regressions: [terms, index, features], splits: null, estimand: mean,
     about: DiscoCATE at its defaults.}
  inversion:
    {use: disco_cate, regressions: [terms, index, features], splits: null, estimand: mean,
     route: inversion, about: The operator-inversion route.}
  causal_forest: {about: "EconML's CausalForestDML, with random forests for both nuisances."}
metrics: [effect, donors, curve]
multiplicity: holm
gates:
  - {claim: same_estimand, kind: log_effect, metric: pehe, candidate: disco_cate,
     baseline: causal_forest, world: confounded}
  - {claim: calibration, kind: check, metric: effect_coverage, candidate: disco_cate,
     worlds: [confounded], low: 0.9, high: 0.98}
  - {claim: same_token_curve, kind: log_effect, metric: curve_error, candidate: disco_cate,
     baseline: causal_forest, world: confounded}
  - {claim: sensitivity, kind: check, metric: pehe, candidate: disco_cate, worlds: [corrupted],
     against: [causal_forest], high: 1}
  - {claim: sensitivity, kind: check, metric: pehe, candidate: disco_cate, worlds: [poor_overlap],
     against: [causal_forest], high: 1}
  - {claim: sensitivity, kind: check, metric: pehe, candidate: disco_cate, worlds: [shifted],
     against: [causal_forest], high: 1}
tiers:
  smoke:
    seeds: [9001]
    worlds: [confounded]
    learners: [disco_cate, inversion]
    overrides: {worlds: {confounded: {units: 200, test_units: 20}}}
  development: {seeds: {first: 1, count: 3}}
  confirmatory: {seeds: {first: 6101, count: 24}}
