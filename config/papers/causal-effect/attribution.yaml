title: How does the programme's own model do on a binary treatment, and what earns UnitEffect's accuracy?
previously_seen: true
deviations:
  - >-
    The label "previously seen" is that of IHDP's covariates and treatments. In all three worlds, each
    seed is fresh and draws a new mechanism. The experiment `ihdp` has the published replications.
  - UnitEffect's single-index regression contains the forms that simulate IHDP's outcomes.
  - >-
    The Cauchy model's settings are the best of 13 on development seeds of these worlds, judged
    against their true effects. The direct network takes the same ones.
  - The two networks stop early on a fifth of the labelled rows. Every other learner pools them.

worlds:
  ihdp: {draws: fresh, about: "Real covariates and treatments, under new coefficients of its simulator."}
  gaussian: {use: random_treatment, about: "A random confounded mechanism, with normal noise."}
  heavy_tailed: {use: random_treatment, about: "The same mechanisms, with Cauchy noise.", noise: cauchy}

learners:
  unit_effect: {about: "UnitEffect, which bounds outcomes if their tails are heavy.", estimand: auto}
  without_terms:
    {use: unit_effect, estimand: auto, regressions: [index, features],
     about: UnitEffect without its stepwise regression.}
  without_index:
    {use: unit_effect, estimand: auto, regressions: [terms, features],
     about: UnitEffect without its single-index regression.}
  without_features:
    {use: unit_effect, estimand: auto, regressions: [terms, index],
     about: UnitEffect without its regression on random features.}
  cauchy_unit: &network
    use: unit
    about: "The programme's own model: a Cauchy belief, and a mechanism that is linear in it."
    activation: elu
    budget: {epochs: 250, patience: 40, batch_size: 128, learning_rate: 0.01, weight_decay: 1,
             averaging: 0.95}
  direct_cauchy:
    {<<: *network, use: direct, hidden: [66, 66],
     about: "One network of the evidence and the treatment, with a Cauchy law."}
  bayesian_forest: {about: "stochtree's Bayesian causal forest, at its defaults."}
  t_learner: {about: "EconML's T-learner, with gradient boosting for each arm."}
  clipped_forest:
    {use: causal_forest, clipped: 0.05,
     about: "EconML's causal forest, on outcomes clipped at their 5% and 95% quantiles."}

metrics: [effect]
multiplicity: holm

gates:
  - &own
    claim: cauchy_unit_beats_peers
    kind: log_effect
    metric: pehe
    candidate: cauchy_unit
    baseline: [bayesian_forest, t_learner, clipped_forest]
    world: gaussian
  - {<<: *own, world: ihdp}
  - {<<: *own, claim: cauchy_unit_suits_heavy_tails, world: heavy_tailed}
  - &structure {<<: *own, claim: cauchy_unit_beats_direct, baseline: direct_cauchy}
  - {<<: *structure, world: heavy_tailed}
  - {<<: *own, claim: unit_effect_beats_peers, candidate: unit_effect}
  - {<<: *own, claim: index_earns_ihdp, candidate: unit_effect, baseline: without_index,
     world: ihdp, relative_to: {world: gaussian}}

tiers:
  smoke:
    seeds: [9001]
    worlds: [gaussian]
    learners: [unit_effect, cauchy_unit]
    overrides: {worlds: {gaussian: {units: 200, test_units: 20}}, budget: {epochs: 3}}
  development: {seeds: {first: 1, count: 6}}
  confirmatory: {seeds: {first: 3001, count: 100}}
