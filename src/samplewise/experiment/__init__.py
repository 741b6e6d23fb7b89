"""Runs further curves within one budget."""
