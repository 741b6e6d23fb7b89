"""Textbook quantities, which need a known distribution."""
