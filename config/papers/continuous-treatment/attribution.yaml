title: How does the programme's Cauchy model with a dose basis do beside DoseResponse?
previously_seen: true
deviations:
  - >-
    The label "previously seen" is that of IHDP's covariates. The three simulated worlds are on fresh
    seeds, each of which draws a new mechanism.
  - >-
    IHDP's outcome is one shape in the dose times a unit's scale, which is exactly the main term of
    DoseResponse's prior. So is that of `product`. The other two worlds have other forms.
  - >-
    The Cauchy model's settings are the best of 13, and VCNet's penalty the best of three, on
    development seeds of these worlds and against their true curves. DoseResponse has its defaults.

worlds:
  ihdp: {use: ihdp_doses, about: A new draw of doses and outcomes on IHDP's covariates.}
  product: {use: random_doses, form: product, about: One wave times each unit's scale.}
  shifted: {use: random_doses, form: shifted, about: A peak whose place and width differ by unit.}
  network: {use: random_doses, form: network, about: A random network of the dose and two traits.}

learners:
  dose_response:
    use: dose_unit
    about: DoseResponse at its defaults, a Gaussian process over units' curves.
    support: false  # no curve depends on it
  cauchy_unit:
    use: spline_unit
    about: The programme's own model, with eight splines of the dose as its query.
    network:
      hidden: [32, 32]
      activation: silu
      budget: {epochs: 250, patience: 40, batch_size: 128, learning_rate: 0.03, weight_decay: 0.7,
               averaging: 0.95}
  vcnet:
    use: dose_network
    about: VCNet, without and with its targeted regularisation.
    penalty: 0.003
    sweep: {targeting: [0, 1]}

metrics: [dose_errors, law]
multiplicity: holm

gates:
  - &own
    claim: cauchy_unit_beats_vcnet
    kind: log_effect
    metric: root_mise
    candidate: cauchy_unit
    baseline: vcnet
    world: product
  - {<<: *own, world: shifted}
  - {<<: *own, world: network}
  - &other {<<: *own, claim: accurate_on_other_forms, candidate: dose_response,
            baseline: [vcnet, cauchy_unit], world: shifted}
  - {<<: *other, world: network}

tiers:
  smoke:
    seeds: [9001]
    worlds: [shifted]
    learners: [dose_response, cauchy_unit]
    overrides:
      worlds: {shifted: {units: 60, test_units: 20}}
      learners: {dose_response: {steps: 2}, cauchy_unit: {network: {budget: {epochs: 3}}}}
  development: {seeds: {first: 1, count: 6}}
  confirmatory: {seeds: {first: 3001, count: 30}}
