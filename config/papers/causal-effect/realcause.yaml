title: Which estimator has the least error on RealCause's 20 fresh tables?
deviations:
  - >-
    The tables are ten draws from each of two populations, so each population has its own gates. The
    split is CausalPFN's, and no learner's rows are capped.
  - >-
    The covariates are those of LaLonde's samples, which this project has analysed with their real
    treatments and outcomes. RealCause's treatments and outcomes are new.
  - >-
    The truth is the difference of each row's two drawn outcomes. Their noise is most of every
    learner's error.
  - >-
    Earnings are skewed, and the Cauchy networks estimate a location and not a mean. Their settings
    are those of `attribution`.
  - >-
    No development data resemble these tables. The power comes from a simulated world whose recorded
    features are so noisy that most of an effect cannot be predicted, and is a rough guide.

worlds:
  cps: {use: realcause, population: cps, about: "16,177 rows, modelled on the CPS controls."}
  psid: {use: realcause, population: psid, about: "2,675 rows, modelled on the PSID controls."}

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
  causal_forest: {about: The same forest on the outcomes as they are.}

metrics: [effect]
multiplicity: holm

gates:
  - &peers
    claim: unit_effect_on_cps
    kind: log_effect
    metric: pehe
    candidate: unit_effect
    baseline: [bayesian_forest, t_learner, clipped_forest, causal_forest]
    world: cps
  - {<<: *peers, claim: unit_effect_on_psid, world: psid}
  - {<<: *peers, claim: cauchy_unit_on_cps, candidate: cauchy_unit}
  - {<<: *peers, claim: cauchy_unit_on_psid, candidate: cauchy_unit, world: psid}

tiers:
  smoke:
    seeds: [9001]
    worlds: [stand_in]
    learners: [unit_effect, cauchy_unit]
    overrides:
      worlds: {stand_in: {use: random_treatment, units: 200, test_units: 20}}
      budget: {epochs: 3}
  development:
    seeds: {first: 1001, count: 3}
    overrides:
      worlds:
        cps: &noisy {use: random_treatment, units: 2400, evidence_noise: 2, confounding: 2}
        psid: {<<: *noisy, units: 1200}
  confirmatory: {seeds: {first: 0, count: 10}}
