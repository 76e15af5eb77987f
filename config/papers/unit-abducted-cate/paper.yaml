title: DiscoCATE
question: Can beliefs define the neighbourhoods for an orthogonal effect estimate?
estimand: The soft-population effect around a unit, for a fixed belief map and bandwidth.
role: independent
maturity: theory draft
boundary: Intervals are for the soft-population effect, and not for the focal unit's own effect.
five_questions:
  unit: The focal unit, and the donors whose scores are averaged for it.
  evidence: Pretreatment covariates, which give each unit a belief.
  abduction: Cauchy or Gaussian beliefs, learned on folds that exclude the donors they weight.
  query: The treatment, which enters the outcome models and never the weights.
  fixed: The unit's belief and its donor weights, computed once.
assumptions:
  modelling:
    - The belief map and the bandwidth are treated as fixed, and are chosen without truth.
    - The doubly robust scores have finite moments.
  identification:
    - Treatment is unconfounded given the evidence, and units do not interfere.
  support:
    - Each arm has a positive probability for every donor.
  coupling:
    - None is assumed. The estimand is an average effect.
non_claims:
  - That beliefs, latent types or the focal conditional effect are recovered.
  - Stability or inference under learned beliefs.
  - That a causal forest is a special case.
theorems:
  - id: fixed_map_identification
    statement: For a fixed belief map and bandwidth, the soft-population effect is identified.
    kind: active_method
