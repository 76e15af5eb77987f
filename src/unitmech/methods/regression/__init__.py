"""Regression for any numeric outcome, of which some labels may be bad.

`fit` puts the stages in order. A fitted model is `model`, over `gaussian_process`, `boosting`,
`outcome_law` and `preprocessing`. `smoothing` fits the process, `calibration` fits the law on the
knots of `support`, and `labels` judges the labels under it.
"""
