title: Does modelling the mislinking help?
deviations:
  - This experiment is ours. The authors did not propose or run it.
  - Training and validation rows are shuffled apart, as in E01.

budget: {epochs: 100, patience: 15, batch_size: 256, learning_rate: 0.001, weight_decay: 0.01}

worlds:
  matched:
    use: bilinear
    about: Does the candidate win where it is right?
  no_heterogeneity:
    use: bilinear
    about: Does it invent an advantage where all units respond alike?
    heterogeneity: 0
  weak_evidence:
    use: bilinear
    about: Can mislinking be told from noise when the evidence says little?
    unit_scale: 0.6
  narrow_support:
    use: bilinear
    about: Does extrapolation beyond the factual queries fail visibly?
    query_range: 0.3

corruptions:
  shuffle:
    about: Chosen rows swap outcomes, and none keeps its own.
    levels: [0, 0.4]

learners:
  plain_unit:
    use: unit
    about: E01's Cauchy unit model.
  aware_unit:
    use: unit
    about: The same model, whose likelihood allows for a learned share of mislinked outcomes.
    linkage_aware: true
  plain_direct:
    use: direct
    about: E01's direct Cauchy network.
    hidden: [66, 66]
  aware_direct:
    use: direct
    about: The same network, under the linkage-aware likelihood.
    hidden: [66, 66]
    linkage_aware: true

matched_size: [[aware_unit, plain_unit], [aware_unit, aware_direct]]
metrics: [curve, point, law]
multiplicity: bonferroni

gates:
  - claim: aware_likelihood_helps
    kind: log_effect
    metric: curve_error
    candidate: aware_unit
    baseline: plain_unit
    world: matched
    level: 0.4
    control: {level: 0}
  - claim: aware_unit_beats_aware_direct
    kind: log_effect
    metric: curve_error
    candidate: aware_unit
    baseline: aware_direct
    world: matched
    level: 0.4
    control: {world: no_heterogeneity}

tiers:
  smoke:
    seeds: [9001, 9002]
    worlds: [matched, no_heterogeneity]
    overrides: {budget: {epochs: 3}}
  development:
    seeds: {first: 11, count: 10}
    worlds: [matched, no_heterogeneity]
  confirmatory:
    seeds: {first: 201, count: 30}
