title: Does a unit's one factual outcome sharpen its own counterfactual curve?
deviations:
  - The authors proposed this experiment and never ran it. The simulator and the gates are ours.
  - >-
    One row a unit does not identify the split between unit and event noise, so the candidate
    declares it. Its 0.2 was preferred to a fitted split on development seeds, whose sealed grids
    informed that choice. `fitted_split` shows the same learner without it.
  - The oracle posterior is sampled, with 512 states a unit. It is no closed form.

budget: {epochs: 60, patience: 8, learning_rate: 0.001, weight_decay: 0.1, averaging: 0.95}

worlds:
  same_unit:
    about: What the evidence leaves open belongs to the unit, and holds at every query.
  event_noise:
    use: same_unit
    about: The same public rows, but what the evidence leaves open is drawn anew in each event.
    spread: event

learners:
  updated:
    use: sampled_unit
    about: A nonlinear mechanism, and a belief updated once with the unit's factual outcome.
    hidden: [16, 32]
    activation: tanh
    event_noise: 0.2
    update: true
    sampling: {particles: 128, tolerated: 0.02}
  evidence_only:
    use: sampled_unit
    about: The same architecture, trained apart, without the update.
    hidden: [16, 32]
    activation: tanh
    event_noise: 0.2
    sampling: {particles: 128, tolerated: 0}
  fitted_split:
    use: sampled_unit
    about: The updated learner, with its event noise fitted and not declared.
    hidden: [16, 32]
    activation: tanh
    update: true
    sampling: {particles: 128, tolerated: 0.02}
  updated_bilinear:
    use: updated_unit
    about: The Gaussian bilinear model, with its exact update and fitted event noise.
    hidden: [16, 32]
    activation: tanh
    coordinates: 8
  direct:
    about: One network of evidence and query, which ignores the factual outcome.
    hidden: [16, 32]
    activation: tanh
    loss: gaussian
  carried_residual:
    about: The direct network, plus the unit's factual residual at every query.
    hidden: [16, 32]
    activation: tanh
    loss: gaussian

metrics: [curve, oracle_gap, law]
multiplicity: bonferroni

gates:
  - {claim: update_helps, kind: log_effect, metric: curve_error, candidate: updated,
     baseline: evidence_only, world: same_unit, control: {world: event_noise}}
  - {claim: update_helps, kind: log_effect, metric: curve_error, candidate: updated,
     baseline: direct, world: same_unit, control: {world: event_noise}}
  - {claim: update_beats_carried_residual, kind: log_effect, metric: curve_error,
     candidate: updated, baseline: carried_residual, world: same_unit}
  - {claim: update_harms_under_event_noise, kind: log_effect, metric: curve_error,
     candidate: evidence_only, baseline: updated, world: event_noise}

tiers:
  smoke:
    seeds: [9001, 9002]
    overrides:
      budget: {epochs: 8, learning_rate: 0.01}
      worlds:
        same_unit: {train: 512, validation: 128, test: 50, queries: 5}
        event_noise: {train: 512, validation: 128, test: 50, queries: 5}
  development:
    seeds: {first: 1, count: 5}
  confirmatory:
    seeds: {first: 101, count: 10}
