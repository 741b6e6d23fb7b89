"""Where the draws run, and what they may spend."""
