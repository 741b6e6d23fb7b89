"""Repeats, intervals and the bias-variance split."""
