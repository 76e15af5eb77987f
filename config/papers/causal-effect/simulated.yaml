title: What happens under confounding, poor overlap, no effect and heavy tails?
worlds:
  confounded: {use: treatment, about: Treatment depends on evidence that also moves the outcome.}
  randomised: {use: treatment, about: A fair coin assigns treatment., confounding: 0}
  poor_overlap: {use: treatment, about: Many units almost surely get one arm., confounding: 4}
  no_effect: {use: treatment, about: "Confounded, and no unit has any effect.", effect: 0}
  heavy_tailed: {use: treatment, about: "Cauchy noise, so only locations exist.", noise: cauchy}
learners:
  unit_effect:
    {regressions: [terms, index, features], splits: null, estimand: auto,
     about: "UnitEffect, which bounds outcomes if their tails are heavy."}
  causal_forest: {about: "EconML's CausalForestDML, with random forests for both nuisances."}
  clipped_forest:
    {use: causal_forest, clipped: 0.05,
     about: "The same forest, on outcomes clipped at their 5% and 95% quantiles."}
  t_learner: {about: "EconML's T-learner, with gradient boosting for each arm."}
metrics: [effect, curve, law]
multiplicity: holm
gates:
  - {claim: confounded_beats_forest, kind: log_effect, metric: pehe, candidate: unit_effect,
     baseline: causal_forest, world: confounded}
  - {claim: heavy_tails_beat_forest, kind: log_effect, metric: pehe, candidate: unit_effect,
     baseline: clipped_forest, world: heavy_tailed}
  - {claim: no_invented_effect, kind: check, metric: ate_bias, candidate: unit_effect,
     worlds: [no_effect], low: -0.1, high: 0.1}
  - {claim: no_invented_effect, kind: check, metric: effect_coverage, candidate: unit_effect,
     worlds: [no_effect], low: 0.9}
  - {claim: poor_overlap_shows, kind: check, metric: unsupported, candidate: unit_effect,
     worlds: [poor_overlap], aggregate: min, exact: true, low: 0.01}
  - {claim: poor_overlap_shows, kind: check, metric: effect_coverage, candidate: unit_effect,
     worlds: [poor_overlap], low: 0.9}
tiers:
  smoke:
    seeds: [9001]
    worlds: [confounded]
    learners: [unit_effect]
    overrides: {worlds: {confounded: {units: 200, test_units: 20}}}
  development: {seeds: {first: 1, count: 3}}
  confirmatory: {seeds: {first: 3001, count: 24}}
