title: Causal effects from unit beliefs
question: Can one belief per unit estimate heterogeneous location effects of a binary treatment?
estimand: The difference between the outcome's locations under treatment and control, under one belief.
role: delivery lane (RQ23/P23)
maturity: package preflight
boundary: Conditional effects where treatment is unconfounded and both arms are possible.
five_questions:
  unit: The person or simulated token that receives one of the two arms.
  evidence: Pretreatment covariates only. They narrow the belief, and do not identify the unit.
  abduction: A location and a scale for each latent coordinate, learned from the evidence.
  query: The treatment, 0 or 1.
  fixed: The belief, which answers both arms.
assumptions:
  modelling:
    - One mechanism gives both arms' outcomes from the unit's state.
  identification:
    - Treatment is unconfounded given the evidence.
    - The observed outcome is that of the arm received, and units do not interfere.
  support:
    - Each arm has a positive probability at every value of the evidence.
  coupling:
    - None is assumed. A difference of locations needs only the two marginal laws.
non_claims:
  - That factual fit is individual truth.
  - Universal dominance over other estimators.
  - That abduction repairs confounding or poor overlap.
provenance:
  - {label: "IHDP-100, out-of-sample root PEHE: CausalPFN", value: 0.58,
     source: &quoted "Published figure, as quoted by secondary sources"}
  - {label: "IHDP-100, out-of-sample root PEHE: GRF", value: 3.67, source: *quoted}
  - {label: "IHDP-1000, out-of-sample root PEHE: CFR-Wass", value: 0.76, source: *quoted}
  - {label: "IHDP-1000, out-of-sample root PEHE: TARNet", value: 0.95, source: *quoted}
  - {label: "IHDP-1000, out-of-sample root PEHE: BART", value: 2.3, source: *quoted}
  - {label: "ACIC 2016 (10 instances, 90/10), out-of-sample root PEHE: GRF", value: 1.32,
     source: *quoted}
  - {label: "LaLonde, experimental effect on earnings", value: 1794,
     source: "The randomised experiment, on the Dehejia-Wahba sample"}
