title: "B3 with a hidden state: do a Cauchy unit model's beliefs add anything?"
deviations:
  - Every seed draws a new mechanism. The hidden state is no confounder.
  - >-
    All learners that weight donors average the same doubly robust scores, which are bounded where
    tails are heavy. The unit model's settings are those of causal-effect/attribution.
  - >-
    The forest has no predictive law, so `forest_weights` takes that of the outcome regressions.
  - >-
    No belief was checked against the reweighting contract. The weights average the training rows,
    and describe no subpopulation of states.

worlds:
  hidden: &hidden
    use: random_treatment
    about: A Gaussian state whose spread differs by unit, and exceeds the noise.
    unit_scale: 0.8
    noise_scale: 0.4
  cauchy: {<<: *hidden, about: "A Cauchy state and noise, of half the scale.", noise: cauchy,
           unit_scale: 0.4, noise_scale: 0.2}
  corrupted: {<<: *hidden, about: Evidence is recorded with noise., evidence_noise: 0.5}
  poor_overlap: {<<: *hidden, about: Many units almost surely get one arm., confounding: 3}
  shifted: {<<: *hidden, about: Test units lie one deviation away in four columns., shift: 1}

learners:
  unit_beliefs: &beliefs
    use: unit_belief_weights
    about: Weights from the beliefs of a Cauchy unit model, which also gives the outcome's law.
    estimand: auto
    splits: 1
    network:
      activation: elu
      budget: {epochs: 120, patience: 20, batch_size: 128, learning_rate: 0.01, weight_decay: 1,
               averaging: 0.95}
  constant_scale: {<<: *beliefs, constant_scale: true, about: "The same, with one scale for all beliefs."}
  disco_cate:
    {estimand: auto, splits: 1, about: "DiscoCATE, whose belief is an effect and its standard error."}
  forest_weights: {estimand: auto, splits: 1, about: "Weights from an honest causal forest."}

metrics: [effect, unit_curve, law]
multiplicity: holm

gates:
  - &estimand
    claim: hidden_same_estimand
    kind: log_effect
    metric: pehe
    candidate: unit_beliefs
    baseline: forest_weights
    world: hidden
  - &law {claim: hidden_calibration, kind: check, metric: coverage_80, candidate: unit_beliefs,
          worlds: [hidden], low: 0.75, high: 0.85}
  - {<<: *law, worlds: [cauchy]}
  - {<<: *estimand, claim: hidden_unit_curve, metric: unit_curve_error}
  - &harder {<<: *estimand, claim: hidden_sensitivity, margin: 0.1, world: corrupted}
  - {<<: *harder, world: poor_overlap}
  - {<<: *harder, world: shifted}
  - {<<: *estimand, claim: belief_scale_helps, baseline: constant_scale}

tiers:
  smoke:
    seeds: [9001]
    worlds: [hidden]
    learners: [unit_beliefs]
    overrides:
      worlds: {hidden: {units: 200, test_units: 20}}
      learners: {unit_beliefs: {network: {budget: {epochs: 3}}}}
  development: {seeds: {first: 1001, count: 6}}
  confirmatory: {seeds: {first: 2001, count: 30}}
