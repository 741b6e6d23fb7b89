"""Plots, terminal text and HTML. No statistics."""
