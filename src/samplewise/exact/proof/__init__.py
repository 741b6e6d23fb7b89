"""Proofs of the sign of a step that floating point leaves open."""
