"""Which model is best at each size."""
