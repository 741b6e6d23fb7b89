"""Whole jobs, which run follow-up experiments."""
