title: What does a belief give that a point model with its own scale for each unit cannot?
deviations:
  - This experiment is ours. Every seed draws a new mechanism.
  - >-
    One row a unit does not identify how much of the spread is the unit's own. The beliefs fit that
    share, and nothing is declared.
  - >-
    The point models are networks of the evidence and the query that predict a mean and a scale.
    They couple a unit's outcomes in the two ways that need no state: not at all, or perfectly.

budget: {epochs: 60, patience: 8, learning_rate: 0.003, weight_decay: 0.1, averaging: 0.95}

worlds:
  unit_spread: &units
    use: same_unit
    about: What the evidence leaves open is nearly all the unit's own.
    coefficient_seed: null
    evidence: 32
    train: 3000
    validation: 750
    test: 200
    queries: 9
    oracle: {particles: 128, tolerated: 0.05}
  mixed_spread: {<<: *units, about: About half of it is event noise., noise: 0.8}
  event_spread: {<<: *units, about: "The rows of unit_spread, but it is all event noise.", spread: event}
  diagonal:
    <<: *units
    about: >-
      The evidence determines the factual query. The two worlds have the same public rows, and
      slopes that differ by 2.
    sweep: {off_diagonal: [-1, 1]}

learners:
  belief:
    use: sampled_unit
    about: A Gaussian belief under a nonlinear mechanism, updated once with the factual outcome.
    hidden: [16, 32]
    activation: tanh
    update: true
    sampling: {particles: 128, tolerated: 0.05}
  bilinear_belief:
    use: updated_unit
    about: A Gaussian belief under the bilinear mechanism, with its exact update.
    hidden: [16, 32]
    activation: tanh
    coordinates: 8
  independent_point:
    use: direct
    about: A mean and a scale. A unit's outcomes are independent, so its factual one says nothing.
    hidden: [16, 32]
    activation: tanh
    loss: gaussian
  coupled_point:
    use: carried_residual
    about: The same, but a unit keeps one rank at all queries, and its factual residual carries over.
    hidden: [16, 32]
    activation: tanh
    loss: gaussian

metrics: [curve, joint, law]
multiplicity: holm

gates:
  - &joint
    claim: belief_predicts_jointly
    kind: log_effect
    metric: energy_score
    candidate: belief
    baseline: [independent_point, coupled_point]
    world: unit_spread
  - {<<: *joint, claim: joint_under_mixed_spread, world: mixed_spread}
  - {<<: *joint, claim: belief_updates_better, metric: curve_error}
  - {<<: *joint, claim: update_under_mixed_spread, metric: curve_error, world: mixed_spread}
  - &diagonal
    claim: off_diagonal_is_not_identified
    kind: check
    metric: coverage_90
    candidate: belief
    worlds: [diagonal]
    low: 0.85
    high: 0.95
  - {<<: *diagonal, metric: curve_error, low: 0.6, high: null}

tiers:
  smoke:
    seeds: [9001]
    worlds: [unit_spread]
    overrides:
      budget: {epochs: 8, learning_rate: 0.01}
      worlds: {unit_spread: {train: 512, validation: 128, test: 50, queries: 5}}
  development: {seeds: {first: 1001, count: 8}}
  confirmatory: {seeds: {first: 2001, count: 80}}
