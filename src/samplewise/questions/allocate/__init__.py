"""Which rows to collect."""
