"""Predictions at every size from one ordered sample."""
