# Derived from each paper.yaml and the run records. Do not edit.
format: 1
papers:
  my-paper:
    role: independent
    maturity: draft
    boundary: ''
    runs:
    - outliers-development-eccbbcfa7443
    - outliers-confirmatory-46c4cda9e8d5
