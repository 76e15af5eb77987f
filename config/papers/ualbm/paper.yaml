title: Unit-Abductive Local Bilinear Models
question: Do stable latent laws on a bilinear predictor resist bad labels?
estimand: >-
  Cauchy minus Gaussian, in units of the clean outcomes' standard deviation: the gap in test RMSE
  after corruption, and the contrast in corrupted minus clean RMSE.
role: an independent paper
maturity: its authors have not decided what kind of paper it is
boundary: A random-row screen on small, previously seen tables. It is no test on unseen units.
five_questions:
  unit: Not applicable. The object is a row-conditioned latent law, with no linkage of individuals.
  evidence: A row's predictors set the latent law that modulates an affine predictor.
  abduction: Gaussian or Cauchy latent laws, which do not approximate P(U | O).
  query: The same predictors, which enter both the encoder and the bilinear head.
  fixed: Not applicable. The paper states no counterfactual.
assumptions:
  modelling:
    - Latent coordinates and noise are independent and share one stable index.
    - There is no population selector, and no exact selector reduction.
  identification:
    - Only the predictive law at a row's own predictors is identified.
  support:
    - Rows are split at random. Identical feature rows can lie on both sides, except in `grouped`.
    - Test rows are clean.
  coupling:
    - Not applicable.
claims:
  - id: cauchy_resists_outliers
    central: true
    statement: >-
      On the nine prospective tables with 10% gross outliers, the Cauchy model has a lower test RMSE
      than the Gaussian one, and degrades less.
    note: >-
      A direct network under a robust loss resists outliers as well in the experiment loss_only, so
      the gain is the likelihood's and not the latent state's.
  - id: cauchy_resists_shuffles
    central: true
    statement: >-
      On the nine prospective tables with 20% of labels shuffled, the Cauchy model has a lower test
      RMSE than the Gaussian one, and degrades less.
    note: >-
      This did not repeat. With identical rows grouped and new seeds it held on 6 of 9 tables, which
      does not confirm it, and the authors found 4 of 9.
  - id: grouped_outliers
    statement: >-
      With identical feature rows kept on one side of the split and 10% gross outliers, the Cauchy
      model has a lower test RMSE than the Gaussian one, and degrades less.
  - id: grouped_shuffles
    statement: >-
      With identical feature rows kept on one side of the split and 20% of labels shuffled, the
      Cauchy model has a lower test RMSE than the Gaussian one, and degrades less.
  - id: mild_outliers
    statement: >-
      With 10% of labels moved by two clean standard deviations, the Cauchy model has a lower test
      RMSE than the Gaussian one, and degrades less.
  - id: severe_outliers
    statement: >-
      With 10% of labels moved by ten clean standard deviations, the Cauchy model has a lower test
      RMSE than the Gaussian one, and degrades less.
  - id: loss_alone_resists
    statement: >-
      With 10% gross outliers, a direct network under the Cauchy likelihood has a lower test RMSE
      than under squared error, and degrades less.
  - id: structure_adds_to_loss
    statement: >-
      With 10% gross outliers, the Cauchy model has a lower test RMSE than direct networks under
      the Cauchy, Huber and absolute losses.
  - id: anchored_outliers
    statement: >-
      When both are handed the clean outcomes' centre and scale, with 10% gross outliers, the
      Cauchy model has a lower test RMSE than the Gaussian one, and degrades less.
  - id: anchored_shuffles
    statement: >-
      When both are handed the clean outcomes' centre and scale, with 20% of labels shuffled, the
      Cauchy model has a lower test RMSE than the Gaussian one, and degrades less.
  - id: penalty_fixes_scale
    statement: >-
      In each of the nine tables, at the median seed, the penalty holds every coordinate of the
      source density within 0.3 of a median of 0 and a log MAD of 0.
  - id: penalty_is_harmless
    statement: >-
      The penalty raises the geometric mean of clean test RMSE over the nine tables by at most 5%.
  - id: identity_closed_form
    statement: >-
      On random cases, sampled quartiles lie within 0.04 scales of the closed form at stable indices
      0.7, 1, 1.5 and 2, and the trained mechanism's code gives that closed form.
  - id: identity_bilinear_form
    statement: >-
      On random cases, the bilinear mechanism equals a line whose intercept and slopes are affine in
      u.
  - id: identity_recoding
    statement: >-
      On random cases, shifting, rescaling and permuting u, with the matching mechanism, leaves the
      law unchanged.
  - id: identity_varying_coefficients
    statement: >-
      On random cases, the predictive location is affine in the query, with coefficients that the
      belief's location sets.
  - id: identity_bounded_score
    statement: >-
      On random cases, the largest Cauchy location score, out to a million scales, is the reciprocal
      of the scale.
  - id: identity_proper_score
    statement: >-
      On random cases, descending the expected log score from a wrong start ends at the true
      location and scale.
  - id: identity_taylor_bound
    statement: >-
      On random tanh mechanisms, the error of the bilinear expansion stays under its Taylor bound.
non_claims:
  - That the latent law selects an individual.
  - General robustness or accuracy.
  - That the bounded score alone explains a gap.
  - Anything causal.
theorems:
  - id: stable_closed_form
    statement: Independent stable coordinates and noise give a stable predictive law in closed form.
    kind: active_method
    numerical_check: ualbm/identities, claim identity_closed_form
  - id: affine_bilinear_equivalence
    statement: A slope and an intercept that are affine in u equal the bilinear form.
    kind: active_method
    numerical_check: ualbm/identities, claim identity_bilinear_form
  - id: reparameterisation_invariance
    statement: Shifting, rescaling or permuting u, with the matching mechanism, leaves the law unchanged.
    kind: active_method
    numerical_check: ualbm/identities, claim identity_recoding
  - id: varying_coefficient_location
    statement: The predictive location is a varying-coefficient model.
    kind: active_method
    numerical_check: ualbm/identities, claim identity_varying_coefficients
  - id: bounded_cauchy_score
    statement: The Cauchy location score is bounded by the reciprocal of the scale.
    kind: active_method
    numerical_check: ualbm/identities, claim identity_bounded_score
  - id: proper_log_score
    statement: The true parameters minimise the expected log score.
    kind: active_method
    numerical_check: ualbm/identities, claim identity_proper_score
  - id: taylor_remainder
    statement: The error of a smooth mechanism's bilinear approximation obeys its remainder bound.
    kind: theory_only
    numerical_check: ualbm/identities, claim identity_taylor_bound
provenance:
  - {label: "Outliers: data sets that match", value: 9, out_of: 9, experiment: prospective,
     source: &authors "The authors' prospective screen", gate: {claim: cauchy_resists_outliers, field: wins}}
  - {label: "Outliers: seed pairs that match", value: 41, out_of: 45, experiment: prospective,
     source: *authors, gate: {claim: cauchy_resists_outliers, field: pair_wins}}
  - {label: "Outliers: degradation contrast", value: -0.160, experiment: prospective,
     source: *authors, gate: {claim: cauchy_resists_outliers, field: contrasts.degradation.median}}
  - {label: "Outliers: dirty gap", value: -0.218, experiment: prospective,
     source: *authors, gate: {claim: cauchy_resists_outliers, field: contrasts.gap.median}}
  - {label: "Shuffle: data sets that match", value: 4, out_of: 9, experiment: prospective,
     source: *authors, gate: {claim: cauchy_resists_shuffles, field: wins}}
  - {label: "Shuffle: seed pairs that match", value: 19, out_of: 45, experiment: prospective,
     source: *authors, gate: {claim: cauchy_resists_shuffles, field: pair_wins}}
  - {label: "Shuffle: macro medians", value: both intervals cross zero, experiment: prospective,
     source: *authors}
  - {label: Clean winners, value: "boosting 7, direct MLP 2, UALBM 0", experiment: prospective,
     source: *authors}
