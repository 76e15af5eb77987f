"""Regression that resists bad labels.

`fit` puts the stages in order. A fitted model needs only `model`, `gaussian_process` and
`preprocessing`.
"""
