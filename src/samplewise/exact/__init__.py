"""Learning curves by enumeration, with proofs."""
