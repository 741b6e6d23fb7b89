"""The classroom experiments, and the search for strange curves."""
