"""Whether a new batch is as good as the old rows."""
