"""Why a curve rises, and what fixes it."""
