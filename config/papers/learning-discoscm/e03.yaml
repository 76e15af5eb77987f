title: Does the unit factorisation help, does its gain grow with mislinking, and where does it end?
deviations:
  - This experiment is ours. The networks and their budget are E01's, and E01's verdict stands.
  - Every seed draws a new mechanism, so an interval describes the simulator and not one mechanism.
  - >-
    With eight query features the direct network has 5,678 parameters and the unit model 5,302.
    Elsewhere they differ by under 1%.
  - The sweeps have no gate. They describe where the gain ends.

budget: {epochs: 100, patience: 15, batch_size: 256, learning_rate: 0.001, weight_decay: 0.01}

worlds:
  matched: &matched
    use: bilinear
    about: Drawn from the Cauchy unit model itself.
    coefficient_seed: null
  no_heterogeneity: {<<: *matched, about: All units respond alike., heterogeneity: 0}
  weak_evidence: {<<: *matched, about: The state's scale is four times as large., unit_scale: 0.6}
  narrow_support: {<<: *matched, about: Factual queries span 30% of the grid., query_range: 0.3}
  size: {<<: *matched, about: "Fewer or more units than 6,000.", sweep: {units: [1500, 18000]}}
  rank:
    <<: *matched
    about: Eight query features, and fewer or more coordinates than the model's four.
    query_features: 8
    sweep: {coordinates: [2, 9]}
  curved:
    <<: *matched
    about: Responses bend in the query, where the model's are straight.
    sweep: {curvature: [0.25, 0.5]}

corruptions:
  shuffle:
    about: Chosen rows swap outcomes, and none keeps its own.
    levels: [0, 0.4]

learners:
  cauchy_unit:
    use: unit
    about: A Cauchy belief about the unit, answered through a bilinear mechanism.
  direct_cauchy:
    use: direct
    about: One network of evidence and query, with a Cauchy law.
    hidden: [66, 66]

metrics: [curve, curve_intervals, law]
multiplicity: holm

gates:
  - &gain
    claim: factorisation_helps
    kind: log_effect
    metric: curve_error
    candidate: cauchy_unit
    baseline: direct_cauchy
    world: matched
    level: 0
    control: {world: no_heterogeneity}
  - {<<: *gain, claim: gain_grows_with_mislinking, level: 0.4, control: null, relative_to: {level: 0}}
  - &widths
    claim: intervals_widen
    kind: check
    metric: width_ratio
    candidate: cauchy_unit
    worlds: [weak_evidence]
    level: 0
    low: 0.8
    high: 1.25
  - {<<: *widths, metric: grid_coverage, low: 0.87, high: 0.93}
  - &outside
    claim: extrapolation_fails_visibly
    kind: check
    metric: outside_error
    candidate: cauchy_unit
    worlds: [narrow_support]
    level: 0
    low: 1.25
  - {<<: *outside, metric: outside_width, low: 1.1}

tiers:
  smoke:
    seeds: [9001, 9002]
    worlds: [matched, narrow_support]
    overrides: {budget: {epochs: 3}}
  development:
    seeds: {first: 1001, count: 40}
    worlds: [matched, no_heterogeneity, weak_evidence, narrow_support]
  confirmatory:
    seeds: {first: 2001, count: 200}
