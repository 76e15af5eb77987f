"""Scores and trains recorded cells again. The audit decides what the numbers show."""
