"""Fitted predictors. Unlike the learners that make them, these modules may import torch."""
