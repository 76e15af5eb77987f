ihdp_covariates:
  citation: >-
    Hill (2011), Bayesian nonparametric modeling for causal inference, JCGS 20(1); Nie, Ye, Liu and
    Nicolae (2021), VCNet and functional targeted regularization, ICLR.
  homepage: https://github.com/lushleaf/varying-coefficient-net-with-functional-tr
  note: >-
    The unscaled covariates of 747 infants, from VCNet's repository. The first 25 after `treat` are
    used. Doses and outcomes are simulated.
  files:
    - path: causal/ihdp_vcnet/ihdp.csv
      sha256: 517810595b8f801c78673ec20dd55da8051c9187f875741f5c95a87977d290f9
      url: https://raw.githubusercontent.com/lushleaf/varying-coefficient-net-with-functional-tr/a2e95381577dc3ee73a55e0f569c2335e042455e/dataset/ihdp/ihdp.csv

ihdp_dose_draw:
  citation: >-
    Hill (2011), Bayesian nonparametric modeling for causal inference, JCGS 20(1); GIKS, AAAI 2024,
    arXiv 2401.15447.
  homepage: https://github.com/nlokeshiisc/GIKS_release
  note: >-
    The one simulated draw and the first 50 splits behind GIKS's IHDP figures, converted to CSV.
  files:
    - path: causal/ihdp_dose/rows.csv
      sha256: ae16879c2bc8c86c1d3cc822c4e41d4ac19ad8a87d989f671dac2a999aede077
      url: https://raw.githubusercontent.com/nlokeshiisc/GIKS_release/5b51a1e8eacf01ee7e0b5798ff0b35b8bac8b76f/dataset/ihdp/tr_h_1.0_te_l_0.0_h1.0/data_matrix.pt
      conversion: giks_rows
    - path: causal/ihdp_dose/true_curves.csv.gz
      sha256: 29b1798d57d0ef1aee5b9d83e6f70ccc5dd4f6baa22498cf8de34a0fd059d0b6
      url: https://raw.githubusercontent.com/nlokeshiisc/GIKS_release/5b51a1e8eacf01ee7e0b5798ff0b35b8bac8b76f/dataset/ihdp/tr_h_1.0_te_l_0.0_h1.0/ihdp_response.pkl
      conversion: giks_curves
    - path: causal/ihdp_dose/test_rows.csv
      sha256: 7449bb8ebcc54f825070286cd6b48b2e6f936a5ecf8fa197e09a89dd57563254
      url: https://raw.githubusercontent.com/nlokeshiisc/GIKS_release/5b51a1e8eacf01ee7e0b5798ff0b35b8bac8b76f/dataset/ihdp/tr_h_1.0_te_l_0.0_h1.0/eval
      conversion: giks_splits

nhefs:
  citation: >-
    US National Center for Health Statistics, NHANES I Epidemiologic Follow-up Study; the extract of
    Hernan and Robins (2020), Causal Inference: What If.
  note: The copy that causallib 0.10.0 bundles. 63 of its 1,629 rows have no weight change.
  licence: CDLA-Permissive-1.0
  files:
    - path: causal/nhefs/NHEFS.csv
      sha256: 1b8b59aa8588d6cc61de73ab49a3096c4efa18b2b28127c1cd63c9262e3b475a
      url: https://raw.githubusercontent.com/BiomedSciAI/causallib/aa73b8fd9f8d5fbd6cd7db78e0f0c2f24a70f713/causallib/datasets/data/nhefs/NHEFS.csv
      conversion: crlf
