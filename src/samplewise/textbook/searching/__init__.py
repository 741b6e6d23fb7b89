"""Finds small distributions on which a learner gets worse with more data."""
