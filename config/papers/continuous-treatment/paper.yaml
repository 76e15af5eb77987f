title: Continuous treatments
question: Can one belief per unit give dose-response laws on the supported doses?
estimand: The predictive law at each supported dose, with finite-dose contrasts and local derivatives.
role: second-wave candidate
maturity: incoming
boundary: Marginal laws at supported doses. The real News and TCGA matrices are not part of it.
five_questions:
  unit: The person or simulated token that receives one dose.
  evidence: Pretreatment covariates only.
  abduction: A location and a scale for each latent coordinate, learned from the evidence.
  query: The dose, through a smooth basis.
  fixed: The belief, which answers every dose.
assumptions:
  modelling:
    - The response is smooth in the dose, and bilinear in the dose's basis and in u.
  identification:
    - The dose is unconfounded given the evidence, and units do not interfere.
  support:
    - A unit's curve is identified only where its dose density is positive.
  coupling:
    - None is assumed. Each dose has its own marginal law.
claims:
  - id: real_news
    statement: On the real News word counts, the unit model's curves have less error than VCNet's.
  - id: real_tcga
    statement: On the real TCGA expression matrix, the unit model's curves have less error than VCNet's.
non_claims:
  - The joint process across doses.
  - Anything outside the support.
provenance:
  - {label: "IHDP, root MISE of unit curves: GIKS", value: 1.891,
     source: &giks "GIKS's published figures: its own draw, 64 doses, 50 splits"}
  - {label: "IHDP, root MISE of unit curves: VCNet", value: 2.263, source: *giks}
  - {label: "IHDP, root MISE of unit curves: TransTEE", value: 2.266, source: *giks}
  - {label: "IHDP, root MISE of unit curves: DRNet", value: 2.731, source: *giks}
