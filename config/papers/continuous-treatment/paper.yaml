title: Continuous treatments
question: Can one belief per unit give dose-response laws on the supported doses?
estimand: The predictive law at each supported dose, with finite-dose contrasts and local derivatives.
role: a candidate for the second round of papers
maturity: newly begun
boundary: Marginal laws at supported doses. The real News and TCGA matrices are not part of it.
five_questions:
  unit: The person or simulated token that receives one dose.
  evidence: Pretreatment covariates only.
  abduction: >-
    Cauchy coordinates in the programme's own model. DoseResponse keeps the mean of a Gaussian
    process's posterior over the unit's spline coefficients.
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
  - id: ihdp_unit_curves
    statement: >-
      On GIKS's 50 IHDP splits, the root MISE of DoseResponse's curves is at most 0.80.
    note: >-
      The bound of 0.80 was an engineering goal. It was set after a prototype had scored 12 of these
      splits. IHDP's outcome has exactly the form of the main term of DoseResponse's prior.
  - id: ihdp_population_curve
    statement: On GIKS's 50 IHDP splits, DoseResponse's AMSE is at most half of our VCNet's.
  - id: vcnet_is_strong
    statement: >-
      On GIKS's 50 IHDP splits, our VCNet has a lower root MISE than DRNet, boosting and the
      propensity score method, so it is the right baseline.
  - id: reweighted_population_curve
    statement: On IHDP with VCNet's weighting, DoseResponse's AMSE is at most half of our VCNet's.
  - id: simu1_population_curve
    statement: On Simu1, DoseResponse's AMSE is at most half of our VCNet's.
  - id: simu1_unit_curves
    statement: On Simu1, DoseResponse's curves have a lower root MISE than our VCNet's.
  - id: band_covers
    statement: >-
      Over 500 simulated replications, the pointwise 95% band covers the true population curve 92
      to 98% of the time, averaged over supported doses.
  - id: support_flags_agree
    statement: In a simulator with support gaps, at least 90% of flags agree with the exact density.
  - id: accurate_inside_support
    statement: >-
      Over six simulated designs, DoseResponse's root MISE inside the support is at most 0.8 of
      the best baseline's.
  - id: real_news
    open_because: >-
      The News word counts are not among this project's data sets, and a run on stand-in covariates
      cannot test the claim.
    statement: On the real News word counts, DoseResponse's curves have less error than VCNet's.
  - id: real_tcga
    open_because: >-
      The TCGA matrix is not among this project's data sets, and a run on stand-in covariates
      cannot test the claim.
    statement: On the real TCGA expression matrix, DoseResponse's curves have less error than VCNet's.
  - id: cauchy_unit_beats_vcnet
    central: true
    statement: >-
      Over random mechanisms of each of three forms, the Cauchy unit model with a spline basis of
      the dose has a lower root MISE than VCNet.
  - id: accurate_on_other_forms
    central: true
    statement: >-
      Over random mechanisms of two forms that are no shape times a unit's scale, DoseResponse has a
      lower root MISE than VCNet and than that Cauchy model.
non_claims:
  - The joint process across doses.
  - That DoseResponse's accuracy comes from a belief. It comes from its Gaussian process.
  - Anything outside the support.
provenance:
  - {label: "IHDP, root MISE of unit curves: GIKS, beside DoseResponse", value: 1.891,
     source: &giks "GIKS's published figures: its own draw, 64 doses, 50 splits",
     experiment: ihdp, cells: {model: dose_unit, metric: root_mise}}
  - {label: "IHDP, root MISE of unit curves: VCNet", value: 2.263, source: *giks,
     experiment: ihdp, cells: {model: vcnet, metric: root_mise}}
  - {label: "IHDP, root MISE of unit curves: TransTEE", value: 2.266, source: *giks}
  - {label: "IHDP, root MISE of unit curves: DRNet", value: 2.731, source: *giks,
     experiment: ihdp, cells: {model: drnet, metric: root_mise}}
variables:
  nhefs: {query: change in smoking (cigarettes a day), outcome: change in weight (kg)}
